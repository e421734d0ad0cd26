import base64
import json

import pytest
from standardwebhooks import WebhookVerificationError

from memory.webhooks import delivering, endpoints
from tests.receiver import deliver
from tests.support import database_dump, in_parallel


def test_neither_the_secret_nor_the_address_is_stored_or_audited(owner, receiver):
    made = receiver.subscribe(owner, url=f"{receiver.url}/t0k3n-in-the-path")
    secret = made["secret"].removeprefix("whsec_")

    stored = database_dump()

    for hidden in (secret, base64.b64decode(secret).hex(), "t0k3n-in", b"t0k3n-in".hex()):
        assert hidden not in stored
    assert secret not in json.dumps([owner.get("/webhooks"), owner.get(receiver.path)])
    assert owner.get(receiver.path)["url"] == made["url"]


def test_a_rotated_secret_signs_for_another_day(owner, receiver, clock):
    old = receiver.subscribe(owner)["secret"]
    new = owner.post(f"{receiver.path}/rotate")["secret"]
    for receiver.secret in (new, old):
        owner.post(f"{receiver.path}/test")
        assert len(receiver.events()) == 1

    clock(hours=25)
    owner.post(f"{receiver.path}/test")
    with pytest.raises(WebhookVerificationError):
        receiver.events()


def test_after_a_change_of_the_services_key_the_log_says_what_to_do(owner, receiver, settings):
    receiver.subscribe(owner)
    settings.SECRET_KEY = "another"
    owner.post(f"{receiver.path}/test")
    deliver()
    [logged] = owner.get(f"{receiver.path}/deliveries")["results"]
    assert logged["attempts"][0]["error"] == delivering.KEY_CHANGED

    owner.ok("PATCH", receiver.path, {"url": receiver.url})
    receiver.secret = owner.post(f"{receiver.path}/rotate")["secret"]
    owner.post(f"{receiver.path}/test")
    assert len(receiver.events()) == 1


def test_the_audit_log_says_what_changed(owner, receiver):
    host = receiver.subscribe(owner, events=["job.ended"])["host"]
    change = {"url": f"{receiver.url}/2", "events": ["memory.added"], "enabled": False}
    for _ in range(2):
        owner.ok("PATCH", receiver.path, change)
    owner.ok("DELETE", receiver.path)

    deleted, changed, created, *_ = owner.get("/audit")["results"]

    assert (created["action"], deleted["action"]) == ("webhook.created", "webhook.deleted")
    assert deleted["target_name"] == host
    assert changed["changes"] == {
        "address": [host, f"another at {host}"],
        "events": [["job.ended"], ["memory.added"]],
        "state": ["on", "off"],
    }


def test_only_those_who_see_every_namespace_reach_them(team, owner, outsider, receiver):
    receiver.subscribe(owner)
    limited = team.member("admin", namespaces=["default"])

    assert outsider.get("/webhooks")["results"] == []
    for path in (receiver.path, f"{receiver.path}/deliveries"):
        assert outsider.request("GET", path).status_code == 404
        assert limited.request("GET", path).status_code == 403
    assert limited.request("POST", "/webhooks", {"url": receiver.url}).status_code == 403


def test_a_team_has_only_so_many(owner, receiver):
    def add(_):
        return owner.request("POST", "/webhooks", {"url": receiver.url}).status_code

    statuses = in_parallel(add, range(endpoints.MAX_WEBHOOKS + 2))

    assert sorted(statuses) == [201] * endpoints.MAX_WEBHOOKS + [409] * 2

from datetime import timedelta

import pytest
from django.utils import timezone

from accounts import keys
from accounts.base.errors import Forbidden, Invalid, NotFound
from accounts.models import ApiKey, AuditEntry, Membership, User
from tests.support import Caller, database_dump, fields_at_fault, texts


def test_only_a_digest_of_the_key_is_stored(owner):
    assert owner.key.startswith("tl_")
    dump = database_dump()
    assert keys.digest_of(owner.key) in dump
    assert owner.key not in dump


@pytest.mark.parametrize("header", ["", "Bearer", "Basic abc", "Bearer tl_unknown"])
def test_a_request_without_a_valid_key_is_a_401(http, header):
    response = http.get("/api/v1/memories", headers={"Authorization": header})
    assert response.status_code == 401
    assert response.headers["www-authenticate"].startswith("Bearer")


def test_a_revoked_key_stops_at_once_and_is_audited(team):
    service = team.service()
    key_id = service.principal.key_id
    keys.revoke_key(team.owner.principal, key_id)
    assert "revoked" in service.request("GET", "/memories").json()["detail"]
    with team.entered():
        assert AuditEntry.objects.filter(action="key.revoked", target=key_id).exists()


def test_a_key_stops_when_it_expires(team):
    service = team.service(expires_at=timezone.now() + timedelta(hours=1))
    ApiKey.objects.filter(id=service.principal.key_id).update(expires_at=timezone.now())
    assert "expired" in service.request("GET", "/memories").json()["detail"]


def test_a_key_cannot_be_born_expired(team):
    with pytest.raises(Invalid, match="expires_at"):
        team.service(expires_at="2020-01-01")


def test_a_read_key_cannot_write(team):
    memory = team.owner.remember("Staging runs Postgres 16.")
    reader = team.service(scope="read")
    assert texts(reader.recall("postgres")) == [memory["text"]]
    for method, path, body in [
        ("POST", "/memories", {"text": "x"}),
        ("POST", "/ingest", {"text": "x"}),
        ("PATCH", f"/memories/{memory['id']}", {"text": "x"}),
        ("DELETE", f"/memories/{memory['id']}", None),
    ]:
        assert reader.request(method, path, body).status_code == 403


def test_a_key_never_exceeds_its_users_present_role(team):
    admin = team.member("admin")
    Membership.objects.filter(user_id=admin.principal.user_id).update(role="viewer")
    assert admin.request("POST", "/memories", {"text": "x"}).status_code == 403


def test_a_personal_key_ends_with_its_membership_and_a_service_key_outlives_its_maker(team):
    admin = team.member("admin")
    made = keys.create_key(admin.principal, keys.NewKey(name="ci", service=True))
    Membership.objects.filter(user_id=admin.principal.user_id).delete()
    assert admin.request("GET", "/memories").status_code == 401
    assert Caller(team.http, made.secret).remember("Still here.")["author"] is None


def test_a_deactivated_users_key_stops(owner):
    User.objects.filter(id=owner.principal.user_id).update(is_active=False)
    assert owner.request("GET", "/memories").status_code == 401


@pytest.mark.parametrize("fields", [{"scope": "admin"}, {"service": True}])
def test_a_member_cannot_make_a_key_above_their_role(team, fields):
    with pytest.raises(Forbidden):
        keys.create_key(team.member().principal, keys.NewKey(name="x", **fields))


def test_a_limited_key_cannot_make_a_wider_one(team):
    limited = team.member(namespaces=["web"]).principal
    with pytest.raises(Forbidden, match="namespaces"):
        keys.create_key(limited, keys.NewKey(name="x"))


def test_a_member_cannot_revoke_a_teammates_key(team):
    with pytest.raises(NotFound):
        keys.revoke_key(team.member().principal, team.owner.principal.key_id)


def test_a_limited_key_is_told_where_it_may_write(team):
    limited = team.service(namespaces=["web"])
    response = limited.request("POST", "/memories", {"text": "x"})
    assert fields_at_fault(response, 403) == ["namespace"]
    assert "limited to web" in response.json()["detail"]
    assert limited.remember("x", namespace="Web")["namespace"] == "web"

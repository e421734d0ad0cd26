import pytest
from django.core import mail as sent

from accounts import mail
from memory import tasks
from memory.models import Delivery, DeliveryTicket
from memory.webhooks import delivering, sending
from tests.receiver import Receiver, deliver
from tests.support import wait_for


@pytest.fixture(autouse=True)
def subscribed(owner, receiver):
    receiver.subscribe(owner)


@pytest.fixture
def later(clock):
    """Postgres says when an event is first due, so this process's time starts ahead of it."""
    clock(days=1)
    return clock


def log_of(owner, receiver, **params):
    return owner.get(f"{receiver.path}/deliveries", **params)["results"]


def test_a_failed_event_is_tried_again_later_under_the_same_id(owner, receiver, later):
    receiver.status = 500
    owner.remember("One.")
    deliver()
    [(headers, body)] = receiver.requests
    assert owner.get(receiver.path)["failing_since"]

    receiver.status = 200
    later(seconds=7)
    deliver()

    [_, (again, same)] = receiver.requests
    [logged] = log_of(owner, receiver)
    assert (again["webhook-id"], headers["webhook-id"], same) == (logged["id"], logged["id"], body)
    assert [one["error"] for one in logged["attempts"]] == ["It answered 500.", None]
    assert (logged["status"], owner.get(receiver.path)["failing_since"]) == ("delivered", None)


def test_a_receiver_that_is_down_or_asks_for_rest_is_spared_the_backlog(owner, receiver, later):
    receiver.status, receiver.headers = 429, {"Retry-After": "600"}
    owner.remember_all([f"Turn {number}" for number in range(20)], kind="episode")
    assert len(receiver.events()) == delivering.AT_A_TIME
    later(seconds=590)
    assert receiver.events() == []
    later(seconds=20)
    assert len(receiver.events()) == 1

    receiver.status = 200
    later(seconds=610)
    assert len(set(receiver.told())) == 20


def test_one_that_keeps_failing_is_turned_off_and_its_admins_are_told(team, owner, receiver, later):
    admin, _ = team.member("admin"), team.member()
    receiver.status = 500
    owner.remember("Given up on.")
    for _ in delivering.RETRY_SECONDS[:8]:
        deliver()
        later(hours=8)
    assert owner.get(receiver.path)["enabled"]
    waiting = owner.remember("Still waiting.")
    for _ in range(2):
        later(hours=30)
        deliver()

    assert "for 3 days. It answered 500." in owner.get(receiver.path)["disabled_because"]
    assert owner.get("/audit")["results"][0]["action"] == "webhook.turned_off"
    mail.send_waiting()
    told = [one.to[0] for one in sent.outbox if receiver.path in one.body]
    assert sorted(told) == sorted([owner.principal.email, admin.principal.email])

    receiver.status, receiver.requests = 200, []
    missed = owner.remember("While it was off.")
    assert receiver.events() == []
    owner.ok("PATCH", receiver.path, {"enabled": True})
    resumed = [memory_id for _, memory_id in receiver.told()]
    assert waiting["id"] in resumed
    assert missed["id"] not in resumed


def test_410_turns_it_off_at_once(owner, receiver):
    receiver.status = 410
    owner.remember("One.")
    deliver()

    assert "410" in owner.get(receiver.path)["disabled_because"]
    assert owner.request("POST", f"{receiver.path}/test").status_code == 409


def test_an_event_that_is_always_refused_is_given_up_and_can_be_resent(owner, receiver, later):
    memory = owner.remember("Refused.")
    for _ in range(len(delivering.RETRY_SECONDS) + 1):
        receiver.status = 400
        deliver()
        receiver.status = 200
        owner.post(f"{receiver.path}/test")
        deliver()
        later(hours=30)
    [failed] = log_of(owner, receiver, status="failed")
    assert (len(failed["attempts"]), failed["next_attempt_at"]) == (12, None)
    receiver.requests = []

    owner.post(f"{receiver.path}/deliveries/{failed['id']}/resend")

    assert receiver.told() == [("memory.added", memory["id"])]
    assert log_of(owner, receiver, status="failed") == []


def test_what_a_dead_sender_held_is_sent_when_its_lease_ends(owner, receiver, later):
    owner.remember("One.")
    assert delivering.claim()
    assert receiver.events() == []

    later(seconds=delivering.LEASE.seconds + 1)

    assert len(receiver.events()) == 1


def test_an_answer_that_never_ends_is_cut_off(owner, receiver, monkeypatch):
    monkeypatch.setattr(sending, "DEADLINE_SECONDS", 0.5)
    receiver.drips = True
    owner.post(f"{receiver.path}/test")
    deliver()

    [logged] = log_of(owner, receiver)
    assert logged["status"] == "failed"
    assert logged["attempts"][0]["error"] == "There was no answer within 0.5 seconds."


def test_slow_receivers_hold_up_neither_the_worker_nor_another(owner, outsider, receiver):
    with Receiver() as slow:
        slow.drips = True
        for _ in range(10):  # As many as there are connections to the database.
            slow.subscribe(outsider)
        outsider.remember("One.")
        tasks.deliver_webhooks()
        wait_for(lambda: len(slow.requests) == 10)

        owner.remember("Two.")
        tasks.deliver_webhooks()
        wait_for(lambda: log_of(owner, receiver, status="delivered"))

        assert [one["attempts"] for one in log_of(outsider, slow)] == [[]]
    wait_for(lambda: not DeliveryTicket.objects.filter(team=outsider.principal.team_id))


def test_the_log_is_pruned_and_goes_with_its_webhook(team, owner, receiver, later):
    owner.post(f"{receiver.path}/test")
    later(days=28)
    team.maintain()
    assert len(log_of(owner, receiver)) == 1
    later(days=3)
    team.maintain()
    assert log_of(owner, receiver) == []

    later(days=-31)
    owner.remember("One.")
    owner.ok("DELETE", receiver.path)
    team.maintain()
    with team.entered():
        assert not Delivery.objects.exists()
    assert receiver.events() == []


def test_a_deleted_team_sends_nothing_more(team, owner, receiver):
    owner.remember("One.")
    owner.post("/team/delete", confirm=team.model.slug)
    assert receiver.events() == []

    team.maintain()

    assert not DeliveryTicket.objects.filter(team=team.id).exists()

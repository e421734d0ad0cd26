"""Every way in which a memory comes, changes or goes is announced, and nothing else is."""

import json
import uuid
from datetime import timedelta

import pytest
from django.db import transaction
from django.utils import timezone

from memory.models import Delivery, Engram
from tests.support import database_dump, ids
from tests.transfer import imported

FACT = "The staging database listens on port 5432."
RIVAL = "The staging database listens on port 6543."


@pytest.fixture(autouse=True)
def subscribed(owner, receiver):
    receiver.subscribe(owner)


def each(event_type, *things):
    return sorted((event_type, one) for one in ids(things))


def test_a_memory_is_announced_by_its_ids_and_without_its_text(team, owner, receiver):
    memory = owner.remember(FACT, namespace="ops", entity="staging", tags=["database"])

    [event] = receiver.events()

    assert event["type"] == "memory.added"
    assert event["data"] == {
        "id": memory["id"],
        "team": team.model.slug,
        "namespace": "ops",
        "subject": None,
        "status": "active",
        "version": 1,
        "changed": [],
        "superseded_by": None,
    }


def test_each_step_of_a_memorys_life_is_announced_once(owner, receiver):
    memory = owner.remember(FACT)
    path = f"/memories/{memory['id']}"
    receiver.events()
    steps = [
        (lambda: owner.edit(memory, text=RIVAL), "memory.changed", ["text"]),
        (lambda: owner.edit(memory, pinned=True), "memory.changed", ["pinned"]),
        (lambda: owner.forget(memory), "memory.retired", ["status"]),
        (lambda: owner.undo(owner.last_change(memory)), "memory.changed", ["status"]),
        (lambda: owner.post(f"{path}/archive"), "memory.retired", ["status"]),
        (lambda: owner.post(f"{path}/restore"), "memory.changed", ["status"]),
        (lambda: owner.post(f"{path}/purge"), "memory.purged", None),
    ]
    for act, *expected in steps:
        act()
        assert [[one["type"], one["data"].get("changed")] for one in receiver.events()] == [
            expected
        ]


def test_what_changes_no_memory_sends_nothing(team, owner, receiver):
    memory = owner.remember(FACT)
    receiver.events()

    owner.remember(FACT)
    owner.recall("staging database")
    owner.feedback(memory, "helpful")
    imported(owner, "- Always run the linter.", dry_run="true")
    team.maintain()

    assert receiver.events() == []


def test_a_conflict_and_its_settling_and_reopening_are_announced(owner, receiver):
    old, new = owner.remember(FACT), owner.remember(RIVAL)
    [conflict] = [one["data"] for one in receiver.events() if one["type"] == "conflict.raised"]
    assert (conflict["id"], conflict["other"]) == (new["id"], old["id"])

    resolved = owner.post("/review/resolve", resolutions=[{"keep": new["id"], "retire": old["id"]}])
    [retired] = [one["data"] for one in receiver.events() if one["type"] == "memory.retired"]
    assert (retired["id"], retired["superseded_by"]) == (old["id"], new["id"])

    owner.undo(resolved["change"])
    assert ("conflict.raised", old["id"]) in receiver.told()


def test_jobs_announce_their_memories_and_their_end(owner, receiver):
    job = owner.ingest("We decided that Project Heron requires the scheduler.")
    assert receiver.told() == each("job.ended", job) + each("memory.added", *job["memories"])

    job = imported(owner, "- Always run the linter.\n- Never deploy on Fridays.\n")
    assert len(job["memories"]) == 2
    assert receiver.told() == each("job.ended", job) + each("memory.added", *job["memories"])

    owner.post(f"/jobs/{job['id']}/undo")
    assert receiver.told() == each("memory.retired", *job["memories"])

    owner.post(f"/jobs/{owner.post('/ingest', text='Never read.')['id']}/cancel")
    assert [one["data"]["status"] for one in receiver.events()] == ["cancelled"]


def test_what_befalls_a_namespace_is_announced_for_its_memories(owner, receiver):
    both = [owner.remember(FACT, namespace="a", subject=subject) for subject in (None, "ana")]
    owner.post("/namespaces", name="c")
    receiver.events()
    steps = [
        ("rename", {"name": "a", "to": "b"}, ("memory.changed", "b", "active")),
        ("merge", {"name": "b", "to": "c"}, ("memory.changed", "c", "active")),
        ("delete", {"name": "c"}, ("memory.retired", "c", "deleted")),
        ("restore", {"name": "c"}, ("memory.changed", "c", "active")),
    ]
    for action, body, (event_type, *place) in steps:
        owner.post(f"/namespaces/{action}", **body)
        events = [(one["type"], one["data"]) for one in receiver.events()]
        told = [(name, one["id"], one["namespace"], one["status"]) for name, one in events]
        assert sorted(told) == [(event_type, one, *place) for one in ids(both)], action


def test_expiry_and_retention_are_announced(team, owner, receiver, clock):
    clock(days=1)
    owner.post("/namespaces", name="brief", retention_days=5)
    kept_briefly = owner.remember(FACT, namespace="brief")
    expiring = owner.remember(RIVAL, expires_at=str(timezone.now() + timedelta(days=2)))
    receiver.events()

    clock(days=6)
    team.maintain()

    assert receiver.told() == each("memory.purged", kept_briefly) + each("memory.retired", expiring)


def test_a_subjects_events_name_it_until_it_is_erased(owner, receiver):
    subject = f"user-{uuid.uuid4()}"
    memory = owner.remember(FACT, subject=subject)
    assert [one["data"]["subject"] for one in receiver.events()] == [subject]

    owner.ok("DELETE", f"/subjects/{subject}")

    assert receiver.told() == each("memory.purged", memory)
    assert subject not in json.dumps(owner.get(f"{receiver.path}/deliveries")) + database_dump()


def test_personal_memories_and_other_teams_send_nothing(owner, outsider, receiver):
    outsider.remember(FACT)
    private = owner.remember(FACT, namespace="@me")
    assert owner.remember(RIVAL, namespace="@me")["conflicts"]
    owner.ingest("We decided that Project Heron requires the scheduler.", namespace="@me")
    owner.edit(private, entity="staging")
    assert receiver.events() == []

    [shared] = owner.post("/memories/promote", ids=[private["id"]])["results"]
    owner.post(f"/memories/{private['id']}/purge")
    assert receiver.told() == each("memory.added", shared)


def test_an_event_shares_the_fate_of_its_transaction(team, owner, receiver):
    owner.remember(FACT)
    receiver.events()

    with team.entered():
        Engram.objects.update(pinned=True)
        assert Delivery.objects.filter(type="memory.changed").count() == 1
        transaction.set_rollback(True)

    assert receiver.events() == []


def test_only_the_chosen_events_are_sent(owner, receiver):
    owner.ok("PATCH", receiver.path, {"events": ["memory.retired"]})
    memory = owner.forget(owner.remember(FACT))

    assert receiver.told() == each("memory.retired", memory)

from datetime import timedelta

from django.apps import apps
from django.utils import timezone

from accounts.models import Team, TenantModel
from ingest.workers import maintenance
from memory.erasure import teams
from memory.models import Session
from tests.support import database_dump, fields_at_fault, ids, process, texts, wait_for, work


def test_what_was_forgotten_is_purged_after_30_days_and_still_does_not_return(team, clock):
    owner, lesson = team.owner, "We decided to rename the cluster to okapi-4410."
    memory = owner.ingest(f"{lesson} Tests are green.")["memories"][0]
    owner.forget(memory)
    clock(days=29)
    team.maintain()
    assert owner.reread(memory)["status"] == "forgotten"
    clock(days=2)
    team.maintain()
    assert owner.request("GET", f"/memories/{memory['id']}").status_code == 404
    assert "okapi-4410" not in database_dump()
    assert owner.ingest(f"Thanks! {lesson}")["memories"] == []


def test_retention_purges_old_memories_and_documents_but_not_pinned_ones(team, clock):
    owner = team.owner
    owner.post("/namespaces", name="default", retention_days=10)
    owner.ingest("We decided to call the vendor about tapir-9921.")
    owner.remember("Rule.", pinned=True)
    owner.remember("Elsewhere.", namespace="other")
    clock(days=11)
    owner.remember("Recent.")
    team.maintain()
    assert texts(owner.memories()) == ["Recent.", "Elsewhere.", "Rule."]
    assert "tapir-9921" not in database_dump()


def test_an_expired_memory_is_archived_and_restoring_lifts_its_expiry(team, clock):
    memory = team.owner.remember("The freeze is on.", expires_at=str(timezone.now() + timedelta(1)))
    clock(days=2)
    team.maintain()
    assert team.owner.reread(memory)["status"] == "archived"
    team.owner.post(f"/memories/{memory['id']}/restore")
    team.maintain()
    assert ids(team.owner.recall("freeze")) == [memory["id"]]


def test_an_idle_session_is_closed_and_reopens_when_it_is_used(team, clock):
    def ended():
        with team.entered():
            return Session.objects.get().ended_at is not None

    team.owner.remember("One.", session="s")
    team.maintain()
    assert not ended()
    clock(hours=9)
    team.maintain()
    assert ended()
    team.owner.remember("Two.", session="s")
    assert not ended()


def test_a_deleted_namespace_is_hidden_then_restorable_then_removed(team, clock):
    owner = team.owner
    owner.ingest("We decided to retire the gecko-5512 queue.", namespace="old")
    owner.post("/namespaces/delete", name="old")
    assert owner.memories() == owner.get("/concepts")["results"] == []
    owner.post("/namespaces/restore", name="old")
    assert len(owner.memories()) == 1
    owner.post("/namespaces/delete", name="old")
    clock(days=31)
    team.maintain()
    assert "gecko-5512" not in database_dump()


def test_only_an_owner_deletes_the_team_and_then_nothing_of_it_is_left(team, outsider, monkeypatch):
    monkeypatch.setattr(teams, "BATCH", 3)
    owner, kept = team.owner, outsider.remember("Not theirs to delete.")
    owner.feedback(owner.remember("Alpha requires Kafka.", session="s"), "helpful")
    owner.ingest("We decided that Beta requires Redis.")
    replaced = owner.remember("The pool size is 1.")
    for size in range(2, 7):
        replaced = owner.remember(f"The pool size is {size}.", supersedes=[replaced["id"]])
    owner.post("/ingest", text="Still queued.")
    owner.recall("kafka")
    team.maintain()
    confirmation = {"confirm": team.model.slug}
    assert team.member("admin").request("POST", "/team/delete", confirmation).status_code == 403
    assert fields_at_fault(owner.request("POST", "/team/delete", {"confirm": "yes"})) == ["confirm"]
    owner.post("/team/delete", **confirmation)
    assert owner.request("GET", "/memories").status_code == 401
    team.maintain()
    work()
    with team.entered():
        tables = [model for model in apps.get_models() if issubclass(model, TenantModel)]
        assert [model for model in tables if model.objects.exists()] == []
    assert not Team.objects.filter(id=team.id).exists()
    assert outsider.reread(kept)["status"] == "active"


def test_a_team_is_claimed_once_an_hour(team):
    assert team.id not in maintenance.claim_due_teams()
    Team.objects.filter(id=team.id).update(maintained_at=timezone.now() - timedelta(minutes=61))
    assert team.id in maintenance.claim_due_teams()
    assert team.id not in maintenance.claim_due_teams()


def test_a_real_worker_runs_the_tasks_and_the_team_sees_that(team):
    from ingest.tasks import schedule_maintenance

    team.owner.remember("Tea is free.")
    Team.objects.filter(id=team.id).update(maintained_at=timezone.now() - timedelta(hours=2))
    schedule_maintenance.delay()
    with process("worker"):
        wait_for(lambda: len(team.owner.get("/maintenance")["results"]) == 4)
    runs = team.owner.get("/maintenance")["results"]
    assert [run["task"] for run in runs] == ["strengthening", "decay", "consolidation", "upkeep"]

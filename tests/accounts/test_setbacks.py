"""In each background loop, a bad row, team or stage costs only itself."""

from contextlib import nullcontext
from datetime import timedelta
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.db import OperationalError, connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from accounts import invitations, setbacks
from accounts.base import background, tracing
from accounts.models import Setback, Team
from accounts.oauth import clients
from accounts.plans import throttling
from accounts.tasks import prune_credentials, store_request_counts
from ingest import tasks
from ingest.dialects import on_demand
from ingest.models import Ticket
from ingest.workers import linking
from memory.lifecycle import decay
from memory.models import Document, Engram, Excerpt, Strength, UnlinkedEngram
from memory.sources import excerpts
from teamlore.ops import metrics
from tests.faults import DEADLOCK, failing
from tests.mcp_support import Agent
from tests.support import in_parallel, job_status, texts, work

FACTS = ["Kafka is our bus.", "Bazel caches our builds.", "Terraform owns the network."]


@pytest.fixture(autouse=True)
def none_left(stack):
    yield
    Setback.objects.all().delete()


def row_of(team, memory):
    with team.entered():
        return Engram.objects.get(uuid=memory["id"]).id


def failures():
    return set(Setback.objects.values_list("loop", "item", "tries"))


def set_aside():
    [gauge] = [one for one in metrics.Backlog().collect() if one.name == "teamlore_setbacks"]
    shown = [one for one in gauge.samples if one.labels["state"] == "set_aside" and one.value]
    return {one.labels["loop"]: one.value for one in shown}


def concepts(caller):
    return {concept["label"] for concept in caller.get("/concepts")["results"]}


def broken(*_):
    raise ZeroDivisionError


def test_an_entity_that_folds_to_nothing_is_linked(owner):
    owner.remember(FACTS[0], entity="´")
    work()
    assert (failures(), UnlinkedEngram.objects.count()) == (set(), 0)


def test_a_memory_that_cannot_be_linked_is_set_aside_until_it_can(team, owner, monkeypatch):
    monkeypatch.setattr(linking, "BATCH", 2)
    bad = row_of(team, owner.remember_all(FACTS)[0])
    with failing("INSERT ON memory_mention", f"NEW.engram_id = {bad}"):
        for tries in range(1, setbacks.MAX_TRIES + 1):
            assert set_aside() == {}
            setbacks.retry_all()
            work()
            work()
            assert failures() == {("linking", bad, tries)}
    assert {"Kafka", "Bazel", "Terraform"} & concepts(owner) == {"Bazel", "Terraform"}
    assert set_aside() == {"linking": 1}
    call_command("setbacks", "--retry", stdout=(listing := StringIO()))
    assert f"linking  team {team.model.slug}  item {bad}  tries 5" in listing.getvalue()
    work()
    assert ("Kafka" in concepts(owner), failures()) == (True, set())


def test_a_team_whose_turn_fails_holds_up_no_other(team, outsider, monkeypatch):
    monkeypatch.setattr(background, "SLICE_SECONDS", 600)
    team.owner.remember(FACTS[0])
    outsider.remember(FACTS[1])
    with failing("DELETE ON memory_unlinkedengram", f"OLD.team_id = {team.id}"):
        tasks.link_memories()
    assert ("Bazel" in concepts(outsider), failures()) == (True, {("linking", 0, 1)})


def test_a_document_that_cannot_be_indexed_holds_up_no_other(team, owner):
    for fact in FACTS[:2]:
        owner.ingest(f"We decided that {fact}")
    with team.entered():
        bad, good = Document.objects.order_by("id")
        Excerpt.objects.all().delete()
        excerpts.index_later([bad, good])
    with failing("INSERT ON memory_excerpt", f"NEW.document_id = {bad.id}"):
        work()
    with team.entered():
        assert {one.document_id for one in Excerpt.objects.all()} == {good.id}
    assert failures() == {("indexing", bad.id, 1)}


def test_a_job_that_is_given_up_shows_until_it_completes(owner):
    job = owner.post("/ingest", text="Notes")
    Ticket.objects.update(tries=setbacks.MAX_TRIES)
    work()
    assert set_aside() == {"jobs": 1}
    owner.post(f"/jobs/{job['id']}/retry")
    work()
    assert (job_status(owner, job), set_aside()) == ("completed", {})


@pytest.mark.parametrize("event", ["INSERT ON memory_excerpt", "INSERT ON memory_mention"])
def test_a_worker_retries_a_deadlock_at_once(owner, event):
    with failing(event, error=DEADLOCK, times=1):
        job = owner.ingest("We decided that Kafka is our bus.")
    assert (job["status"], failures()) == ("completed", set())


def test_a_loop_retries_a_deadlock_and_blames_no_row(owner, monkeypatch):
    monkeypatch.setattr(background, "SLICE_SECONDS", 600)
    owner.remember(FACTS[0])
    with failing("INSERT ON memory_mention", error=DEADLOCK, times=2):
        tasks.link_memories()
    assert ("Kafka" in concepts(owner), failures()) == (True, set())


def test_an_outage_is_no_ones_fault(team):
    def away():
        raise OperationalError

    with pytest.raises(OperationalError):
        setbacks.attempt("any", team.id, away)
    assert failures() == set()


def test_a_failing_stage_of_the_hourly_run_skips_no_other(team, owner, monkeypatch):
    owner.remember(FACTS[0])
    monkeypatch.setattr(decay, "_NOTE_DAYS_OF_WRITING", "SELECT 1 / 0")
    with pytest.raises(CommandError, match="teamlore setbacks"):
        call_command("maintain", team.model.slug, stdout=StringIO())
    ran = [run["task"] for run in owner.get("/maintenance")["results"]]
    assert ran == ["strengthening", "consolidation", "upkeep"]
    assert Team.objects.get(id=team.id).memories_counted == 1
    assert failures() == {("maintenance.decay", 0, 1)}


@pytest.mark.parametrize(("loop", "event"), [("decay", "INSERT"), ("consolidation", "UPDATE")])
def test_a_bad_memory_costs_the_hourly_run_only_itself(team, owner, loop, event):
    bad = row_of(team, owner.remember_all(FACTS)[1])
    with failing(f"{event} ON memory_strength", f"NEW.engram_id = {bad}"):
        team.maintain()
    with team.entered():
        assert Strength.objects.filter(examined_version=1).count() == 2
    assert failures() == {(loop, bad, 1)}


def test_a_memory_that_cannot_be_purged_keeps_no_other(team, owner, clock):
    owner.post("/namespaces", name="default", retention_days=1)
    bad = row_of(team, owner.remember_all(FACTS)[1])
    clock(days=2)
    with failing("DELETE ON memory_engram", f"OLD.id = {bad}"):
        team.maintain()
    assert (texts(owner.memories()), failures()) == ([FACTS[1]], {("purging", bad, 1)})


def test_one_kind_of_credential_that_cannot_be_pruned_keeps_no_other(monkeypatch):
    pruned = []
    monkeypatch.setattr(clients, "prune", broken)
    monkeypatch.setattr(invitations, "prune", lambda: pruned.append("invitations"))
    prune_credentials()
    assert (pruned, failures()) == (["invitations"], {("pruning.clients", 0, 1)})


def test_what_no_longer_exists_leaves_the_list(team, clock):
    setbacks.attempt("any", team.id, broken)
    setbacks.prune()
    assert failures()
    clock(hours=4)
    setbacks.prune()
    assert failures() == set()


def test_counts_that_cannot_be_stored_are_kept_and_usage_moves_only_its_own(team, outsider):
    def requests(caller):
        return sum(reading["requests"] for reading in caller.get("/usage")["readings"])

    for caller in (team.owner, outsider):
        caller.memories()
    with failing("INSERT ON accounts_usage", f"NEW.team_id = {team.id}"):
        store_request_counts()
        assert requests(outsider) == 2
    assert throttling.counted_teams() == {team.id}
    assert requests(team.owner) == 2


def test_idle_namespaces_add_no_statement_to_the_hourly_run(team, owner, monkeypatch):
    def statements():
        team.maintain()
        prepared = []
        with monkeypatch.context() as patch, CaptureQueriesContext(connection) as others:
            patch.setattr(tracing, "stage", lambda name: nullcontext(prepared.append(name)))
            team.maintain()
        return len(prepared), len(others)

    owner.remember(FACTS[0])
    with_one = statements()
    owner.remember_all([{"text": FACTS[0], "namespace": f"n{n}"} for n in range(20)])
    assert statements() == with_one


@pytest.mark.parametrize("limit", ["MOST_AGED", "MOST_EXAMINED"])
def test_much_maintenance_is_left_to_a_worker(team, owner, monkeypatch, limit):
    monkeypatch.setattr(on_demand, limit, 2)
    owner.remember_all(FACTS)
    assert Agent(owner, "/mcp/pensyve")("pensyve_consolidate")["message"] == on_demand.DEFERRED
    with team.entered():
        assert not Strength.objects.filter(examined_version=1).exists()
    assert Team.objects.get(id=team.id).maintained_at <= timezone.now() - timedelta(hours=1)


def test_a_team_that_one_worker_is_linking_is_passed_over_by_the_next(team, monkeypatch):
    monkeypatch.setattr(linking, "BATCH", 1)
    team.owner.remember_all(["Kafka carries the events.", "Redis holds the carts."])
    with team.entered():
        assert linking.link_batch(team.id)
        assert in_parallel(linking.link_batch, [team.id]) == [False]
    assert in_parallel(linking.link_batch, [team.id]) == [True]

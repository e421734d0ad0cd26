"""Nothing waits for good, and a deadlock costs a caller nothing."""

import time

import pytest
from django.db import OperationalError, connection

from accounts.base import deadlines, deadlocks, sql
from memory.models import Namespace
from teamlore.postgres import patience
from tests.faults import DEADLOCK, failing, frozen, superuser
from tests.mcp_support import Agent
from tests.people import Person
from tests.support import in_parallel, texts, wait_for, work

FACT = "Staging runs Postgres 16."
WRITING = "INSERT ON memory_engram"


def test_a_hung_database_gives_every_door_a_503_within_ten_seconds(stack, team, owner):
    person = Person(team)
    owner.remember(FACT)
    doors = [
        lambda: owner.request("POST", "/recall", {"query": "staging"}),
        lambda: owner.request("POST", str(team.http.base_url.join("/mcp")), {}),
        lambda: person.request("GET", person.url("memories")),
    ]
    with frozen(stack.children[0]):
        started = time.monotonic()
        responses = in_parallel(lambda door: door(), doors * 10)  # More than there are threads.
        waited = time.monotonic() - started
    assert {response.status_code for response in responses} == {503}
    assert all("not answering" in response.text for response in responses)
    assert waited < 10
    wait_for(lambda: not patience.pulse.has_stopped)
    assert texts(owner.recall("staging")) == [FACT]


def test_a_hung_redis_holds_up_no_request(stack, owner):
    with frozen(stack.children[1]):
        job = owner.post("/ingest", text="We chose pnpm because npm breaks the lockfile.")
    work()
    assert owner.get(f"/jobs/{job['id']}")["status"] == "completed"


def test_a_slow_statement_on_a_live_database_is_waited_for(stack, monkeypatch):
    monkeypatch.setattr(patience, "QUIET_SECONDS", 0.05)
    monkeypatch.setattr(patience, "HUNG_SECONDS", 2)
    assert sql.fetch("SELECT 1 FROM pg_sleep(2.5)") == [(1,)]


def test_a_statement_past_its_limit_is_ended_unless_it_is_long_work(team, settings):
    settings.STATEMENT_TIMEOUT = 0.3
    with pytest.raises(OperationalError) as raised, team.entered():
        sql.execute("SELECT pg_sleep(60)")
    assert str(deadlines.refusal_for(raised.value)) == deadlines.TOO_SLOW
    with deadlines.long_work(), team.entered():
        sql.execute("SELECT pg_sleep(0.4)")


def test_a_statement_outside_any_team_has_a_limit_too(stack, monkeypatch):
    monkeypatch.setattr(deadlines, "statement_seconds", lambda: -patience.GRACE_SECONDS)
    with pytest.raises(OperationalError, match="stopped answering"):
        sql.execute("SELECT pg_sleep(5)")
    monkeypatch.undo()
    connection.close()
    assert sql.fetch("SELECT 1") == [(1,)]


def test_a_lock_that_is_never_given_back_is_named_as_the_cause(owner, settings):
    settings.LOCK_TIMEOUT = 0.1
    with superuser() as database, database.transaction():
        database.execute("LOCK TABLE memory_engram")
        response = owner.request("POST", "/memories", {"text": FACT})
    assert (response.status_code, response.json()["detail"]) == (503, deadlines.IN_USE)
    assert response.headers["Retry-After"]


DOORS = {
    "REST": lambda team: team.owner.remember(FACT),
    "MCP": lambda team: Agent(team.owner, "/mcp")("remember", text=FACT),
    "dashboard": lambda team: Person(team).send("add", text=FACT),
}


@pytest.mark.parametrize("door", DOORS)
def test_a_deadlock_is_retried(team, door):
    with failing(WRITING, error=DEADLOCK, times=2) as tries:
        DOORS[door](team)
        assert tries() == 3
    assert texts(team.owner.memories()) == [FACT]


def test_an_upload_is_read_again_after_a_deadlock(owner):
    with failing("INSERT ON ingest_job", error=DEADLOCK, times=1):
        owner.ok("POST", "/import", [{"text": FACT}])
    work()
    assert texts(owner.memories()) == [FACT]


def test_deadlocks_without_end_are_not_called_an_outage(owner):
    with failing(WRITING, error=DEADLOCK):
        assert (
            owner.request("POST", "/memories", {"text": FACT}).json()["detail"] == deadlines.IN_USE
        )
        assert deadlines.IN_USE in Agent(owner, "/mcp").refusal("remember", text=FACT)


@pytest.mark.parametrize(("writes_first", "runs"), [(False, deadlocks.TRIES), (True, 1)])
def test_work_is_run_again_only_if_it_has_committed_no_write(team, writes_first, runs):
    def two_transactions():
        with team.entered():
            if not Namespace.objects.exists() and writes_first:
                Namespace.objects.create(team_id=team.id, name="first")
        with team.entered():
            Namespace.objects.create(team_id=team.id, name="second")

    with failing("INSERT ON memory_namespace", "NEW.name = 'second'", error=DEADLOCK) as tries:
        with pytest.raises(OperationalError):
            deadlocks.retrying(two_transactions)
        assert tries() == runs

import time
from datetime import timedelta

import redis
from django.conf import settings
from django.utils import timezone

from accounts.base import background
from ingest.documents import steps
from ingest.jobs import queue
from ingest.models import Ticket
from ingest.tasks import run_jobs
from ingest.workers import running
from tests.support import job_status, long_text, process, texts, wait_for, work


def skip_the_waiting():
    past = timezone.now() - timedelta(seconds=1)
    Ticket.objects.update(run_after=past, lease_until=past)


def test_one_teams_backlog_does_not_starve_another(owner, outsider):
    for number in range(6):
        owner.post("/ingest", text=f"Notes {number}")
    theirs = outsider.post("/ingest", text="Their notes")
    running.run_next_step()
    running.run_next_step()
    assert job_status(outsider, theirs) == "completed"


def test_a_session_ingest_goes_before_the_rest_of_a_bulk_job(owner):
    bulk = owner.post("/ingest", text=long_text(6))
    running.run_next_step()
    session = owner.post("/ingest", text="Session notes")
    running.run_next_step()
    assert (job_status(owner, session), job_status(owner, bulk)) == ("completed", "running")


def test_a_failing_step_backs_off_then_fails_with_a_reason_and_can_be_retried(owner, monkeypatch):
    job = owner.post("/ingest", text="We chose pnpm because npm breaks the lockfile.")
    with monkeypatch.context() as broken:
        broken.setattr(steps, "store", lambda *_: 1 / 0)
        for _ in range(running.MAX_TRIES):
            assert running.run_next_step()
            assert not running.run_next_step()
            skip_the_waiting()
    failed = owner.get(f"/jobs/{job['id']}")
    assert (failed["status"], failed["attempts"]) == ("failed", 5)
    assert "ZeroDivisionError" in failed["error"]
    owner.post(f"/jobs/{job['id']}/retry")
    work()
    assert (job_status(owner, job), len(owner.memories())) == ("completed", 1)


def test_a_job_that_kills_every_worker_fails_in_the_end(owner):
    job = owner.post("/ingest", text="Notes")
    for _ in range(running.MAX_TRIES):
        assert queue.claim()
        skip_the_waiting()
    work()
    assert "worker stopped" in owner.get(f"/jobs/{job['id']}")["error"]


def test_a_worker_whose_lease_was_taken_over_stores_nothing(owner, monkeypatch):
    job, work_out = owner.post("/ingest", text=long_text(1)), steps.work_out

    def stall_while_another_finishes(step):
        monkeypatch.undo()
        skip_the_waiting()
        work()
        return work_out(step)

    monkeypatch.setattr(steps, "work_out", stall_while_another_finishes)
    running.run_next_step()
    done = owner.get(f"/jobs/{job['id']}")
    assert (done["status"], done["progress"], done["epoch"]) == ("completed", 1, 1)


def test_a_heartbeat_extends_the_lease(owner, monkeypatch):
    monkeypatch.setattr(queue, "HEARTBEAT_SECONDS", 0.01)
    owner.post("/ingest", text="Notes")
    claimed = queue.claim()
    skip_the_waiting()
    with queue.heartbeat(claimed):
        wait_for(lambda: claimed.ticket.get().lease_until > timezone.now())
    assert queue.claim() is None


def test_a_job_whose_worker_is_killed_completes_exactly_once(owner):
    with redis.from_url(settings.REDIS_URL) as broker:
        broker.flushall()
    for _ in range(background.ENOUGH_WAITING):  # Behind these, the job gets no wake-up of its own.
        run_jobs.apply_async(expires=timezone.now())
    job = owner.post("/ingest", text=long_text(12))
    with process("worker") as worker:
        wait_for(lambda: owner.get(f"/jobs/{job['id']}")["progress"] > 0)
        worker.kill()
    assert job_status(owner, job) == "running"
    time.sleep(0.2)  # Postgres has to notice that the worker's transaction is over.
    skip_the_waiting()
    work()
    assert owner.get(f"/jobs/{job['id']}")["epoch"] == 1
    assert len(owner.memories()) == len(set(texts(owner.memories()))) == 12

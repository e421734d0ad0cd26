"""The queue of job steps: who goes next, and leases that outlive no dead worker."""

import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta

from django.db import DatabaseError, connection
from django.db.models import QuerySet
from django.db.models.functions import Now

from accounts.base import background, sql
from ingest.models import Job, Ticket

LEASE = timedelta(seconds=20)
HEARTBEAT_SECONDS = 5.0
BULK_ABOVE_STEPS = 4
# Bulk work yields to every session ingest, until it has waited this much longer than they have.
BULK_HANDICAP = timedelta(seconds=30)

_CLAIM = """
    WITH claimed AS (
        UPDATE ingest_ticket
        SET lease = %(lease)s, lease_until = now() + %(term)s, tries = tries + 1
        WHERE job_id = (
            SELECT t.job_id FROM ingest_ticket t LEFT JOIN ingest_turn turn USING (team_id)
            WHERE t.run_after <= now() AND (t.lease_until IS NULL OR t.lease_until < now())
            AND (%(bulk_too)s OR NOT t.bulk)
            ORDER BY greatest(turn.served_at, t.run_after) + t.bulk::int * %(handicap)s,
                     turn.served_at NULLS FIRST, t.job_id
            LIMIT 1 FOR UPDATE OF t SKIP LOCKED
        )
        RETURNING job_id, team_id, tries, bulk
    ), turn AS (
        INSERT INTO ingest_turn SELECT team_id, clock_timestamp() FROM claimed
        ON CONFLICT (team_id) DO UPDATE SET served_at = excluded.served_at
    )
    SELECT * FROM claimed
"""


@dataclass(frozen=True)
class Claim:
    lease: uuid.UUID
    job_id: int
    team_id: int
    tries: int
    bulk: bool

    @property
    def ticket(self) -> QuerySet[Ticket]:
        """Empty once the job was cancelled, or another worker took over an expired lease."""
        return Ticket.objects.filter(job_id=self.job_id, lease=self.lease)


def enqueue(job: Job) -> None:
    """The ticket commits with the job, so no job is acknowledged and then never run."""
    bulk = job.steps - job.steps_done > BULK_ABOVE_STEPS or job.rereading_id is not None
    Ticket.objects.create(job=job, team_id=job.team_id, bulk=bulk, run_after=Now())
    background.wake("ingest.tasks.run_jobs")


def claim(*, bulk_too: bool = True) -> Claim | None:
    lease = uuid.uuid4()
    parameters = {"lease": lease, "term": LEASE, "handicap": BULK_HANDICAP, "bulk_too": bulk_too}
    rows = sql.fetch(_CLAIM, parameters)
    return Claim(lease, *rows[0]) if rows else None


def claim_own(job: Job) -> Claim:
    """In the transaction that queued it, so that no worker can come first."""
    lease = uuid.uuid4()
    Ticket.objects.filter(job=job).update(lease=lease, lease_until=Now() + LEASE, tries=1)
    return Claim(lease, job.id, job.team_id, tries=1, bulk=False)


def release(claimed: Claim) -> None:
    """After a step that succeeded."""
    claimed.ticket.update(lease=None, lease_until=None, tries=0, run_after=Now())


def postpone(claimed: Claim) -> None:
    """After a step that failed: 2, 4, 8 and then 16 seconds."""
    delay = timedelta(seconds=2**claimed.tries)
    claimed.ticket.update(lease=None, lease_until=None, run_after=Now() + delay)


@contextmanager
def heartbeat(claimed: Claim) -> Iterator[None]:
    """Keep the lease for as long as this process lives, however slow the step is."""
    finished = threading.Event()

    def beat() -> None:
        while not finished.wait(HEARTBEAT_SECONDS):
            with suppress(DatabaseError):  # The next beat may get through.
                claimed.ticket.update(lease_until=Now() + LEASE)
            connection.close()

    beating = threading.Thread(target=beat, daemon=True)
    beating.start()
    try:
        yield
    finally:
        finished.set()
        beating.join()  # A late beat would have the ticket locked just as it is claimed again.

"""The quota of memories, with no counter that writers would queue on.

Upkeep counts each team's memories. A write adds those that are newer than that count, which can
only overestimate, and counts them all only when the sum leaves no room. Near the quota, batches
take turns. Single writes never wait, so those of one moment may each pass it by one.
"""

from uuid import UUID

from accounts.base import locks, sql
from accounts.base.errors import QuotaFull
from accounts.models import Team
from accounts.plans import quotas
from accounts.tenancy import enter_team
from memory.models import Engram, Status

NEAR = 10_000
"""More than all the batches of one team that can be under way at once."""

_QUOTA_AND_ESTIMATE = """
    SELECT p.memories, t.memories_counted + (
        SELECT count(*) FROM memory_engram
        WHERE team_id = t.id AND uuid > coalesce(t.counted_through, %s)
    )
    FROM accounts_team t JOIN accounts_plan p ON p.name = t.plan
    WHERE t.id = %s AND p.memories IS NOT NULL
"""


def require_room(team_id: int, adding: int) -> None:
    """Call this inside the team, before inserting."""
    for quota, estimate in sql.fetch(_QUOTA_AND_ESTIMATE, [UUID(int=0), team_id]) if adding else []:
        takes_turns = adding > 1 and estimate + adding + NEAR > quota
        if takes_turns:
            locks.take(locks.OfTeam.MEMORY_QUOTA, team_id)
        if (takes_turns or estimate + adding > quota) and stored(team_id) + adding > quota:
            raise QuotaFull(
                f"The team's plan holds {quota:,} memories, and has no room for {adding:,} more. "
                "Forget some, or change the plan."
            )


def stored(team_id: int) -> int:
    """What is forgotten, or in a deleted namespace, does not count: either makes room at once."""
    with enter_team(team_id):
        kept = Engram.objects.filter(team_id=team_id, namespace__deleted_at=None)
        return kept.exclude(status=Status.FORGOTTEN).count()


def recount(team_id: int) -> None:
    with enter_team(team_id):
        newest = Engram.objects.order_by("-uuid").values_list("uuid", flat=True).first()
        is_limited = quotas.of_team(team_id).memories is not None
        if not is_limited and Team.objects.filter(id=team_id, counted_through=newest).exists():
            return  # Nothing is new, and no write is judged by the count.
        count = stored(team_id)
    Team.objects.filter(id=team_id).update(memories_counted=count, counted_through=newest)

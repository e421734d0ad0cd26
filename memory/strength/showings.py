"""How often agents have been shown each memory lately. Call this inside the team."""

from datetime import timedelta
from typing import NamedTuple

from django.utils import timezone

from accounts.base import sql

DAYS = 30
LATEST_USES = 2000
MOST_SHOWN = 500
"""These two keep the work the same, however busy a team is."""

_COUNT = f"""
    SELECT engram_id, count(*), array_agg(DISTINCT user_id) FROM (
        SELECT engram_ids, user_id FROM memory_use WHERE team_id = %s AND at > %s AND subject = ''
        ORDER BY at DESC LIMIT {LATEST_USES}
    ) latest, unnest(engram_ids) engram_id
    GROUP BY engram_id ORDER BY count(*) DESC, engram_id DESC LIMIT {MOST_SHOWN}
"""


class Showings(NamedTuple):
    times: int
    to_users: list[int | None]


def lately(team_id: int) -> dict[int, Showings]:
    """By engram id, the most shown first. The caller checks who may see each."""
    rows = sql.fetch(_COUNT, [team_id, timezone.now() - timedelta(DAYS)])
    return {engram_id: Showings(times, users) for engram_id, times, users in rows}

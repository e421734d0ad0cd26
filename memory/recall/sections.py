"""One section of a file, as the briefing's index names it."""

from accounts.base import sql
from memory.search.scope import Scope
from memory.text.headings import SEPARATOR

MAX_MEMORIES = 300

_SECTION = """
    SELECT e.id FROM memory_engram e
    WHERE e.team_id = %(team)s AND e.namespace_id = ANY(%(namespaces)s::bigint[])
    AND e.heading <> '' AND {condition}
    AND strpos(lower(%(around)s || e.heading || %(around)s), lower(%(wanted)s)) > 0
    ORDER BY min(e.id) OVER (PARTITION BY e.namespace_id, e.source), e.place, e.id LIMIT %(limit)s
"""


def section(scope: Scope, heading: str, limit: int) -> list[int]:
    """In its file's order, with its subsections. The outer headings may be left out."""
    values = {"around": SEPARATOR, "wanted": SEPARATOR + heading + SEPARATOR, "limit": limit}
    rows = sql.fetch(_SECTION.format(condition=scope.condition), scope.parameters | values)
    return [engram_id for (engram_id,) in rows]

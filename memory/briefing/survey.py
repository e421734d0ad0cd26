"""All that a briefing needs to know whatever the task, in one query of bounded cost."""

from datetime import timedelta
from typing import NamedTuple

from django.utils import timezone

from accounts.base import sql
from memory.reading.records import IS_STANDING
from memory.search.scope import Scope
from memory.text.inference.generality import STANDING

MAX_PINNED = 100
MAX_STATED = 100
MAX_INFERRED = 30
MAX_SCOPED = 40
MAX_COUNTED = 1000
MAX_FILED = 2000
FEW_FILED = 12
"""So few rules are not worth a second call, and are shown like any other memories."""
CHANGED_WITHIN = timedelta(days=14)
REINFORCED = 0.55
"""Above what being new and being served can give."""

_IN_SCOPE = (
    "e.team_id = %(team)s AND e.namespace_id = ANY(%(namespaces)s::bigint[]) AND {condition}"
)
_ENGRAMS = f"FROM memory_engram e WHERE {_IN_SCOPE}"
# A rule with paths waits for those paths, and one from a file's section for the index.
_IS_NEWS = """NOT e.pinned AND e.standing IS NOT false AND e.paths = '{{}}'
    AND (e.origin <> 'imported' OR e.heading = '' OR (SELECT * FROM few_are_filed))"""
_EACH_KIND = f"""
    SELECT found.* FROM unnest(%(namespaces)s::bigint[]) n(namespace),
    unnest(%(scope_kinds)s::text[]) k(kind), LATERAL (
        SELECT id, kind, occurred_at FROM (
            SELECT id, kind, occurred_at, {_IS_NEWS} AS is_news FROM memory_engram e
            WHERE e.team_id = %(team)s AND e.namespace_id = n.namespace AND e.kind = k.kind
            AND {{which}} AND {{condition}} ORDER BY occurred_at DESC LIMIT {MAX_COUNTED}
        ) latest WHERE is_news LIMIT %(per_kind)s
    ) found
"""
_AT_ONCE = f"SELECT id, kind, occurred_at {_ENGRAMS} AND {{which}} AND {_IS_NEWS} LIMIT 20000"
_NEWEST = """
    SELECT id FROM (
        SELECT id, row_number() OVER (PARTITION BY kind ORDER BY occurred_at DESC, id DESC)
        FROM ({rows}) some_rows
    ) ranked WHERE row_number <= %(per_kind)s
"""
_FILED = f"SELECT id, heading {_ENGRAMS} AND e.heading <> '' AND e.origin <> 'extracted'"
_SURVEY = f"""
    WITH filed AS MATERIALIZED ({_FILED} LIMIT {MAX_FILED}),
    few_are_filed AS MATERIALIZED (SELECT count(*) <= {FEW_FILED} FROM filed)
    SELECT
    ARRAY(SELECT id {_ENGRAMS} AND e.pinned ORDER BY occurred_at DESC, id LIMIT {MAX_PINNED}),
    ARRAY(SELECT id {_ENGRAMS} AND e.standing AND {{applies}} ORDER BY id + 0 LIMIT {MAX_STATED}),
    ARRAY(
        SELECT found.id FROM unnest(%(namespaces)s::bigint[]) n(namespace), LATERAL (
            SELECT id, generality FROM memory_engram e
            WHERE e.team_id = %(team)s AND e.namespace_id = n.namespace
            AND generality >= {STANDING}::float8 AND e.standing IS NULL AND {IS_STANDING}
            AND NOT e.pinned AND {{applies}} AND {{condition}}
            ORDER BY generality DESC LIMIT {MAX_INFERRED}
        ) found ORDER BY generality DESC, id LIMIT {MAX_INFERRED}
    ),
    ARRAY(
        SELECT id {_ENGRAMS} AND e.paths <> '{{{{}}}}' AND {{applies}}
        ORDER BY generality + 0 DESC, id LIMIT {MAX_SCOPED}
    ),
    ARRAY({{vouched}}) || ARRAY(
        SELECT e.id FROM (
            SELECT engram_id FROM memory_strength
            WHERE team_id = %(team)s AND namespace_id = ANY(%(namespaces)s::bigint[])
            AND kind = ANY(%(scope_kinds)s::text[]) AND value > {REINFORCED}
            ORDER BY value DESC LIMIT 200
        ) s, LATERAL (
            SELECT id FROM memory_engram e
            WHERE id = s.engram_id AND {_IS_NEWS} AND {{condition}} OFFSET 0
        ) e LIMIT 4 * %(per_kind)s
    ),
    ARRAY({{unconfirmed}}),
    ARRAY(
        SELECT e.id FROM (
            SELECT engram_id, content ->> 'text' AS text FROM memory_version
            WHERE team_id = %(team)s AND replaced_at > %(changed_since)s
            ORDER BY replaced_at DESC LIMIT 100
        ) v, LATERAL (
            SELECT id FROM memory_engram e
            WHERE id = v.engram_id AND e.namespace_id + 0 = ANY(%(namespaces)s::bigint[])
            AND e.text <> v.text AND {{applies}} AND {{condition}} OFFSET 0
        ) e LIMIT %(per_kind)s
    ),
    (SELECT count(*) FROM (SELECT {_ENGRAMS} LIMIT {MAX_COUNTED}) counted),
    (
        SELECT json_object_agg(heading, count ORDER BY first) FROM (
            SELECT heading, count(*), min(id) AS first FROM filed GROUP BY heading
        ) sections
    )
"""


class Survey(NamedTuple):
    pinned: list[int]
    stated: list[int]
    """Standing rules, as a person or a file said."""
    inferred: list[int]
    scoped: list[int]
    """Those whose paths cover the files that are being worked on."""
    news: list[int]
    unconfirmed: list[int]
    changed: list[int]
    total: int
    sections: dict[str, int]
    """For each heading, in the order of their writing, how many memories it has."""

    @property
    def ids(self) -> list[int]:
        standing = [*self.pinned, *self.stated, *self.inferred]
        return [*standing, *self.scoped, *self.news, *self.unconfirmed, *self.changed]


def survey(scope: Scope, per_kind: int, *, has_paths: bool) -> Survey:
    """With `has_paths`, the scope has left out the rules for other paths already."""
    rows = _AT_ONCE if scope.is_wide else _EACH_KIND
    vouched, unconfirmed = (
        _NEWEST.format(rows=rows.format(which=which, condition=scope.condition))
        for which in ("NOT e.unconfirmed", "e.unconfirmed")
    )
    query = _SURVEY.format(
        condition=scope.condition,
        applies="true" if has_paths else "e.paths = '{}'",
        vouched=vouched,
        unconfirmed=unconfirmed,
    )
    values = {"per_kind": per_kind, "changed_since": timezone.now() - CHANGED_WITHIN}
    [(*found, sections)] = sql.fetch(query, scope.parameters | values)
    return Survey._make([*found, sections or {}])

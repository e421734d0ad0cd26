"""List and count the memories of a selection, without a query to rank them by."""

import enum
import re
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from pydantic import BaseModel

from accounts.base import sql
from accounts.namespace_names import DEFAULT, EVERY, PRIVATE
from accounts.principal import Principal
from accounts.principal import Scope as KeyScope
from accounts.tenancy import enter_team
from memory.access import namespaces
from memory.dialects.selection import Label, Selection
from memory.reading import records
from memory.reading.records import Memory
from memory.recall import past
from memory.search.scope import Scope
from memory.text.terms import fold

MAX_NAMES = 100

_SELECTED = """
    FROM memory_engram e
    WHERE e.team_id = %(team)s AND e.namespace_id = ANY(%(namespaces)s::bigint[]) AND {condition}
"""
_WHEN_ARCHIVED = """(
    SELECT max(at) FROM memory_event
    WHERE team_id = e.team_id AND memory = e.uuid AND after ->> 'status' = 'archived'
)"""
_TOTALS = """
    WITH chosen AS (SELECT e.id, e.kind, e.entity, e.version, e.updated_at {selected})
    SELECT count(*), count(*) FILTER (WHERE kind = 'episode'),
           count(DISTINCT lower(nullif(entity, ''))), count(*) FILTER (WHERE version > 1),
           max(updated_at),
           (SELECT count(*) FROM memory_flag
            WHERE team_id = %(team)s AND reason = 'conflict' AND settled_at IS NULL
            AND engram_id IN (SELECT id FROM chosen) AND other_id IN (SELECT id FROM chosen)),
           (SELECT count(*) FROM memory_reinforcement
            WHERE cause = 'helpful' AND engram_id IN (SELECT id FROM chosen)),
           (SELECT count(*) FROM memory_reinforcement
            WHERE cause = 'irrelevant' AND engram_id IN (SELECT id FROM chosen))
    FROM chosen
"""


class Order(enum.StrEnum):
    NEWEST = "e.occurred_at DESC, e.id DESC"
    FIRST_RECORDED = "e.id"
    LAST_UPDATED = "e.updated_at DESC, e.id DESC"
    LAST_ARCHIVED = f"{_WHEN_ARCHIVED} DESC NULLS LAST, e.id DESC"


class Totals(BaseModel):
    memories: int
    episodes: int
    entities: int
    edited: int
    last_updated: datetime | None
    conflicts: int
    helpful: int
    irrelevant: int


def browse(
    principal: Principal, selection: Selection, limit: int, order: Order = Order.NEWEST
) -> list[Memory]:
    with enter_team(principal.team_id):
        scope = _scope(principal, selection)
        query = f"SELECT e.id {{selected}} ORDER BY {order} LIMIT %(limit)s"
        ids = [row[0] for row in _fetch(query, scope, limit=limit)]
        found = records.load_fields(principal, ids)
        earlier = past.contents_at(ids, selection.as_of)
    return [Memory(**found[one] | earlier.get(one, {})) for one in ids if one in found]


def find_to_forget(
    principal: Principal, selection: Selection, limit: int
) -> tuple[list[Memory], Memory | None]:
    """The memories with the selection's words, and the one that is certainly meant, if any."""
    principal.require(KeyScope.WRITE, "forget a memory")
    matches = browse(principal, selection, limit)
    # The search leaves out words such as "before" and "after", which can be all the difference.
    wanted = _words(selection.every_word_of or "")
    is_certain = len(matches) == 1 and wanted <= _words(matches[0].text)
    return matches, matches[0] if is_certain else None


def totals(principal: Principal, selection: Selection) -> Totals:
    with enter_team(principal.team_id):
        [row] = _fetch(_TOTALS, _scope(principal, selection))
    return Totals(**dict(zip(Totals.model_fields, row, strict=True)))


def count_by(principal: Principal, selection: Selection, label: Label) -> dict[str, int]:
    expression, values = label.as_sql("counted")
    query = f"SELECT {expression}, count(*) {{selected}} GROUP BY 1 ORDER BY 2 DESC, 1"
    with enter_team(principal.team_id):
        return dict(_fetch(query, _scope(principal, selection), **values))


def project_and_common(principal: Principal, project: str, separators: Sequence[str]) -> list[str]:
    """The names of a namespace, those under it, `default` and `@me`, as far as they may be read."""
    beginnings = tuple(project + separator for separator in separators)
    with enter_team(principal.team_id):
        spaces = namespaces.readable(principal, [EVERY])
    common = [space.name for space in spaces if space.name in (DEFAULT, PRIVATE)]
    under = [space.name for space in spaces if space.name.startswith(beginnings)]
    return [project, *common, *under][:MAX_NAMES]


def _scope(principal: Principal, selection: Selection) -> Scope:
    return selection.scope(
        principal, namespaces.readable_ids(principal.about(selection.subject), selection.namespaces)
    )


def _fetch(query: str, scope: Scope, **values: Any) -> list[Any]:
    selected = _SELECTED.format(condition=scope.condition)
    return sql.fetch(query.format(selected=selected), scope.parameters | values)


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", fold(text)))

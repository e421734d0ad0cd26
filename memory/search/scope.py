"""The memories that a search may return, as SQL over `memory_engram e`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from django.utils import timezone

from accounts.base import sql
from memory.access.visibility import MEMORY, Viewer
from memory.kinds import Kind

WIDE_ABOVE = 32
ROWS_PER_LOOKUP = 5
"""About as many rows of an index can be read in the time that one lookup takes."""

_ALL_KINDS = frozenset(Kind)
_IN_ANY = "team_id = %(team)s AND namespace_id = ANY(%(namespaces)s::bigint[])"
_OF_ANY_KIND = "kind = ANY(%(scope_kinds)s::text[])"


@dataclass(frozen=True)
class Scope:
    team_id: int
    namespace_ids: Sequence[int]
    kinds: frozenset[Kind] = _ALL_KINDS
    conditions: tuple[str, ...] = ()
    """Fixed SQL from our own code. Whatever a caller sent is in `values`."""
    values: dict[str, Any] = field(default_factory=dict)
    selective: bool = False
    """Whether the conditions may rule out most memories, which changes how best to search."""

    @classmethod
    def seen_by(cls, team_id: int, namespace_ids: Sequence[int], actor: str) -> "Scope":
        """In any status."""
        return cls(team_id, namespace_ids).where_usually(
            MEMORY.sql("e"), **Viewer(actor).parameters
        )

    @classmethod
    def of_live(cls, team_id: int, namespace_ids: Sequence[int], actor: str) -> "Scope":
        return cls.seen_by(team_id, namespace_ids, actor).where_usually(
            "e.status IN ('active', 'pending')"
            " AND (e.expires_at IS NULL OR e.expires_at > %(now)s)",
            now=timezone.now(),
        )

    def where(self, condition: str, /, **values: Any) -> "Scope":
        return replace(self.where_usually(condition, **values), selective=True)

    def where_usually(self, condition: str, /, **values: Any) -> "Scope":
        """For a condition that most memories meet."""
        return replace(self, conditions=(*self.conditions, condition), values=self.values | values)

    def within(self, namespace_ids: Sequence[int]) -> "Scope":
        return replace(self, namespace_ids=namespace_ids)

    def of_kinds(self, kinds: Iterable[Kind]) -> "Scope":
        return replace(self, kinds=self.kinds.intersection(kinds), selective=True)

    @property
    def is_wide(self) -> bool:
        """Looking into each of many namespaces costs the same whether or not they hold anything.

        One pass over them all is tried first, and given up if they hold too much for that to pay.
        """
        return len(self.namespace_ids) > WIDE_ABOVE

    def worth_one_pass(self, lookups_each: int) -> int:
        """The most rows that it should read."""
        return ROWS_PER_LOOKUP * lookups_each * len(self.namespace_ids)

    @property
    def condition(self) -> str:
        of_kind = ["e.kind = ANY(%(scope_kinds)s::text[])"] if self.kinds != _ALL_KINDS else []
        return " AND ".join([*self.conditions, *of_kind]) or "true"

    @cached_property
    def parameters(self) -> dict[str, Any]:
        return self.values | {
            "team": self.team_id,
            "namespaces": sql.array(self.namespace_ids),
            "scope_kinds": sql.array(self.kinds),
        }

    def admits(self, id_column: str) -> str:
        """SQL for whether one memory is in scope. `OFFSET 0` keeps it a lookup by id."""
        return (
            "EXISTS (SELECT FROM memory_engram e"
            f" WHERE e.id = ({id_column}) AND {self.condition} OFFSET 0)"
        )

    def newest(self, limit: int) -> list[int]:
        """By when they occurred."""
        order = "ORDER BY occurred_at DESC, id DESC LIMIT %(limit)s"
        ids = self._in_one_pass(self._all_at_once, f"SELECT id FROM seen {order}", limit)
        return self._ids(f"{self._each_kind(order)} {order}", limit) if ids is None else ids

    def some(self, limit: int) -> list[int]:
        rows = self._all_at_once if self.is_wide else self._each_kind("OFFSET 0")
        return self._ids(f"{rows} LIMIT %(limit)s", limit)

    @property
    def _all_at_once(self) -> str:
        return f"""
            SELECT id, occurred_at FROM memory_engram e
            WHERE {_IN_ANY} AND {_OF_ANY_KIND} AND {" AND ".join(self.conditions) or "true"}
        """

    def _each_kind(self, ending: str) -> str:
        """Each kind in each namespace is one range of an index that is in order of date."""
        return f"""
            SELECT found.id FROM unnest(%(namespaces)s::bigint[]) n(namespace),
            unnest(%(scope_kinds)s::text[]) k(kind), LATERAL (
                SELECT e.id, e.occurred_at FROM memory_engram e
                WHERE e.team_id = %(team)s AND e.namespace_id = n.namespace AND e.kind = k.kind
                AND {" AND ".join(self.conditions) or "true"} {ending}
            ) found
        """

    def _in_one_pass(self, rows: str, choice: str, limit: int) -> list[int] | None:
        """`choice` selects ids from the rows, which it knows as `seen`."""
        if not self.is_wide:
            return None
        query = f"""
            WITH seen AS MATERIALIZED ({rows} LIMIT %(most)s)
            SELECT ARRAY({choice}) WHERE (SELECT count(*) FROM seen) < %(most)s
        """
        bounds = {"limit": limit, "most": self.worth_one_pass(len(self.kinds))}
        return next((ids for (ids,) in sql.fetch(query, self.parameters | bounds)), None)

    def _ids(self, query: str, limit: int) -> list[int]:
        return [row[0] for row in sql.fetch(query, self.parameters | {"limit": limit})]

"""Finer filters than the public ones, for callers that keep labels of their own in metadata."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date

from accounts.base import sql
from accounts.base.inputs import EndInstant, Instant
from accounts.principal import Principal
from memory.kinds import Kind
from memory.models import Status
from memory.reading.records import Memory
from memory.recall.filters import Filters
from memory.recall.service import RecallRequest
from memory.search.scope import Scope
from memory.text import fields
from memory.text.terms import term_id, terms

_CONDITIONS = {
    "filed_under": """lower(%(filed_under)s) = lower(coalesce(
        nullif(e.entity, ''), (SELECT name FROM memory_namespace WHERE id = e.namespace_id)
    ))""",
    "min_confidence": "e.confidence >= %(min_confidence)s",
    "min_importance": """CASE WHEN jsonb_typeof(e.metadata -> 'importance') = 'number'
        THEN (e.metadata -> 'importance')::float8 ELSE 0.5 END >= %(min_importance)s""",
    "updated_since": "e.updated_at >= %(updated_since)s",
    "updated_until": "e.updated_at <= %(updated_until)s",
    "begun_by": "coalesce(e.metadata ->> 'valid_from', '') <= (%(begun_by)s::date)::text",
    "pinned": "e.pinned = %(pinned)s",
    "unarchived": "(e.status <> 'archived') = %(unarchived)s",
}
_SHARES_TERMS = """(
    SELECT count(DISTINCT term) FROM memory_posting
    WHERE engram_id = e.id AND term = ANY(%({name})s::bigint[])
) >= %({name}_needed)s"""


@dataclass(frozen=True)
class Label:
    """A string in metadata. A memory without it gets one by its kind, or else the default."""

    key: str
    default: str = ""
    by_kind: Mapping[Kind, str] = field(default_factory=dict)

    def of(self, memory: Memory) -> str:
        value = memory.metadata.get(self.key)
        return value if isinstance(value, str) else self.by_kind.get(memory.kind, self.default)

    def among(self, values: Iterable[str]) -> "LabelTest":
        return self.matching(f"^(?:{'|'.join(map(re.escape, values))})$")

    def starting(self, prefix: str) -> "LabelTest":
        return self.matching(f"^{re.escape(prefix)}")

    def matching(self, pattern: str) -> "LabelTest":
        """The pattern is our own, with whatever a caller sent escaped."""
        return LabelTest(self, pattern)

    def as_sql(self, name: str) -> tuple[str, dict[str, str]]:
        """`of`, as an expression and its parameters, whose names begin with `name`."""
        expression = f"""CASE WHEN jsonb_typeof(e.metadata -> %({name}_key)s::text) = 'string'
            THEN e.metadata ->> %({name}_key)s::text
            ELSE coalesce(%({name}_kinds)s::jsonb ->> e.kind, %({name}_default)s) END"""
        values = {"key": self.key, "kinds": json.dumps(self.by_kind), "default": self.default}
        return expression, {f"{name}_{part}": value for part, value in values.items()}


@dataclass(frozen=True)
class LabelTest:
    label: Label
    pattern: str


class Selection(Filters):
    labels: tuple[LabelTest, ...] = ()
    statuses: tuple[Status, ...] = ()
    """Takes the place of `as_of` and `include_archived`."""
    min_confidence: fields.Share | None = None
    min_importance: fields.Share | None = None
    updated_since: Instant | None = None
    updated_until: EndInstant | None = None
    begun_by: date | None = None
    pinned: bool | None = None
    unarchived: bool | None = None
    filed_under: fields.Name | None = None
    """Its entity, or for a memory with none its namespace's name."""
    any_word_of: fields.Text | None = None
    every_word_of: fields.Text | None = None

    def scope(self, principal: Principal, namespace_ids: Sequence[int]) -> Scope:
        scope = super().scope(principal, namespace_ids)
        for name, condition in _CONDITIONS.items():
            if (value := getattr(self, name)) is not None:
                scope = scope.where(condition, **{name: value})
        for number, test in enumerate(self.labels):
            name = f"label{number}"
            expression, values = test.label.as_sql(name)
            scope = scope.where(f"{expression} ~ %({name})s", **values, **{name: test.pattern})
        if self.any_word_of:
            scope = _sharing_terms(scope, "any_word", self.any_word_of, every=False)
        if self.every_word_of:
            scope = _sharing_terms(scope, "every_word", self.every_word_of, every=True)
        return scope

    def _by_status(self, principal: Principal, namespace_ids: Sequence[int]) -> Scope:
        if not self.statuses:
            return super()._by_status(principal, namespace_ids)
        return Scope.seen_by(principal.team_id, namespace_ids, principal.actor).where(
            "e.status = ANY(%(statuses)s::text[])",
            statuses=sql.array(self.statuses),
        )


class Search(RecallRequest, Selection):
    """A recall with the finer filters."""


def _sharing_terms(scope: Scope, name: str, text: str, *, every: bool) -> Scope:
    ids = {term_id(term) for term in terms(text)}
    values = {name: sql.array(ids), f"{name}_needed": max(len(ids), 1) if every else 1}
    return scope.where(_SHARES_TERMS.format(name=name), **values)

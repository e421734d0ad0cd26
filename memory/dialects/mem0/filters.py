"""Mem0's filter language, as SQL over `memory_engram e` for each subject that it names."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from typing import Annotated, Any
from uuid import UUID

from pydantic import BeforeValidator, TypeAdapter, ValidationError

from accounts.base.errors import Invalid
from accounts.base.inputs import EndInstant, Instant, printable
from accounts.principal import Principal
from memory.dialects.mem0 import owners
from memory.dialects.mem0.owners import ANY, OWNERS, SCOPES
from memory.search.scope import Scope
from memory.text import fields
from memory.text.fields import SCOPE

MAX_CONDITIONS = 200
MAX_USERS = 20

_LOGIC = ("AND", "OR", "NOT")
_TIMES = {
    "created_at": "e.occurred_at",
    "timestamp": "e.occurred_at",
    "updated_at": "CASE e.version WHEN 1 THEN e.occurred_at ELSE e.updated_at END",
    "expiration_date": "e.expires_at",
}
_FIELDS = (*OWNERS, *_TIMES, "categories", "keywords", "metadata", "memory_ids")
_ORDERS = {"gt": ">", "gte": ">=", "lt": "<", "lte": "<="}
_ONLY_NAMED = "A user's memories are reached only by naming the user: use a value, or `in`."

Sql = str | bool
"""True and False are known without asking Postgres."""


def _from_unix(value: Any) -> Any:
    if type(value) not in (int, float):
        return value
    try:
        return datetime.fromtimestamp(value, UTC)
    except (ValueError, OverflowError, OSError):
        raise ValueError("Give seconds since 1970, not milliseconds") from None


Time = Annotated[Instant, BeforeValidator(_from_unix)]
EndTime = Annotated[EndInstant, BeforeValidator(_from_unix)]


@dataclass(frozen=True)
class Selection:
    """The memories of one subject that pass."""

    principal: Principal
    condition: Sql
    values: dict[str, Any]

    def narrow(self, scope: Scope) -> Scope:
        return scope if self.condition is True else scope.where(f"{self.condition}", **self.values)


def select(principal: Principal, filters: dict[str, Any]) -> list[Selection]:
    survey = _Translation(None)
    survey.of(filters)
    if not (survey.names_an_owner or principal.subject):
        raise Invalid(owners.NAME_AN_OWNER, field="filters")
    if len(survey.users) > MAX_USERS:
        raise Invalid(f"Name at most {MAX_USERS} users.", field="filters.user_id")
    selections = []
    for user in dict.fromkeys([*survey.users, principal.subject or None]):
        translation = _Translation(user)
        if condition := translation.of(filters):
            selections.append(
                Selection(owners.acting_for(principal, user), condition, translation.values)
            )
    return selections


class _Translation:
    """Of one filter, for one user or for none. Whatever a caller sent goes into `values`."""

    def __init__(self, user: str | None) -> None:
        self.user = user
        self.values: dict[str, Any] = {}
        self.users: dict[str, None] = {}
        self.names_an_owner = False
        self._conditions = 0

    def of(self, filters: Any, at: str = "filters", *, is_negated: bool = False) -> Sql:
        if not (filters and isinstance(filters, dict)):
            raise Invalid('Give a condition, such as {"user_id": "ana"}.', field=at)
        self._count(len(filters))
        parts = []
        for name, value in filters.items():
            here = f"{at}.{printable(name)}"
            if name in _LOGIC:
                parts.append(self._logic(name, value, here, is_negated=is_negated))
            elif name == "user_id" and is_negated:
                raise Invalid(_ONLY_NAMED, field=here)
            else:
                parts += self._field(name, value, here)
        return _all(parts)

    def _logic(self, name: str, value: Any, at: str, *, is_negated: bool) -> Sql:
        is_negated |= name == "NOT"
        items = enumerate(_some(value, at))
        parts = [self.of(one, f"{at}[{n}]", is_negated=is_negated) for n, one in items]
        return _all(parts) if name == "AND" else _any(parts) if name == "OR" else _not(_any(parts))

    def _field(self, name: str, value: Any, at: str) -> Iterator[Sql]:
        self.names_an_owner |= name in OWNERS
        if name == "user_id":
            yield from self._each(value, at, ["eq", "in", "ne"], self._user)
        elif name in SCOPES:
            yield from self._each(value, at, ["eq", "ne", "in"], self._scope, name)
        elif name in _TIMES:
            yield from self._each(value, at, ["eq", "ne", *_ORDERS], self._time, _TIMES[name])
        elif name == "categories":
            yield from self._each(value, at, ["in", "contains", "icontains"], self._category)
        elif name == "keywords":
            yield from self._each(value, at, ["icontains", "contains"], self._has, "e.text")
        elif name == "memory_ids":
            yield from self._each(value, at, ["in"], self._ids)
        elif name == "metadata":
            yield from self._metadata(_read(fields.Metadata, value, at), at)
        else:
            raise Invalid(f"Unknown filter. Use {', '.join([*_LOGIC, *_FIELDS])}.", field=at)

    def _each(
        self, value: Any, at: str, operators: list[str], translate: Callable[..., Sql], *of: str
    ) -> Iterator[Sql]:
        """A bare value takes the first operator."""
        given = value if isinstance(value, dict) and value else {operators[0]: value}
        self._count(len(given) - 1)
        for operator, operand in given.items():
            if operator not in operators:
                here = f"{at}.{printable(operator)}"
                raise Invalid(f"Unknown operator. Use {', '.join(operators)}.", field=here)
            yield translate(*of, operator, operand, at)

    def _user(self, operator: str, value: Any, at: str) -> Sql:
        if operator == "ne" or value == ANY:
            raise Invalid(_ONLY_NAMED, field=at)
        named = [_read(owners.Id, one, at) for one in _some(value, at)]
        self.users |= dict.fromkeys(named)
        return self.user in named

    def _scope(self, name: str, operator: str, value: Any, at: str) -> Sql:
        if value == ANY:
            found = f"e.metadata ? '{SCOPE}{name}'"
        else:
            named = self._value([str(_read(owners.Id, one, at)) for one in _some(value, at)])
            found = f"coalesce(e.metadata ->> '{SCOPE}{name}' = ANY({named}::text[]), false)"
        return _not(found) if operator == "ne" else found

    def _time(self, column: str, operator: str, value: Any, at: str) -> Sql:
        """A date alone is all of that day."""
        if operator in _ORDERS:
            bound = self._value(_read(EndTime if operator == "lte" else Time, value, at))
            return f"coalesce({column} {_ORDERS[operator]} {bound}, false)"
        within = _all([self._time(column, side, value, at) for side in ("gte", "lte")])
        return _not(within) if operator == "ne" else within

    def _category(self, operator: str, value: Any, at: str) -> Sql:
        if operator == "in":
            return f"e.tags && {self._value(_read(fields.Tags, _some(value, at), at))}::text[]"
        has = self._has("tag", operator, value, at)
        return f"EXISTS (SELECT FROM unnest(e.tags) tag WHERE {has})"

    def _has(self, column: str, operator: str, value: Any, at: str) -> Sql:
        fold = "lower" if operator == "icontains" else ""
        part = self._value(_read(fields.Text, value, at))
        return f"strpos({fold}({column}), {fold}({part}::text)) > 0"

    def _ids(self, operator: str, value: Any, at: str) -> Sql:
        ids = [_read(UUID, one, at) for one in _some(value, at)]
        return f"e.uuid = ANY({self._value(ids)}::uuid[])"

    def _metadata(self, wanted: dict[str, Any], at: str) -> Iterator[Sql]:
        if not wanted:
            raise Invalid('Give a key and its value, such as {"plan": "pro"}.', field=at)
        self._count(len(wanted))
        operators = ["eq", "ne", "in", "contains", *_ORDERS]
        for key, value in wanted.items():
            stored = f"(e.metadata -> {self._value(key)}::text)"
            yield from self._each(value, f"{at}.{printable(key)}", operators, self._json, stored)

    def _json(self, stored: str, operator: str, value: Any, at: str) -> Sql:
        if operator == "ne":
            return _not(self._json(stored, "eq", value, at))
        if operator == "eq" and value == ANY:
            return f"coalesce({stored} <> 'null', false)"
        given = self._value(json.dumps(_some(value, at) if operator == "in" else value)) + "::jsonb"
        if operator in _ORDERS:
            alike = f"jsonb_typeof({stored}) = jsonb_typeof({given})"
            return f"coalesce({alike} AND {stored} {_ORDERS[operator]} {given}, false)"
        tests = {"eq": f"{stored} = {given}", "contains": f"{stored} @> {given}"}
        return f"coalesce({tests.get(operator, f'{given} @> {stored}')}, false)"

    def _value(self, value: Any) -> str:
        self.values[name := f"filter_{len(self.values)}"] = value
        return f"%({name})s"

    def _count(self, conditions: int) -> None:
        self._conditions += conditions
        if self._conditions > MAX_CONDITIONS:
            raise Invalid(f"Use at most {MAX_CONDITIONS} conditions.", field="filters")


def _some(value: Any, at: str) -> list[Any]:
    values = value if isinstance(value, list) else [value]
    if not 0 < len(values) <= 1000:
        raise Invalid("Give from 1 to 1,000 items.", field=at)
    return values


def _read(kind: Any, value: Any, at: str) -> Any:
    try:
        return _adapter(kind).validate_python(value)
    except ValidationError as error:
        cause = error.errors()[0]["msg"].removeprefix("Value error, ")
        raise Invalid(f"{cause}.", field=at) from None


_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


def _all(parts: list[Sql]) -> Sql:
    return False not in parts and (_joined(parts, "AND") or True)


def _any(parts: list[Sql]) -> Sql:
    return True in parts or _joined(parts, "OR") or False


def _not(part: Sql) -> Sql:
    return not part if isinstance(part, bool) else f"NOT ({part})"


def _joined(parts: list[Sql], word: str) -> str:
    joined = f" {word} ".join(part for part in parts if isinstance(part, str))
    return joined and f"({joined})"

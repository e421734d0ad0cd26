"""The base of every service's input, so that all doors validate alike."""

import difflib
import re
from collections.abc import Mapping
from datetime import UTC, date, datetime, time
from typing import Annotated, Any, ClassVar, Self

from django.core import exceptions
from django.core.validators import validate_email
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    StringConstraints,
    ValidationError,
    model_validator,
)
from pydantic_core import ErrorDetails, PydanticCustomError

from accounts.base.errors import Invalid, Problem

MAX_PROBLEMS = 10
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029]")


class Input(BaseModel):
    """Unknown fields are refused: a misspelt filter must not widen a search or a delete."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)
    null_clears: ClassVar[frozenset[str]] = frozenset()

    @classmethod
    def parse(cls, data: object) -> Self:
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            details = error.errors(include_input=False)[:MAX_PROBLEMS]
            problems = [problem for detail in details for problem in _problems(detail)]
            raise Invalid.from_problems(problems[:MAX_PROBLEMS]) from None

    @model_validator(mode="before")
    @classmethod
    def _check_field_names(cls, data: Any) -> Any:
        if not isinstance(data, Mapping):
            return data
        if unknown := [name for name in data if name not in cls.model_fields]:
            hints = {printable(name): cls._hint(name) for name in unknown[:MAX_PROBLEMS]}
            raise PydanticCustomError("unknown_fields", "Unknown fields", {"hints": hints})
        # To most JSON clients a null is an optional field that was not set.
        return {
            name: value
            for name, value in data.items()
            if value is not None or name in cls.null_clears
        }

    @classmethod
    def _hint(cls, unknown: str) -> str:
        if not cls.model_fields:
            return "This request takes none."
        near = difflib.get_close_matches(unknown[:50].lower(), cls.model_fields, n=1)
        return f"Did you mean {near[0]}?" if near else f"Use {', '.join(cls.model_fields)}."


def printable(text: str, limit: int = 60) -> str:
    """A caller's text, made safe to quote in a message."""
    return repr(text[:limit])[1:-1]


def storable(value: Any) -> Any:
    if isinstance(value, str) and (found := _UNSTORABLE.search(value)):
        raise ValueError(
            f"Remove the character U+{ord(found[0]):04X} at position {found.start()}; "
            "text may hold neither NUL nor half of a surrogate pair"
        )
    return value


def not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("Must not be blank")
    return text


def _single_line(text: str) -> str:
    if _CONTROL.search(text):
        raise ValueError("Must be one line without control characters")
    return text


def prose(limit: int) -> tuple[Any, ...]:
    """Annotations for text that is kept exactly as it was sent."""
    return StringConstraints(max_length=limit), BeforeValidator(storable), AfterValidator(not_blank)


def label(limit: int, *, blank: bool = False) -> tuple[Any, ...]:
    """Annotations for a short, trimmed, single-line string."""
    size = StringConstraints(strip_whitespace=True, min_length=int(not blank), max_length=limit)
    return size, BeforeValidator(storable), AfterValidator(_single_line)


def _email(address: str) -> str:
    try:
        validate_email(address)
    except exceptions.ValidationError:
        raise ValueError("Give an email address such as ana@example.com") from None
    return address.lower()


Email = Annotated[str, *label(254), AfterValidator(_email)]


def _read_instant(value: object, time_of_day: time) -> datetime:
    try:
        if isinstance(value, str) and len(value) <= len("2026-03-01"):
            value = datetime.combine(date.fromisoformat(value), time_of_day)
        moment = value if isinstance(value, datetime) else datetime.fromisoformat(value)  # type: ignore[arg-type]
    except (TypeError, ValueError):
        raise ValueError("Use an ISO 8601 time such as 2026-03-01T09:30:00Z") from None
    if not 1900 <= moment.year <= 2999:
        raise ValueError("Use a year from 1900 to 2999")
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


Instant = Annotated[datetime, BeforeValidator(lambda value: _read_instant(value, time.min))]
"""A time without a zone is UTC, and a date alone is the start of that day."""

EndInstant = Annotated[datetime, BeforeValidator(lambda value: _read_instant(value, time.max))]
"""An inclusive upper bound, where a date alone is the end of that day."""


def _problems(detail: ErrorDetails) -> list[Problem]:
    if detail["type"] == "unknown_fields":
        return [
            Problem(_path(*detail["loc"], name), f"Unknown field. {hint}")
            for name, hint in detail["ctx"]["hints"].items()
        ]
    message = {
        "missing": "This field is required",
        "model_type": "Send a JSON object",
    }.get(detail["type"], detail["msg"].removeprefix("Value error, "))
    return [Problem(_path(*detail["loc"]) or "body", f"{message}.")]


def _path(*steps: int | str) -> str:
    path = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in steps)
    return path.removeprefix(".")

"""What a reader of any format gives."""

import math
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from accounts.namespace_names import DEFAULT, PRIVATE

_VECTORS = {"embedding", "embeddings", "vector"}
_LONGEST_KEYWORD = 100


class Entry(NamedTuple):
    """The fields of one of `records.TYPES`, not yet checked, or the reason why there are none."""

    line: int
    fields: dict[str, Any]
    type: str = "memory"
    problem: str = ""
    notes: tuple[str, ...] = ()
    """What was not taken as it stood. They quote nothing, since a job's notes are not private."""


Entries = Iterator[Entry]


@dataclass
class Reading:
    """What readers know besides the file, and what they find out about it."""

    filename: str
    has_private: bool
    """Whether what was personal elsewhere can go to `@me`."""
    users_are_subjects: bool = False
    format: str = ""
    notes: list[str] = field(default_factory=list)
    recalled: dict[str, Any] = field(default_factory=dict)
    """What a format's reader keeps from one record for later ones."""

    @property
    def personal_namespace(self) -> str:
        return PRIVATE if self.has_private else DEFAULT

    def found(self, name: str) -> None:
        self.format = self.format or name


def refused(line: int, problem: str) -> Entry:
    return Entry(line, {}, problem=problem)


def the_rest(record: dict[str, Any]) -> dict[str, Any]:
    """The fields with no place of their own, as metadata. Another model's vectors are no use."""
    return {
        name: value
        for name, value in record.items()
        if value not in (None, "", [], {}) and name not in _VECTORS and not _is_endless(value)
    }


def _is_endless(value: object) -> bool:
    """Python and pandas write NaN for a number that is missing, and JSON cannot hold it."""
    return isinstance(value, float) and not math.isfinite(value)


def part(record: dict[str, Any], name: str) -> dict[str, Any]:
    value = record.get(name)
    return value if isinstance(value, dict) else {}


def several(value: object) -> list[Any]:
    return value if isinstance(value, list) else [] if value in (None, "") else [value]


def ref(value: object) -> str | None:
    return None if value in (None, "") else str(value)


def keyword(value: object) -> str:
    """A value from a fixed set, without the ways in which it may have been typed."""
    return (
        unicodedata.normalize("NFKC", str(value).strip()[:_LONGEST_KEYWORD])
        .strip()
        .rstrip(".")
        .lower()
    )


def number(value: object) -> float | None:
    word = keyword(value)
    try:
        found = float(word.removesuffix("%").replace(",", "."))
    except ValueError:
        return None
    return found / 100 if word.endswith("%") else found


def share(value: object) -> float | None:
    """Another server's number from 0 to 1, which it may not have kept within bounds."""
    found = number(value)
    return None if found is None or math.isnan(found) else min(max(found, 0), 1)


def succession(line: int, old: object, new: object) -> Entry:
    fields = {"memory": ref(old), "relation": "superseded_by", "other": ref(new)}
    return Entry(line, fields, "link")

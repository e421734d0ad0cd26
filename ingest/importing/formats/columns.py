"""Read a record of no known format by the names of its fields, as people spell them."""

import json
import re
from contextlib import suppress
from typing import Any

from accounts.base.inputs import printable
from ingest.importing.formats.entries import Entry, keyword, number, refused, several, the_rest
from memory.kinds import Kind
from memory.models import Status

# For each of our fields, the names that stand for it, the best first.
_NAMES = {
    "text": (
        "text memory content statement rule fact lesson learning body message "
        "memorytext ruletext observation insight instruction guideline decision knowledge "
        "note notes description summary"
    ),
    "namespace": "namespace",
    "kind": "kind type memorytype category",
    "entity": "entity subject about",
    "heading": "heading section title topic",
    "tags": "tags tag labels keywords",
    "confidence": "confidence",
    "strength": "strength",
    "pinned": "pinned",
    "status": "status",
    "source": "source",
    "session_key": "session sessionid",
    "metadata": "metadata",
    "occurred_at": "occurredat date createdat created createdon datecreated timestamp when",
    "recorded_at": "recordedat",
    "updated_at": "updatedat updated",
    "expires_at": "expiresat expires expiry validuntil",
}
_RANKS = {
    name: (field, rank)
    for field, names in _NAMES.items()
    for rank, name in enumerate(names.split())
}
_OF_OUR_EXPORT = {"subject", "entity", "namespace", "recorded_at"}
_YES = dict.fromkeys(["true", "yes", "y", "1", "x", "on", "✓", "wahr", "vrai"], True)
_SWITCHES = _YES | dict.fromkeys(["false", "no", "n", "0", "off", "falsch", "faux"], False)
_STATUSES = {status.value: status for status in Status} | {
    **dict.fromkeys(["retired", "deleted", "removed", "rejected"], Status.FORGOTTEN),
    **dict.fromkeys(["inactive", "dormant", "deprecated", "obsolete"], Status.ARCHIVED),
    **dict.fromkeys(["draft", "candidate", "proposed"], Status.PENDING),
}
_EXPECTED = {"confidence": "a number", "strength": "a number", "status": "one that we know"}
_NOTHING = {"", "-", "–", "—", "n/a", "na", "#n/a", "null", "none", "nan"}
_NOT_LETTERS = re.compile(r"[\W_]+")

TEXT_NAMES = "text, memory, content, statement, rule or note"


def fields_of(names: list[str]) -> dict[str, str]:
    """For each of our fields, the name among these that stands for it."""
    ranked = [(*_RANKS[key], name) for name in names if (key := _key(name)) in _RANKS]
    named = {field: name for field, _, name in sorted(ranked, key=lambda one: -one[1])}
    # In anyone else's table, a subject is what the row is about.
    return named | {"subject": "subject"} if _OF_OUR_EXPORT.issubset(names) else named


def entry(line: int, record: dict[str, Any], named: dict[str, str] | None = None) -> Entry:
    named = named or fields_of(list(record))
    if "text" not in named:
        has = printable(", ".join(record), 200) or "nothing"
        return refused(line, f"It has no field named {TEXT_NAMES}; it has {has}.")
    rest, notes = dict(record), []
    fields: dict[str, Any] = {}
    for field, name in named.items():
        value = rest.pop(name, None)
        if field == "subject" and value not in (None, ""):  # Even "null" is somebody's id.
            fields[field] = str(value)
            continue
        if field != "text" and _is_nothing(value):
            continue
        if (converted := _convert(field, value)) is None:
            rest[name] = value
            if field in _EXPECTED:
                notes.append(f"The {field} is not {_EXPECTED[field]}, so it is kept as metadata.")
        else:
            fields[field] = converted
    fields["metadata"] = the_rest(rest) | fields.get("metadata", {})
    return Entry(line, fields, notes=tuple(notes))


def _key(name: str) -> str:
    return _NOT_LETTERS.sub("", name[:100]).lower()


def _is_nothing(value: object) -> bool:
    return value is None or (isinstance(value, str) and value.strip().lower() in _NOTHING)


def _convert(field: str, value: Any) -> Any:
    """None if the value is not of our sort, such as a kind that we do not have."""
    word = keyword(value)
    match field:
        case "text":
            return "" if value is None else str(value) if type(value) in (int, float) else value
        case "kind":
            return next((kind for kind in Kind if word in (kind, f"{kind}s")), None)
        case "status":
            return _STATUSES.get(word)
        case "pinned":
            return _SWITCHES.get(word, value)
        case "confidence" | "strength":
            return number(word)
        case "tags":
            return tags_in(value)
        case "metadata":
            return _parsed(value, dict)
    return None if isinstance(value, dict | list) else " ".join(str(value).split())


def tags_in(value: Any) -> list[Any]:
    tags = _parsed(value, list)
    if tags is None:
        tags = re.split(r"[,;|\n]", value) if isinstance(value, str) else several(value)
    return [str(tag) if type(tag) in (int, float) else tag for tag in tags if str(tag).strip()]


def _parsed(value: Any, sort: type) -> Any:
    if isinstance(value, str):
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    return value if isinstance(value, sort) else None

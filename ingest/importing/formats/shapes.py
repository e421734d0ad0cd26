"""Tell from its fields which server a record of JSON or YAML comes from."""

from itertools import islice
from typing import Any, NamedTuple

from accounts.base.inputs import printable
from ingest.importing.formats import columns, mem0, mnemo, pensyve, plur
from ingest.importing.formats.entries import Entries, Entry, Reading, refused
from memory.text.secrets import redact_json

_LISTS = {"results", "memories", "engrams", "episodes", "data", "items", "records", "rows"}
_LISTS |= {"rules", "entries", "facts", "notes", "lessons", "learnings", "guidelines"}
_LISTS |= {"decisions", "preferences", "conventions", "gotchas", "corrections", "procedures"}
_ABOUT_A_FILE = {"description", "summary", "message", "note", "notes"}
_TELLING_FIELDS = 50


class Item(NamedTuple):
    line: int
    value: Any
    path: tuple[str, ...] = ()
    envelope: dict[str, Any] = {}
    """What stood beside the list that it is in."""


def holds_records(name: str, before: dict[str, Any]) -> bool:
    """Whether a list of this name has the file's records, and is not a field of one record."""
    if name.lower() not in _LISTS:
        return False
    fields = islice(before.items(), _TELLING_FIELDS)
    text = columns.fields_of([key for key, value in fields if isinstance(value, str)]).get("text")
    return not text or text.lower() in _ABOUT_A_FILE


def note_next_page(page: object, reading: Reading) -> None:
    if isinstance(page, dict) and page.get("next") and not columns.fields_of([*page]).get("text"):
        reading.notes.append(
            "This is only a part of the memories: its last page has a next one. Import that too."
        )


def note_unread(envelope: dict[str, Any], reading: Reading) -> None:
    """Lists that stood beside the records may have been meant as records too."""
    lists = (name for name, value in envelope.items() if value and isinstance(value, list))
    for name in islice(lists, 10):
        shown = printable(redact_json(name)[0])
        reading.notes.append(f"The list {shown} was not read; call it memories to import it.")


def depth_of(value: Any) -> int:
    depth, level = 0, [value]
    while level := [one for one in level if isinstance(one, dict | list)]:
        level = [item for one in level for item in (one.values() if isinstance(one, dict) else one)]
        depth += 1
    return depth


def entries(item: Item, container: str, reading: Reading) -> Entries:
    line, value = item.line, item.value
    if inner := _inner_lists(value):
        for one in (one for records in inner for one in records):
            envelope = value if isinstance(value, dict) else item.envelope
            yield from entries(Item(line, one, (), envelope), container, reading)
    elif isinstance(value, dict):
        name, found = _read(line, dict(value), item.envelope, reading)
        reading.found(name or container)
        yield from found
    else:
        reading.found(container)
        is_text = isinstance(value, str)
        yield Entry(line, {"text": value}) if is_text else refused(line, "It is not an object.")


def _inner_lists(value: Any) -> list[list[Any]]:
    """Saved answers may be gathered in a list, or one to a line."""
    if isinstance(value, dict):
        named = (name for name in value if isinstance(value[name], list))
        return [value[name] for name in named if holds_records(name, value)]
    return [value] if isinstance(value, list) else []


def _read(
    line: int, record: dict[str, Any], envelope: dict[str, Any], reading: Reading
) -> tuple[str, list[Entry]]:
    if plur.is_engram(record):
        return "plur", plur.engram(line, record, reading)
    if plur.is_episode(record):
        return "plur", [plur.episode(line, record)]
    if pensyve.is_record(record):
        return "pensyve", pensyve.inspected(line, record, envelope, reading)
    if mnemo.is_record(record):
        return "mnemo", mnemo.memory(line, record, reading)
    if mem0.is_record(record):
        return "mem0", mem0.memory(line, record, reading)
    return "", [columns.entry(line, record)]

"""Read YAML a record at a time, from the parser's events, so that no tag constructs anything."""

import json
import re
from collections.abc import Iterator
from typing import IO, Any

import yaml

from ingest.importing import limits
from ingest.importing.formats import shapes
from ingest.importing.formats.entries import Entries, Reading
from ingest.importing.formats.shapes import Item

_ENGRAMS = re.compile(r"""^["']?engrams["']?:\s*(?:[\[&#-]|$)""", re.MULTILINE)
_LIST_OF_RECORDS = re.compile(r"(?:\s*(?:#.*|---|%.*)\n)*+\s*- +(?:&\S+\s+)?\w+:\s")
_RECORD_FIELD = re.compile(
    r"^[ \t-]+(?:(?:summary|statement|text|content|memory):\s|id: *.?E(?:P|NG)-\d)",
    re.MULTILINE,
)
_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,17})(?:\.\d+)?(?:[eE][-+]?\d{1,2})?")
_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def recognises(sample: str, reading: Reading) -> bool:
    """A Markdown list is valid YAML too, so it takes more than parsing."""
    has_records = _LIST_OF_RECORDS.match(sample) and _RECORD_FIELD.search(sample)
    is_list = has_records and "\n```" not in sample
    is_engrams = _ENGRAMS.search(sample) and "```" not in sample.partition("engrams")[0]
    return bool(is_list or is_engrams) or reading.filename.lower().endswith((".yaml", ".yml"))


def read(text: IO[str], reading: Reading) -> Entries:
    try:
        envelope = {}
        for item in _Document(text).items():
            envelope = item.envelope
            yield from shapes.entries(item, "yaml", reading)
        shapes.note_unread(envelope, reading)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise limits.unreadable(f"It is not valid YAML at line {line}: {error.problem}.") from None
    except (yaml.YAMLError, UnicodeError):
        raise limits.unreadable("It is not valid YAML: it has a control character.") from None


class _Document:
    def __init__(self, text: IO[str]) -> None:
        self._events = yaml.parse(text, _LOADER)
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._size = self._aliased = self._item_began = 0

    def items(self) -> Iterator[Item]:
        for event in self._events:
            if isinstance(event, yaml.SequenceStartEvent):
                yield from self._list()
            elif isinstance(event, yaml.MappingStartEvent):
                yield from self._mapping(event)

    def _list(self) -> Iterator[Item]:
        for event in self._until_end():
            self._item_began = self._size
            yield Item(event.start_mark.line + 1, self._value(event, 1))

    def _mapping(self, start: Any) -> Iterator[Item]:
        envelope: dict[str, Any] = {}
        has_list = False
        for key in self._until_end():
            name, event = str(self._value(key, 1)), next(self._events)
            if isinstance(event, yaml.SequenceStartEvent) and shapes.holds_records(name, envelope):
                has_list = True
                yield from (item._replace(envelope=envelope) for item in self._list())
            else:
                envelope[name] = self._value(event, 1)
        if not has_list:
            yield Item(start.start_mark.line + 1, envelope)

    def _until_end(self) -> Iterator[Any]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield event

    def _value(self, event: Any, depth: int) -> Any:
        line, began = event.start_mark.line + 1, self._size
        if depth > limits.MAX_DEPTH:
            raise limits.too_deep(line)
        if isinstance(event, yaml.AliasEvent):
            return self._aliased_value(event.anchor or "", line)
        self._size += 1 + len(getattr(event, "value", ""))
        if self._size - self._item_began > limits.MAX_RECORD_CHARS:
            raise limits.too_long(line)
        if isinstance(event, yaml.ScalarEvent):
            value = _scalar(event.value) if event.implicit[0] else event.value
        else:
            items = [self._value(inner, depth + 1) for inner in self._until_end()]
            value = items if isinstance(event, yaml.SequenceStartEvent) else _as_mapping(items)
        if event.anchor:
            self._anchors[event.anchor] = value, self._size - began
        return value

    def _aliased_value(self, anchor: str, line: int) -> Any:
        if anchor not in self._anchors:
            raise limits.unreadable(f"The alias at line {line} has no finished anchor before it.")
        value, size = self._anchors[anchor]
        self._size, self._aliased = self._size + size, self._aliased + size
        if self._aliased > limits.MAX_ALIASED_CHARS:
            raise limits.too_large(
                f"{limits.MAX_ALIASED_CHARS:,} characters' worth of YAML aliases"
            )
        if shapes.depth_of(value) > limits.MAX_DEPTH:
            raise limits.too_deep(line)
        return value


def _scalar(text: str) -> Any:
    """As YAML 1.2 has it, in which `no` is a word and a date is text."""
    return json.loads(text) if _NUMBER.fullmatch(text) else _WORDS.get(text.lower(), text)


def _as_mapping(items: list[Any]) -> dict[str, Any]:
    mapping = dict(zip(map(str, items[::2]), items[1::2], strict=True))
    merged = mapping.pop("<<", [])
    inherited: dict[str, Any] = {}
    for other in reversed(merged) if isinstance(merged, list) else [merged]:
        inherited |= other if isinstance(other, dict) else {}
    return inherited | mapping

"""Read JSON and JSON Lines as a stream of records, each with its line."""

import io
import json
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import IO, Any

import ijson

from ingest.importing import limits
from ingest.importing.formats import kappa, mnemo, own, shapes
from ingest.importing.formats.decoding import lines_of
from ingest.importing.formats.entries import Entries, Reading, refused
from ingest.importing.formats.shapes import Item

_PIECE = 65_536
_SHORT_LIST = 101
_COMMENT = re.compile(r'\s*//[^"]*\n')

Event = tuple[str, Any, int]


def has_lines(sample: str) -> bool:
    """Whether it is JSON Lines, even if its first lines are broken."""
    lines = [line for line in sample.split("\n") if line.strip()][:20]
    whole = sum(isinstance(_parsed(line), dict) for line in lines)
    is_document = lines and lines[0].rstrip().endswith(("[", "{"))
    return len(lines) > 1 and 2 * whole >= len(lines) and not is_document


def read(text: IO[str], sample: str, reading: Reading) -> Entries:
    first = _parsed(sample.lstrip().partition("\n")[0])
    if own.is_header(first):
        return own.read(_lines(text), reading)
    if has_lines(sample):
        return _entries(_lines(text), "jsonl", reading)
    return _entries(_Document(text).items(), "json", reading)


def _entries(items: Iterator[Item], name: str, reading: Reading) -> Entries:
    backup, has_bad_lines, last = kappa.Backup(), False, Item(0, None)
    for item in _unwrapped(items):
        if isinstance(item.value, ValueError):
            has_bad_lines = True
            yield refused(item.line, str(item.value))
        elif own.is_header(item.value):  # Our export, after a comment or made into a list.
            yield from own.read(chain([item], items), reading)
        elif not backup.takes(item):
            last = item
            yield from shapes.entries(item, name, reading)
    shapes.note_unread(last.envelope, reading)
    shapes.note_next_page(last.envelope or last.value, reading)
    yield from backup.entries(reading)
    if has_bad_lines:
        reading.found(name)


def _unwrapped(items: Iterator[Item]) -> Iterator[Item]:
    for item in items:
        lines = mnemo.exported_lines(item.value)
        yield from [item] if lines is None else _lines(io.StringIO(lines))


def _lines(text: IO[str]) -> Iterator[Item]:
    for number, line in enumerate(lines_of(text), 1):
        line = line.lstrip("\ufeff").strip()  # Files that were joined each had a mark.
        if line and not line.startswith("//"):
            value = _parsed(line)
            if isinstance(value, RecursionError) or shapes.depth_of(value) > limits.MAX_DEPTH:
                raise limits.too_deep(number)
            yield Item(number, value)


def _parsed(line: str) -> Any:
    """The value, or the error."""
    try:
        return json.loads(line, strict=False)
    except json.JSONDecodeError as error:
        return ValueError(f"It is not valid JSON: {error.msg} at column {error.colno}.")
    except ValueError:
        return ValueError("It has a number with thousands of digits.")
    except RecursionError as error:
        return error


class _Document:
    """The lists that hold records are given an item at a time, so that none is in memory whole."""

    def __init__(self, text: IO[str]) -> None:
        self._text = text
        self._events = self._read_events()
        self._unfinished = 0  # Characters read since the last item.

    def items(self) -> Iterator[Item]:
        for event, value, line in self._events:
            if event == "start_array":
                yield from self._list((), {})
            elif event == "start_map":
                yield from self._object(line, ())
            else:
                yield Item(line, value)

    def _list(self, path: tuple[str, ...], envelope: dict[str, Any]) -> Iterator[Item]:
        for event, value, line in self._events:
            if event == "end_array":
                return
            yield Item(line, self._value(event, value, line, len(path) + 1), path, envelope)
            self._unfinished = 0

    def _object(self, line: int, path: tuple[str, ...]) -> Iterator[Item]:
        envelope: dict[str, Any] = {}
        has_list = False
        short: list[Item] = []  # These wait for the fields after them, such as their entity.
        for event, name, _ in self._events:
            if event == "end_map":
                break
            event, value, at = next(self._events)
            is_bulk = (*path, name)[0] == kappa.BULK
            if event == "start_map" and is_bulk and not path:
                yield from self._object(at, (name,))
            elif event == "start_array" and (is_bulk or shapes.holds_records(name, envelope)):
                has_list = True
                items = self._list((*path, name), envelope)
                short += islice(items, _SHORT_LIST)
                if len(short) >= _SHORT_LIST:
                    yield from chain(short, items)
                    short = []
            else:
                envelope[name] = self._value(event, value, at, len(path) + 1)
        yield from short
        if not (has_list or path):
            yield Item(line, envelope)

    def _value(self, event: str, value: Any, line: int, depth: int) -> Any:
        if event not in ("start_map", "start_array"):
            return value
        if depth >= limits.MAX_DEPTH:
            raise limits.too_deep(line)
        items = []
        for inner in self._events:
            if inner[0] in ("end_map", "end_array"):
                break
            items.append(self._value(*inner, depth + 1))
        return items if event == "start_array" else dict(zip(items[::2], items[1::2], strict=True))

    def _read_events(self) -> Iterator[Event]:
        """ijson tells no positions, so it is fed a line at a time."""
        events, line = ijson.sendable_list(), 1
        parser = ijson.basic_parse_coro(events, use_float=True, multiple_values=True)
        try:
            # The parser reads an unfinished string again with each piece, so the pieces grow.
            while piece := self._text.readline(max(_PIECE, self._unfinished)):
                if _COMMENT.fullmatch(piece):
                    piece = "\n"
                self._unfinished += len(piece)
                if self._unfinished > limits.MAX_RECORD_CHARS:
                    raise limits.too_long(line)
                parser.send(piece.encode(errors="surrogateescape"))
                yield from ((event, value, line) for event, value in events)
                events.clear()
                line += piece.endswith("\n")
            parser.close()
        except (ijson.JSONError, ValueError) as error:
            # The rest of the message quotes the file, which may have a secret there.
            cause = str(error).partition("\n")[0].partition("\\n")[0].rpartition("error: ")[2]
            message = f"It is not valid JSON at line {line}: {cause.rstrip('.')}."
            raise limits.unreadable(message) from None
        yield from ((event, value, line) for event, value in events)

"""Pensyve's `memories.db`, and saved results of `pensyve_inspect`."""

import io
import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import IO, Any, cast
from uuid import UUID

import regex

from ingest.importing import limits
from ingest.importing.formats.entries import (
    Entries,
    Entry,
    Reading,
    keyword,
    ref,
    share,
    succession,
    the_rest,
)
from memory.dialects.entities import SOURCE_ENTITY
from memory.kinds import Kind
from memory.models import Status

_TYPES = ("semantic", "episodic", "procedural", "observation")
_WARNINGS = {"failure": "This was tried and failed.", "partial": "This worked only in part."}
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]")
_JSON_COLUMNS = ("source_episodes", "context", "metadata")
_ORDINARY_TABLES = """
    SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0
    AND sql NOT LIKE '%GENERATED%'
"""


def is_record(record: dict[str, Any]) -> bool:
    return keyword(record.get("_type")) in _TYPES or {"predicate", "object"} <= record.keys()


def inspected(
    line: int, record: dict[str, Any], envelope: dict[str, Any], reading: Reading
) -> list[Entry]:
    """Results give no namespace's name, so the first goes where the import does."""
    home = ref(record.get("namespace_id"))
    is_apart = home and home != reading.recalled.setdefault("pensyve", home)
    sort = stated if (stated := keyword(record.pop("_type", ""))) in _TYPES else "semantic"
    namespace = f"pensyve-{home}" if is_apart else None
    return _memory(line, sort, record, envelope.get("entity"), namespace)


def read_database(file: IO[bytes], reading: Reading) -> Entries:
    try:
        with _opened(file) as database:
            tables = {row["name"] for row in database.execute(_ORDINARY_TABLES)}
            types = [one for one in _TYPES if f"{one}_memories" in tables]
            if not types:
                raise limits.unreadable(
                    "This SQLite database is not Pensyve's memories.db. From another program, "
                    "import its export, or a table saved as CSV."
                )
            names = _names(database, "entities", tables)
            homes = _homes(database, types, _names(database, "namespaces", tables))
            for one in types:
                for position, row in enumerate(_rows(database, f"{one}_memories"), 1):
                    reading.found("pensyve")
                    entity = names.get(row.get("subject") or row.get("about_entity"))
                    if source := names.get(row.get(SOURCE_ENTITY)):
                        row[SOURCE_ENTITY] = source
                    yield from _memory(
                        position, one, row, entity, homes.get(row.get("namespace_id"))
                    )
    except (sqlite3.Error, UnicodeDecodeError):
        raise limits.unreadable("This SQLite database is damaged or cut short.") from None


def _names(database: sqlite3.Connection, table: str, tables: set[str]) -> dict[Any, Any]:
    rows = _rows(database, table) if table in tables else ()
    return {row.get("id"): row.get("name") for row in rows}


def _homes(database: sqlite3.Connection, types: list[str], names: dict[Any, Any]) -> dict[Any, str]:
    """The namespace for each of Pensyve's, if it has several with memories."""
    used = {row.get("namespace_id") for one in types for row in _rows(database, f"{one}_memories")}
    homes = {one: str(names.get(one) or f"pensyve-{one}") for one in used if one}
    return homes if len(homes) > 1 else {}


@contextmanager
def _opened(file: IO[bytes]) -> Iterator[sqlite3.Connection]:
    """In memory: SQLite opens files only by name, and a named copy could outlive the process."""
    content = bytearray(file.seek(0, io.SEEK_END))
    file.seek(0)
    cast(io.BufferedIOBase, file).readinto(content)
    page_size = int.from_bytes(content[16:18])
    if len(content) % max(page_size, 512):  # SQLite would take the rest of the last page for zeros.
        raise sqlite3.DatabaseError
    content[18:20] = b"\1\1"  # Not in WAL mode, which a database in memory cannot have.
    with closing(sqlite3.connect(":memory:")) as database:
        database.deserialize(content)
        del content
        database.row_factory = sqlite3.Row
        database.text_factory = lambda text: text.decode(errors="surrogateescape")
        database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, limits.MAX_RECORD_CHARS)
        database.execute("PRAGMA trusted_schema = OFF")
        yield database


def _rows(database: sqlite3.Connection, table: str) -> Iterator[dict[str, Any]]:
    for position, row in enumerate(database.execute(f"SELECT * FROM {table}")):
        if position > limits.MAX_MEMORIES:
            raise limits.too_large(f"{limits.MAX_MEMORIES:,} rows in {table}")
        yield {name: _plain(name, value) for name, value in dict(row).items()}


def _plain(name: str, value: Any) -> Any:
    if isinstance(value, bytes):  # An id, or else a vector.
        return str(UUID(bytes=value)) if len(value) == 16 and name != "embedding" else None
    if name in _JSON_COLUMNS and isinstance(value, str):
        with suppress(ValueError, RecursionError):
            parsed = json.loads(value)
            return parsed if value.count("[") + value.count("{") < 200 else value
    return value


def _memory(
    line: int, sort: str, record: dict[str, Any], entity: object, namespace: str | None
) -> list[Entry]:
    successor, ended = ref(record.get("superseded_by")), record.get("invalid_at")
    recorded = (record.pop(name, None) for name in ("valid_at", "timestamp", "created_at"))
    fields = _content(sort, record) | {
        "id": ref(record.get("id")),
        "namespace": namespace,
        "entity": ref(entity),
        "confidence": share(record.pop("confidence", record.get("reliability"))),
        "strength": share(record.get("retrievability")),
        "status": Status.SUPERSEDED if successor else Status.FORGOTTEN if ended else Status.ACTIVE,
        "recorded_at": next(filter(None, recorded), None),
        "occurred_at": record.pop("event_time", None),
        "retired_at": ended,
    }
    links = [succession(line, fields["id"], successor)] if fields["id"] and successor else []
    return [Entry(line, fields | {"metadata": the_rest(record)}), *links]


def _content(sort: str, record: dict[str, Any]) -> dict[str, Any]:
    if sort == "semantic":
        return {"text": _fact(record.pop("predicate", None), record.pop("object", None))}
    if sort == "procedural":
        steps = (record.get("trigger") or record.get("trigger_text"), record.get("action"))
        text = ": ".join(str(one) for one in steps if one)
        if text and (warning := _WARNINGS.get(keyword(record.get("outcome")))):
            return {"text": f"{warning} {text}", "kind": Kind.GOTCHA}
        return {"text": text, "kind": Kind.PROCEDURE}
    session = ref(record.get("episode_id"))
    return {"text": record.pop("content", None), "kind": Kind.EPISODE, "session_key": session}


def _fact(first_word: object, rest: object) -> str | None:
    """Pensyve cuts a fact at its first space, and puts "knows" before one that has none."""
    if not rest:
        return None
    is_whole = first_word == "knows" and " " not in str(rest) and _UNSPACED.search(str(rest))
    return f"{first_word} {rest}" if first_word and not is_whole else str(rest)

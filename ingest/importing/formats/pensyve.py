"""Pensyve's `memories.db`, and saved results of `pensyve_inspect`."""

import json
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import IO, Any
from uuid import UUID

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
_JSON_COLUMNS = ("source_episodes", "context", "metadata")
_ORDINARY_TABLES = """
    SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0
    AND sql NOT LIKE '%GENERATED%'
"""


def is_record(record: dict[str, Any]) -> bool:
    return keyword(record.get("_type")) in _TYPES or {"predicate", "object"} <= record.keys()


def inspected(line: int, record: dict[str, Any], envelope: dict[str, Any]) -> list[Entry]:
    return _memory(line, keyword(record.pop("_type", "semantic")), record, envelope.get("entity"))


def read_database(file: IO[bytes], reading: Reading) -> Entries:
    try:
        with _opened(file) as database:
            tables = {row["name"] for row in database.execute(_ORDINARY_TABLES)}
            types = [one for one in _TYPES if f"{one}_memories" in tables]
            if not types:
                raise limits.unreadable("This SQLite database is not Pensyve's memories.db.")
            entities = _rows(database, "entities") if "entities" in tables else ()
            names = {row.get("id"): row.get("name") for row in entities}
            for one in types:
                for position, row in enumerate(_rows(database, f"{one}_memories"), 1):
                    reading.found("pensyve")
                    entity = names.get(row.get("subject") or row.get("about_entity"))
                    if source := names.get(row.get(SOURCE_ENTITY)):
                        row[SOURCE_ENTITY] = source
                    yield from _memory(position, one, row, entity)
    except sqlite3.Error:
        raise limits.unreadable("This SQLite database is damaged or cut short.") from None


@contextmanager
def _opened(file: IO[bytes]) -> Iterator[sqlite3.Connection]:
    """SQLite opens files only by name, so the copy has one for just that moment."""
    with tempfile.NamedTemporaryFile() as copy:
        shutil.copyfileobj(file, copy)
        copy.flush()
        database = sqlite3.connect(f"file:{copy.name}?immutable=1", uri=True)
    with closing(database):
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


def _memory(line: int, sort: str, record: dict[str, Any], entity: object) -> list[Entry]:
    successor, ended = ref(record.get("superseded_by")), record.get("invalid_at")
    recorded = (record.pop(name, None) for name in ("valid_at", "timestamp", "created_at"))
    fields = _content(sort, record) | {
        "id": ref(record.get("id")),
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
    if sort == "semantic":  # Pensyve cut the fact at its first space.
        words = (record.pop("predicate", None), record.pop("object", None))
        return {"text": " ".join(str(word) for word in words if word) if words[1] else None}
    if sort == "procedural":
        steps = (record.get("trigger") or record.get("trigger_text"), record.get("action"))
        return {"text": ": ".join(str(one) for one in steps if one), "kind": Kind.PROCEDURE}
    session = ref(record.get("episode_id"))
    return {"text": record.pop("content", None), "kind": Kind.EPISODE, "session_key": session}

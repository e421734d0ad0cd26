"""The memories as CSV, in which no cell can run as a formula."""

import csv
import io
import json
from collections.abc import Iterable
from datetime import datetime

from ingest.exporting.layout import Layout, Section
from ingest.interchange.formulas import guarded
from ingest.interchange.reach import Reach
from memory.models import LIVE, Engram, Status
from memory.reading import records

COLUMNS = (
    *("id", "namespace", "text", "kind", "entity", "heading", "tags", "confidence", "strength"),
    *("pinned", "status", "author", "client", "session", "source", "occurred_at", "recorded_at"),
    *("updated_at", "expires_at", "metadata"),
)
_BYTE_ORDER_MARK = "\ufeff"  # Without it, Excel does not read the file as UTF-8.


def layout(reach: Reach, *, retired: bool = True) -> Layout:
    wanted = Status.values if retired else LIVE
    section = Section(lambda reach: reach.engrams().filter(status__in=wanted).only("id"), _write)
    return Layout(
        "text/csv; charset=utf-8", "csv", _BYTE_ORDER_MARK + _csv([_columns(reach)]), [section]
    )


def _columns(reach: Reach) -> tuple[str, ...]:
    return (*COLUMNS, "subject") if reach.subjects or reach.principal.subject else COLUMNS


def _write(reach: Reach, engrams: list[Engram]) -> str:
    memories = records.load(reach.principal, [engram.id for engram in engrams])
    return _csv([getattr(memory, name) for name in _columns(reach)] for memory in memories)


def _csv(rows: Iterable[Iterable[object]]) -> str:
    """Every cell is quoted, so that a program which splits at semicolons starts no new one."""
    output = io.StringIO()
    cells = ([guarded(_text(value)) for value in row] for row in rows)
    csv.writer(output, quoting=csv.QUOTE_ALL).writerows(cells)
    return output.getvalue()


def _text(value: object) -> str:
    if value is None or value in ([], {}):
        return ""
    if isinstance(value, list | dict | bool):
        return json.dumps(value, ensure_ascii=False)
    return value.isoformat() if isinstance(value, datetime) else str(value)

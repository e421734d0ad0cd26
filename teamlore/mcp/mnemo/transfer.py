"""Export and import, as JSON lines inside a call. REST takes files of any size."""

import json
from contextlib import suppress
from itertools import islice
from typing import Annotated, Any, Literal
from uuid import UUID

from pydantic import WithJsonSchema

from accounts.base.errors import Invalid, TooLarge
from accounts.base.inputs import Input
from accounts.namespace_names import is_private
from accounts.principal import Principal
from ingest.importing.formats import mnemo
from memory.dialects import browsing, labelling
from memory.dialects.browsing import Order
from memory.dialects.selection import Selection
from memory.models import Status
from memory.writing import NewMemory
from teamlore.mcp.arguments import NoArguments
from teamlore.mcp.dialect import WholeFile, as_json
from teamlore.mcp.mnemo.records import Labels, records
from teamlore.mcp.mnemo.writing import New
from teamlore.mcp.tools import Json

MAX_RECORDS = 2000
MAX_CHARS = 4_000_000
"""Of `data`, with its fields and their names."""
MAX_TEXT_CHARS = 1_000_000
"""Of the texts in it, each of which is encoded while the caller waits."""

Mode = Literal["merge", "replace"]


class Import(Input):
    data: Annotated[str | list[Any], WithJsonSchema({"type": "string"})]
    mode: Mode = "merge"


def export(principal: Principal, _: NoArguments) -> Json:
    everything = Selection(statuses=tuple(Status))
    memories = browsing.browse(principal, everything, MAX_RECORDS + 1, Order.FIRST_RECORDED)
    if len(memories) > MAX_RECORDS:
        raise TooLarge(f"There are over {MAX_RECORDS:,} memories; use GET /api/v1/export.")
    lines = map(as_json, records(principal, memories))
    return WholeFile(format="jsonl", data="\n".join(lines), count=len(memories))


def load(principal: Principal, request: Import) -> Json:
    rows = _rows(request.data)
    if len(rows) > MAX_RECORDS:
        raise _too_much(f"{MAX_RECORDS:,} lines")
    wordings = mnemo.Wordings()
    rows = [
        row | {"text_raw": wordings.text_of(row)} if isinstance(row, dict) else row for row in rows
    ]
    standing = [row for row in rows if not (isinstance(row, dict) and row.get("valid_to"))]
    read = list(map(_incoming, standing))
    incoming = list(filter(None, read))
    if sum(len(one.new.text) for one in incoming) > MAX_TEXT_CHARS:
        raise _too_much(f"{MAX_TEXT_CHARS:,} characters of text")
    unread = [_id_of(row) for row, one in zip(standing, read, strict=True) if one is None]
    replace = request.mode == "replace"
    if replace and not incoming:
        raise Invalid("No line holds a memory, so nothing was replaced.", field="data")
    loaded = labelling.load(principal, incoming, replace=replace, spare=list(filter(None, unread)))
    rejected = len(standing) - len(incoming)
    answer = {
        "status": "imported",
        "imported": loaded.created,
        "skipped": len(rows) - loaded.created - rejected,
        "rejected": rejected,
    }
    if removal := loaded.removal:
        answer |= {"forgotten": removal.count, "left": removal.left, "change": removal.change}
        answer |= {"message": removal.in_words}
    return answer


def _too_much(what: str) -> TooLarge:
    return TooLarge(f"Send at most {what}, or use POST /api/v1/import.")


def _rows(data: str | list[Any]) -> list[Any]:
    """Of too many, enough to refuse them."""
    if len(data if isinstance(data, str) else json.dumps(data, ensure_ascii=False)) > MAX_CHARS:
        raise _too_much(f"{MAX_CHARS:,} characters")
    if isinstance(data, list):
        return data
    if isinstance(whole := _parsed(data), list):
        return whole
    lines = filter(str.strip, (mnemo.exported_lines(whole) or data).split("\n"))
    return list(map(_parsed, islice(lines, MAX_RECORDS + 1)))


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _incoming(row: Any) -> labelling.Incoming | None:
    if not isinstance(row, dict):
        return None
    given = {name: row.get(name) for name in Labels.model_fields}
    if isinstance(given["tags"], str):  # As mnemo's database holds them.
        given["tags"] = _parsed(given["tags"])
    try:
        line = New.parse(given | {"content": row.get("content")})
        text = line.content and row["text_raw"]
        place = {"namespace": row["namespace"] if is_private(str(row.get("namespace"))) else None}
        new = NewMemory.parse(
            {"text": text, "occurred_at": row.get("created_at")} | place | line.as_fields()
        )
    except Invalid:
        return None
    return labelling.Incoming(new, _id_of(row), archived=bool(row.get("archived_at")))


def _id_of(row: Any) -> UUID | None:
    with suppress(ValueError, AttributeError):
        return UUID(str(row.get("id")))
    return None

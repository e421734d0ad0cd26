"""mnemo's export."""

from typing import Any

from ingest.importing.formats import columns
from ingest.importing.formats.entries import (
    Entry,
    Reading,
    keyword,
    ref,
    share,
    succession,
    the_rest,
)
from memory.kinds import Kind
from memory.models import Status

# "conversation" is what mnemo stores when it is told nothing, so that kind is inferred.
_KINDS = {
    "fact": Kind.FACT,
    "preference": Kind.PREFERENCE,
    "skill": Kind.PROCEDURE,
    "task": Kind.TASK,
    "decision": Kind.DECISION,
}
_OWN_FIELDS = {"context_type", "importance", "access_count", "archived_at", "text_raw", "valid_to"}


class Wordings:
    """Chooses the text of each row of an export, oldest first.

    mnemo may shorten `content`, and keeps the original in `text_raw`. An update copies that to the
    new row even if it changes the content, and then it is the text that was corrected.
    """

    def __init__(self) -> None:
        self._inherited: dict[str, tuple[int, int, bool]] = {}

    def text_of(self, row: dict[str, Any]) -> Any:
        content, raw = row.get("content"), row.get("text_raw")
        hashes = hash(str(content)), hash(str(raw))
        if before := self._inherited.pop(str(row.get("id")), None):
            is_stale = hashes[1] == before[1] and (hashes[0] != before[0] or before[2])
        else:
            is_stale = bool(row.get("valid_from"))  # An update, of a row that is not here.
        if successor := ref(row.get("superseded_by")):
            self._inherited[successor] = (*hashes, is_stale)
        return content if is_stale or not raw else raw


def exported_lines(answer: object) -> str | None:
    """If this is the whole answer of mnemo's `export`."""
    if isinstance(answer, dict) and isinstance(answer.get("data"), str):
        return answer["data"] if keyword(answer.get("format")) == "jsonl" else None
    return None


def is_record(record: dict[str, Any]) -> bool:
    return "content" in record and bool(record.keys() & {*_OWN_FIELDS, "superseded_by"})


def memory(line: int, record: dict[str, Any], reading: Reading) -> list[Entry]:
    text = reading.recalled.setdefault("mnemo", Wordings()).text_of(record)
    record.pop("text_raw", None)
    if record["content"] == text:
        del record["content"]
    successor = ref(record.get("superseded_by"))
    fields = {
        "id": ref(record.get("id")),
        "text": text,
        "kind": _KINDS.get(keyword(record.get("context_type"))),
        "tags": columns.tags_in(record.pop("tags", None)),
        "source": ref(record.pop("source", None)),
        "status": _status(record),
        "strength": share(record.get("importance")),
        "recorded_at": record.pop("created_at", None),
        "updated_at": record.pop("updated_at", None),
        "retired_at": record.get("valid_to"),
        "metadata": the_rest(record),
    }
    links = [succession(line, fields["id"], successor)] if fields["id"] and successor else []
    return [Entry(line, fields), *links]


def _status(record: dict[str, Any]) -> Status:
    if record.get("superseded_by"):
        return Status.SUPERSEDED
    if record.get("valid_to"):
        return Status.FORGOTTEN
    return Status.ARCHIVED if record.get("archived_at") else Status.ACTIVE

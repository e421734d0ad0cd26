"""mnemo's export."""

from typing import Any

from ingest.importing.formats import columns
from ingest.importing.formats.entries import Entry, keyword, ref, share, succession, the_rest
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


def is_record(record: dict[str, Any]) -> bool:
    return "content" in record and bool(record.keys() & {*_OWN_FIELDS, "superseded_by"})


def memory(line: int, record: dict[str, Any]) -> list[Entry]:
    successor = ref(record.get("superseded_by"))
    fields = {
        "id": ref(record.get("id")),
        "text": record.pop("text_raw", None) or record.pop("content"),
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

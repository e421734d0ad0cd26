"""What mem0's `get_all` gives."""

from typing import Any

from ingest.importing.formats import columns
from ingest.importing.formats.entries import Entry, part, ref, the_rest


def is_record(record: dict[str, Any]) -> bool:
    return "memory" in record and bool(record.keys() & {"user_id", "agent_id", "run_id", "hash"})


def memory(line: int, record: dict[str, Any]) -> Entry:
    own = part(record, "metadata")
    if own:
        del record["metadata"]
    fields = {
        "text": record.pop("memory"),
        # "Prefers tabs" is about its user, and two users may both prefer them.
        "entity": ref(record.get("user_id") or record.get("agent_id")),
        "tags": columns.tags_in(record.pop("categories", None)),
        "session_key": ref(record.get("run_id")),
        "recorded_at": record.pop("created_at", None),
        "updated_at": record.pop("updated_at", None),
        "expires_at": record.pop("expiration_date", None),
    }
    return Entry(line, fields | {"metadata": the_rest(record) | own})

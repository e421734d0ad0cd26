"""What mem0's `get_all` gives, in its Python or its TypeScript client."""

from typing import Any

from pydantic.alias_generators import to_camel

from ingest.importing.formats import columns
from ingest.importing.formats.entries import Entry, Reading, part, ref, succession, the_rest
from memory.dialects.mem0 import owners
from memory.models import Status

_OWN_FIELDS = {"user_id", "agent_id", "run_id", "app_id", "hash", "replaced_by"}
_FROM_CAMEL = {
    to_camel(name): name
    for name in (*_OWN_FIELDS, "session_id", "created_at", "updated_at", "expiration_date")
}
_SHARED = "Without subjects=true, Mem0's users are entities, and not kept apart."


def is_record(record: dict[str, Any]) -> bool:
    return "memory" in record and any(_FROM_CAMEL.get(one, one) in _OWN_FIELDS for one in record)


def memory(line: int, record: dict[str, Any], reading: Reading) -> list[Entry]:
    record = {_FROM_CAMEL.get(name, name): value for name, value in record.items()}
    own, successor = part(record, "metadata"), ref(record.get("replaced_by"))
    if own:
        del record["metadata"]
    fields = {
        "id": ref(record.get("id")),
        "text": record.pop("memory"),
        # "Prefers tabs" is about its user, and two users may both prefer them.
        "entity": ref(record.get("user_id") or record.get("agent_id")),
        "tags": columns.tags_in(record.pop("categories", None)),
        "session_key": ref(record.get("run_id") or record.get("session_id")),
        "status": Status.SUPERSEDED if successor else Status.ACTIVE,
        "recorded_at": record.pop("created_at", None),
        "retired_at": record.get("updated_at") if successor else None,
        "updated_at": record.pop("updated_at", None),
        "expires_at": record.pop("expiration_date", None),
    }
    links = [succession(line, fields["id"], successor)] if fields["id"] and successor else []
    if reading.users_are_subjects:
        return [Entry(line, fields | _as_a_subjects(record, own)), *links]
    notes = (_SHARED,) if record.get("user_id") else ()
    return [Entry(line, fields | {"metadata": the_rest(record) | own}, notes=notes), *links]


def _as_a_subjects(record: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    """As if it had been added at `/mem0`, so that its metadata comes back there as it was."""
    named = {name: record.get(name) for name in owners.OWNERS}
    named["run_id"] = named["run_id"] or record.get("session_id")
    named = {name: str(one) if type(one) is int else one for name, one in named.items()}
    subject = named["user_id"] or owners.NO_USER
    return {"subject": subject, "entity": "", "metadata": own | owners.as_scope(named)}

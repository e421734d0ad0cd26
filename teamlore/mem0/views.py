"""Each of Mem0's calls but add."""

import ast
import json
from contextlib import suppress
from typing import Any, Literal
from uuid import UUID, uuid5

from accounts.base.errors import Invalid, NotFound
from accounts.base.inputs import Input, printable
from memory.changes import feedback
from memory.dialects.mem0 import owners, reading, writing
from memory.dialects.mem0.reading import Finding, Paging, Search
from memory.organising.subjects import OneSubject, erase_subject
from memory.reading import timeline
from memory.reading.listing import get_memory
from memory.text import fields
from teamlore.mem0 import records
from teamlore.mem0.records import Record
from teamlore.mem0.routing import Call

_SIGNALS = {"POSITIVE": "helpful", "NEGATIVE": "irrelevant", "VERY_NEGATIVE": "wrong"}


class Deletion(Input):
    delete_linked: bool = False
    """What a memory has superseded is never shown, so this asks for nothing more."""


class Feedback(writing.OneMemory):
    feedback: Literal["POSITIVE", "NEGATIVE", "VERY_NEGATIVE"] | None = None
    feedback_reason: fields.Text | Literal[""] = ""


def ping(call: Call) -> Record:
    """The Python client does not start without both ids. An email would go into its telemetry."""
    Input.parse(call.given)
    return {"status": "ok", "org_id": "teamlore", "project_id": "teamlore", "user_email": None}


def search(call: Call) -> Record:
    given = call.given
    shown = _fields(given.pop("fields", None))
    found = reading.search(call.principal, Search.parse(given))
    return {"results": [_only(shown, records.record(one) | {"score": one.score}) for one in found]}


def get_all(call: Call) -> Record:
    given = call.given
    shown = _fields(given.pop("fields", None))
    paging = Paging.parse({name: given.pop(name, None) for name in Paging.model_fields})
    count, found = reading.get_all(call.principal, Finding.parse(given), paging)
    results = [_only(shown, records.record(one)) for one in found]
    return records.page(call.request, paging, count, results)


def get(call: Call, id: UUID) -> Record:
    Input.parse(call.given)
    return records.record(reading.get(call.principal, id))


def unknown_id(call: Call) -> None:
    raise NotFound("There is no such memory. Its id is a UUID.", field="id")


def history(call: Call, id: UUID) -> list[Record]:
    Input.parse(call.given)
    owner = owners.owning(call.principal, id)
    return records.history(get_memory(owner, id), timeline.get_history(owner, id))


def update(call: Call, id: UUID) -> Record:
    memory = writing.update(call.principal, id, writing.Update.parse(call.given))
    return records.record(memory) | {"text": memory.text}


def delete(call: Call, id: UUID) -> Record:
    Deletion.parse(call.given)
    writing.delete(call.principal, [id])
    return {"message": "Memory deleted successfully!"}


def delete_all(call: Call) -> Record:
    given = call.given
    selectors = [*_object(given, "filters").items(), *given.items()]
    for name, value in selectors:
        if value is None or dict(selectors)[name] != value:
            raise Invalid("Give this one value.", field=printable(name))
    given = dict(selectors)
    if "metadata" in given:
        given["metadata"] = _object(given, "metadata")
    count = writing.clear(call.principal, writing.Clearing.parse(given))
    return {"message": "Memories deleted successfully!", "count": count}


def batch_update(call: Call) -> Record:
    count = writing.update_all(call.principal, writing.Updates.parse(call.given))
    return {"message": f"Successfully updated {count} memories"}


def batch_delete(call: Call) -> Record:
    ids = [one.memory_id for one in writing.Deletions.parse(call.given).memories]
    return {"message": f"Successfully deleted {writing.delete(call.principal, ids)} memories"}


def give_feedback(call: Call) -> Record:
    given = Feedback.parse(call.given)
    owner = owners.owning(call.principal, given.memory_id)
    if given.feedback:
        signal = feedback.Feedback.parse({"signal": _SIGNALS[given.feedback]})
        feedback.give_feedback(owner, given.memory_id, signal)
    else:
        feedback.note_neutral(owner, given.memory_id)
    return {"id": given.memory_id, "feedback": given.feedback, "message": "Feedback recorded."}


def entities(call: Call) -> Record:
    paging = Paging.parse({"page_size": reading.MAX_PAGE} | call.given)
    count, found = reading.entities(call.principal, paging)
    results = [{"id": uuid5(UUID(int=0), one.type + one.name), **dict(one)} for one in found]
    return records.page(call.request, paging, count, results)


def delete_entity(call: Call, type: str, name: str) -> Record:
    Input.parse(call.given)
    which = writing.Clearing.parse({f"{type}_id": name})
    if which.user_id:
        erase_subject(call.principal, OneSubject(subject=which.user_id))
    else:
        writing.clear(call.principal, which)
    return {"message": "Entity deleted successfully!"}


def _object(given: Record, name: str) -> Record:
    """Takes it out. In a URL, the Python client writes an object as Python does."""
    if name not in given:
        return {}
    value = text = given.pop(name)
    for read in (json.loads, ast.literal_eval) if isinstance(text, str) else ():
        with suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            value = json.loads(json.dumps(read(text[: fields.MAX_METADATA_BYTES])))
            break
    if not (value and isinstance(value, dict)):
        raise Invalid("Give an object with at least one key, or leave it out.", field=name)
    return value


def _fields(wanted: Any) -> list[str]:
    if wanted and not (isinstance(wanted, list) and all(one in records.FIELDS for one in wanted)):
        raise Invalid(f"List some of {', '.join(records.FIELDS)}.", field="fields")
    return wanted or []


def _only(shown: list[str], record: Record) -> Record:
    return {name: record.get(name) for name in shown} or record

"""Add messages, and ask what became of them."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Annotated, Any, Literal
from uuid import UUID, uuid4

from pydantic import BeforeValidator, Field

from accounts.base.errors import Invalid, NotFound
from accounts.base.inputs import EndInstant, Input
from accounts.principal import Principal
from ingest.documents.inputs import MAX_MESSAGES, Message, NewIngest
from ingest.jobs import reports
from ingest.models import JobStatus
from ingest.workers.at_once import ingest_at_once
from memory.dialects.mem0 import owners, reading, writing
from memory.dialects.mem0.filters import Time
from memory.dialects.mem0.owners import Owner, OwnMetadata
from memory.kinds import Kind
from memory.text import fields
from memory.writing import NewBatch
from teamlore.mem0 import records
from teamlore.mem0.records import Record
from teamlore.mem0.routing import Call

_STATUSES = {
    JobStatus.COMPLETED: "SUCCEEDED",
    JobStatus.RUNNING: "RUNNING",
    JobStatus.FAILED: "FAILED",
    JobStatus.CANCELLED: "FAILED",
}


def _as_list(messages: Any) -> Any:
    """The TypeScript client passes on whatever it was given."""
    listed = messages if isinstance(messages, list) else [messages]
    return [{"role": "user", "content": one} if isinstance(one, str) else one for one in listed]


class Said(Message):
    content: Any = None


class Add(Owner):
    messages: Annotated[
        list[Said], Field(min_length=1, max_length=MAX_MESSAGES), BeforeValidator(_as_list)
    ]
    filters: Owner = Owner()
    metadata: OwnMetadata = {}
    categories: fields.Tags = []
    infer: fields.Switch = True
    timestamp: Time | None = None
    expiration_date: EndInstant | None = None


def add(call: Call) -> Record:
    new = Add.parse(call.given)
    owner = _owner(call.principal, new)
    principal = owners.acting_for(call.principal, owner.user_id)
    turns = list(_turns(new.messages))
    if not turns:
        raise Invalid("Send a user's or an assistant's message with text.", field="messages")
    shared = {
        "namespace": owners.namespace_of(principal),
        "session": owner.run_id,
        "tags": new.categories,
        "metadata": new.metadata | owner.scope,
        "occurred_at": new.timestamp,
        "expires_at": new.expiration_date,
    }
    if not new.infer:
        return _store(principal, [text for _, text in turns], shared)
    # With no user in it, it is the agent that speaks of itself.
    is_agents = not owner.user_id and all(role == "assistant" for role, _ in turns)
    messages = [{"role": "user" if is_agents else role, "content": text} for role, text in turns]
    job = ingest_at_once(principal, NewIngest.parse(shared | {"messages": messages}))
    message = " ".join(job.notes) or f"The job is {job.status}."
    return {"event_id": job.id, "message": message, **_outcome(job)}


def event(call: Call, id: UUID) -> Record:
    Input.parse(call.given)
    with suppress(NotFound):
        job = reports.get_job(reports.about_own_job(call.principal, id).alone(), id)
        if job.subject:
            times = {"created_at": job.created_at, "completed_at": job.finished_at}
            return {"id": id, "event_type": "ADD", "error": job.error, **times, **_outcome(job)}
    if not (made := reading.made_by(call.principal, id)):
        raise NotFound("This key has made no such event.", field="id")
    results = [records.added(one.id, one.text) for one in made]
    times = dict.fromkeys(("created_at", "completed_at"), made[0].recorded_at)
    return {"id": id, "event_type": "ADD", **times, "status": "SUCCEEDED", "results": results}


def _owner(principal: Principal, new: Add) -> Owner:
    for name, value in new.filters.named.items():
        if new.named.get(name, value) != value:
            raise Invalid(f"This differs from the {name} beside it.", field=f"filters.{name}")
    if not (new.named or new.filters.named or principal.subject):
        raise Invalid(owners.NAME_AN_OWNER, field="user_id")
    return new.filters.model_copy(update=new.named)


def _turns(messages: list[Said]) -> Iterator[tuple[Literal["user", "assistant"], str]]:
    for number, message in enumerate(messages):
        if message.role == "user" or message.role == "assistant":
            blocks = message.content if isinstance(message.content, list) else [message.content]
            text = "\n".join(_text(one, f"messages[{number}].content") for one in blocks if one)
            if text.strip():
                yield message.role, text


def _text(block: Any, field: str) -> str:
    text = block.get("text") if isinstance(block, dict) else block
    if isinstance(block, dict) and block.get("type") in ("tool_use", "tool_result", "thinking"):
        return ""
    if not isinstance(text, str):
        raise Invalid("Send text. Teamlore does not support images or documents.", field=field)
    return text


def _store(principal: Principal, texts: list[str], shared: Record) -> Record:
    """As episodes, which are never merged. In a session, those around a turn help to find it."""
    if len(texts) > fields.MAX_BATCH:
        raise Invalid(f"Send at most {fields.MAX_BATCH} without infer.", field="messages")
    session = shared["session"] or (str(uuid4()) if len(texts) > 1 else None)
    shared |= {"kind": Kind.EPISODE, "session": session}
    batch = NewBatch.parse({"memories": [shared | {"text": text} for text in texts]})
    change_id, made = writing.store(principal, batch)
    return {
        "event_id": change_id,
        "message": "The messages were stored as they are.",
        "status": "SUCCEEDED",
        "results": [records.added(one.id, one.text) for one in made],
    }


def _outcome(job: reports.JobReport) -> Record:
    return {
        "status": _STATUSES.get(job.status, "PENDING"),
        "results": [records.added(one.id, one.text) for one in job.memories],
    }

"""Memories as Pensyve's three types of record."""

from collections.abc import Sequence
from typing import Annotated, Literal
from uuid import NAMESPACE_URL, UUID, uuid5

from pydantic import AfterValidator

from accounts.principal import Principal
from memory.dialects.entities import SOURCE_ENTITY
from memory.dialects.particulars import Particulars, with_particulars
from memory.dialects.selection import Label
from memory.kinds import Kind
from memory.reading import wording
from memory.reading.records import Memory
from memory.text import fields
from teamlore.mcp.tools import Json

MemoryType = Literal["episodic", "semantic", "procedural"]

TYPE = Label("memory_type", "semantic", {Kind.EPISODE: "episodic", Kind.PROCEDURE: "procedural"})
CONTENT_TYPE = Label("content_type", "text")
CONTENT_TYPES = {"text": "Text", "code": "Code", "tool_output": "ToolOutput"}


def at_most(limit: int) -> AfterValidator:
    def check(text: str) -> str:
        if len(text.encode()) > limit:
            raise ValueError(f"Too long; keep it to {limit} bytes")
        return text

    return AfterValidator(check)


Entity = Annotated[fields.Name, at_most(256)]
Content = Annotated[fields.Text, at_most(32_768)]


def of_types(types: Sequence[MemoryType]) -> Json:
    """As the fields of a selection."""
    if set(types) == {"episodic"}:
        return {"kinds": [Kind.EPISODE]}
    return {"labels": [TYPE.among(types)] if types else []}


def id_of(principal: Principal, what: str, name: str) -> UUID:
    """Here these things have only names, so their ids are made from those."""
    return uuid5(NAMESPACE_URL, f"teamlore:{principal.team_id}:{what}:{name.lower()}")


def records(principal: Principal, memories: Sequence[Memory]) -> list[Json]:
    return [_record(principal, *pair) for pair in with_particulars(principal, memories)]


def _record(principal: Principal, memory: Memory, particulars: Particulars) -> Json:
    entity = memory.entity or memory.namespace
    memory_type = "episodic" if memory.kind == Kind.EPISODE else TYPE.of(memory)
    record = {
        "_type": memory_type,
        "id": memory.id,
        "namespace_id": id_of(principal, "namespace", memory.namespace),
        "namespace": memory.namespace,
        "entity": entity,
        "content": wording.headed(memory),
        "content_type": CONTENT_TYPES.get(CONTENT_TYPE.of(memory), "Text"),
        "confidence": memory.confidence,
        "stability": 1.0,
        # Ours starts at a half and theirs at 1, and clients take under 0.3 for stale.
        "retrievability": round(min(2 * memory.strength, 1), 3),
        "access_count": particulars.uses,
        "last_accessed": particulars.used_at,
    }
    if memory_type == "episodic":
        return record | _episodic(principal, memory, entity)
    episodes = [_episode_id(principal, key) for key in particulars.promoted_from_sessions]
    record |= {"source_episodes": episodes}
    if memory_type == "procedural":
        return record | _procedural(memory, particulars)
    predicate, _, rest = memory.text.partition(" ")
    return record | {
        "subject": id_of(principal, "entity", entity),
        "predicate": predicate if rest else "knows",
        "object": rest or memory.text,
        "object_entity": None,
        "valid_at": memory.occurred_at,
        "invalid_at": memory.expires_at,
    }


def _episodic(principal: Principal, memory: Memory, entity: str) -> Json:
    source = Label(SOURCE_ENTITY, memory.client).of(memory)
    return {
        "episode_id": _episode_id(principal, memory.session or str(memory.id)),
        "source_entity": id_of(principal, "entity", source),
        "source_entity_name": source,
        "about_entity": id_of(principal, "entity", entity),
        "about_entity_name": entity,
        "summary": None,
        "context_intent": None,
        "timestamp": memory.occurred_at,
        "salience": 0.5,
        "storage_strength": 0.0,
        "event_time": None,
        "superseded_by": memory.superseded_by,
    }


def _procedural(memory: Memory, particulars: Particulars) -> Json:
    return {
        "trigger": memory.heading or memory.entity,
        "action": memory.text,
        "outcome": "Success",
        "context": {},
        "reliability": memory.confidence,
        "trial_count": particulars.helpful + particulars.irrelevant,
        "success_count": particulars.helpful,
        "created_at": memory.occurred_at,
        "last_used": particulars.used_at,
    }


def _episode_id(principal: Principal, session: str) -> UUID:
    try:
        return UUID(session)
    except ValueError:
        return id_of(principal, "episode", session)

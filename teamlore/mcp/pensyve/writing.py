"""Facts, episodes, forgetting and consolidation."""

from typing import Annotated, Literal
from uuid import UUID

from pydantic import Field

from accounts.base.inputs import Input
from accounts.principal import Principal
from ingest.dialects import on_demand
from memory.dialects import entities, sessions
from memory.dialects.labelling import remember_labelled
from memory.kinds import Kind
from memory.text import fields
from memory.writing import NewMemory, remember
from teamlore.mcp.arguments import NoArguments
from teamlore.mcp.dialect import notices
from teamlore.mcp.pensyve.reading import NOT_FOUND
from teamlore.mcp.pensyve.records import (
    CONTENT_TYPE,
    CONTENT_TYPES,
    TYPE,
    Content,
    Entity,
    id_of,
    records,
)
from teamlore.mcp.tools import Json


class Fact(Input):
    entity: Entity
    fact: Content
    confidence: fields.Share = 1.0


class EpisodeStart(Input):
    participants: Annotated[list[Entity], Field(max_length=50)]


class Observation(Input):
    episode_id: UUID
    content: Content
    source_entity: Entity
    about_entity: Entity
    content_type: fields.Name = Field("text", description="text, code or tool_output.")


class EpisodeEnd(Input):
    episode_id: UUID
    outcome: Literal["success", "failure", "partial"] = "success"


class Forget(Input):
    entity: Entity
    hard_delete: fields.Switch = Field(False, description="Ignored: forgetting can be undone.")


def remember_fact(principal: Principal, fact: Fact) -> Json:
    new = NewMemory(
        text=fact.fact,
        entity=fact.entity,
        confidence=fact.confidence,
        metadata={TYPE.key: "semantic"},
    )
    written = remember_labelled(principal, new)
    [record] = records(principal, [written])
    del record["_type"]
    return record | notices(written)


def start_episode(principal: Principal, start: EpisodeStart) -> Json:
    session = sessions.begin(principal, None, start.participants)
    return {
        "episode_id": session.key,
        "participants": session.participants,
        "started_at": session.started_at,
    }


def observe(principal: Principal, seen: Observation) -> Json:
    session = sessions.to_write_in(principal, str(seen.episode_id))
    content_type = seen.content_type if seen.content_type in CONTENT_TYPES else "text"
    new = NewMemory(
        text=seen.content,
        kind=Kind.EPISODE,
        entity=seen.about_entity,
        namespace=session.namespace,
        session=session.key,
        metadata={entities.SOURCE_ENTITY: seen.source_entity, CONTENT_TYPE.key: content_type},
    )
    written = remember(principal, new)
    return {
        "id": written.id,
        "episode_id": session.key,
        "content_type": content_type,
        "timestamp": written.occurred_at,
    } | notices(written)


def end_episode(principal: Principal, end: EpisodeEnd) -> Json:
    session = sessions.end(principal, str(end.episode_id), end.outcome)
    return {
        "episode_id": session.key,
        "memories_created": session.length,
        "outcome": end.outcome,
        "ended_at": session.ended_at,
    }


def forget(principal: Principal, request: Forget) -> Json:
    was_known = entities.is_known(principal, request.entity)
    removal = entities.forget_entity(principal, request.entity)
    if not was_known:
        return {"entity": request.entity, "forgotten_count": 0, "message": NOT_FOUND}
    return {
        "entity": request.entity,
        "entity_id": id_of(principal, "entity", request.entity),
        "forgotten_count": removal.count,
        "left_count": removal.left,
        "change": removal.change,
        "message": removal.in_words,
    }


def consolidate(principal: Principal, _: NoArguments) -> Json:
    done = on_demand.age_and_consolidate(principal)
    return {
        "promoted": int(done["promoted"]),
        "decayed": done["strengths_changed"],
        "archived": done["archived"],
        **({"message": on_demand.DEFERRED} if done["deferred"] else {}),
    }

"""Recall, inspect and status."""

from typing import Annotated

from django.conf import settings
from pydantic import Field

from accounts.base.inputs import Input
from accounts.principal import Principal
from memory.access import namespaces
from memory.dialects import browsing, entities
from memory.dialects.selection import Search, Selection
from memory.recall import recall
from memory.text import fields
from teamlore.mcp.arguments import ClampedLimit, NoArguments
from teamlore.mcp.pensyve.records import TYPE, Entity, MemoryType, at_most, id_of, of_types, records
from teamlore.mcp.tools import Json

NOT_FOUND = "Entity not found"


class Recall(Input):
    query: Annotated[fields.Text, at_most(4096)]
    entity: Entity | None = Field(None, description="Favours its memories, and hides no others.")
    types: list[MemoryType] = []
    limit: ClampedLimit = 5
    min_confidence: fields.Share | None = None


class Inspect(Input):
    entity: Entity
    memory_type: MemoryType | None = None
    limit: ClampedLimit = 20


class Status(Input):
    entity: Entity | None = None


def recall_memories(principal: Principal, request: Recall) -> list[Json]:
    search = request.model_dump(include={"query", "limit", "min_confidence"})
    hits = recall(
        principal, Search.parse(search | of_types(request.types)), favouring=request.entity
    ).results
    return [
        record | {"_score": hit.score}
        for hit, record in zip(hits, records(principal, hits), strict=True)
    ]


def inspect(principal: Principal, request: Inspect) -> Json:
    wanted: list[MemoryType] = (
        [request.memory_type] if request.memory_type else ["episodic", "semantic", "procedural"]
    )
    memories = [
        memory
        for one in wanted
        for memory in browsing.browse(
            principal, Selection(filed_under=request.entity, **of_types([one])), request.limit
        )
    ][: request.limit]
    if not memories and not entities.is_known(principal, request.entity):
        return {"entity": request.entity, "message": NOT_FOUND, "memories": []}
    return {
        "entity": request.entity,
        "entity_id": id_of(principal, "entity", request.entity),
        "memory_count": len(memories),
        "memories": records(principal, memories),
    }


def status(principal: Principal, request: Status) -> Json:
    selection = Selection(entity=request.entity)
    totals = browsing.totals(principal, selection)
    procedural = browsing.count_by(principal, selection, TYPE).get("procedural", 0)
    namespace = namespaces.destination(principal, None)
    return {
        "mode": "remote",
        "namespace": namespace,
        "namespace_id": id_of(principal, "namespace", namespace),
        "stats": {
            "total_memories": totals.memories,
            "semantic": totals.memories - totals.episodes - procedural,
            "episodic": totals.episodes,
            "procedural": procedural,
            "entities": totals.entities,
            "vector_index_size": totals.memories,
        },
        "health": "ok",
    }


def account(principal: Principal, _: NoArguments) -> Json:
    return {
        "mode": "remote",
        "message": "Your team's plan, usage and keys are in the Teamlore dashboard.",
        "dashboard_url": settings.PUBLIC_URL,
    }

"""Our concepts as mnemo's entities."""

from contextlib import suppress
from typing import Annotated, Literal
from uuid import UUID, uuid5

from accounts.base.errors import NotFound
from accounts.base.inputs import Input
from accounts.principal import Principal
from memory.dialects import entities
from memory.graph import walking
from memory.text import fields
from teamlore.mcp.arguments import ClampedLimit, clamped
from teamlore.mcp.mnemo.records import OneMemory, either, records, time
from teamlore.mcp.tools import Json

EntityType = Literal["person", "project", "tool", "concept", "org", "location", "event"]

_ENTITY_TYPE = "concept"
_RELATION_TYPES = {"requires": "depends_on", "uses": "uses", "part_of": "part_of"}


class EntitySearch(Input):
    name: fields.Name | None = None
    query: fields.Name | None = None
    context_type: EntityType | None = None
    limit: ClampedLimit = 5


class EntityGraph(Input):
    entity_id: UUID | None = None
    name: fields.Name | None = None
    depth: Annotated[int, fields.Number, clamped(1, 2)] = 2
    limit: ClampedLimit = 5


class History(OneMemory):
    entity_id: UUID | None = None


def search(principal: Principal, request: EntitySearch) -> Json:
    name = either("name", request.name, "query", request.query)
    subject = entities.find_subject(principal, name)
    if subject is None or request.context_type not in (None, _ENTITY_TYPE):
        return {"count": 0, "results": [], "matched_name": name}
    found = records(principal, entities.memories_about(principal, subject, request.limit))
    results = [one | {"matched_entity": subject.name} for one in found]
    return {"count": len(results), "results": results, "matched_name": subject.name}


def neighbourhood(principal: Principal, request: EntityGraph) -> Json:
    anchor = request.entity_id or either("name", request.name, "entity_id", None)
    graph = _around(principal, anchor, request)
    return {
        "anchor": anchor.hex if isinstance(anchor, UUID) else anchor,
        "depth": request.depth,
        "nodes": [
            {"id": node.id.hex, "name": node.label, "entity_type": _ENTITY_TYPE}
            for node in graph.concepts
        ],
        "edges": [_edge(link) for link in graph.links],
    }


def history(principal: Principal, request: History) -> Json:
    wanted = either("entity_id", request.entity_id, "memory_id", request.memory_id or request.id)
    timeline = records(principal, entities.versions_about(principal, wanted))
    return {"entity_id": wanted.hex, "count": len(timeline), "timeline": timeline}


def _around(principal: Principal, anchor: UUID | str, request: EntityGraph) -> walking.Subgraph:
    subject = None if isinstance(anchor, UUID) else entities.find_subject(principal, anchor)
    if start := subject.concept if subject else request.entity_id:
        with suppress(NotFound):
            reach = walking.NeighbourRequest(depth=request.depth, limit=request.limit)
            return walking.get_neighbours(principal, start, reach)
    return walking.Subgraph(concepts=[], links=[])


def _edge(link: walking.Link) -> Json:
    return {
        "id": uuid5(link.source, f"{link.type} {link.target}").hex,
        "source_id": link.source.hex,
        "target_id": link.target.hex,
        "relation_type": _RELATION_TYPES.get(link.type, "related_to"),
        "memory_id": link.memory and link.memory.hex,
        "valid_from": time(link.at),
        "valid_to": None,
    }

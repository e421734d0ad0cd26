"""The actions on one concept."""

from collections.abc import Iterator
from itertools import groupby
from typing import Annotated, Literal
from uuid import UUID

from pydantic import Field, StringConstraints

from accounts.base.errors import Invalid, NotFound
from accounts.base.inputs import Input
from accounts.principal import Principal
from ingest.extraction.results import RELATION_TYPES
from memory.dialects import profiles
from memory.graph import concepts, linking, walking
from memory.text import fields
from teamlore.mcp.kappa.records import count, documents, grounding, inline, page, percent, quotes
from teamlore.mcp.native.descriptions import redacted
from teamlore.mcp.tools import Json

# Link types are not measured here, so this is the epistemic status of them all.
_STATUS = "INSUFFICIENT_DATA"
_DEFAULT_THRESHOLD = 0.5


class OneConcept(Input):
    concept_id: UUID


class Details(OneConcept):
    include_grounding: fields.Switch = True
    include_diversity: fields.Switch = False
    diversity_max_hops: Annotated[int, *count(2, 3)] = 2
    truncate_evidence: fields.Switch = True


class StatusFilters(Input):
    include_epistemic_status: fields.Tags = Field([], description=f"Every link is {_STATUS}.")
    exclude_epistemic_status: fields.Tags = []

    @property
    def admit_links(self) -> bool:
        included = _STATUS in (self.include_epistemic_status or [_STATUS])
        return included and _STATUS not in self.exclude_epistemic_status


class Related(OneConcept, StatusFilters):
    max_depth: Annotated[int, *count(2, 5)] = 2
    relationship_types: fields.Tags = Field(
        [], description=", ".join([*RELATION_TYPES, linking.RELATED, walking.APPEARS_WITH]).upper()
    )


class Connect(StatusFilters):
    connection_mode: Literal["semantic", "exact"] = "semantic"
    from_query: fields.Name | None = None
    to_query: fields.Name | None = None
    threshold: fields.Share = _DEFAULT_THRESHOLD
    from_id: UUID | None = None
    to_id: UUID | None = None
    max_hops: Annotated[int, *count(5, 10)] = 5


class NewEvidence(OneConcept):
    evidence_text: Annotated[fields.Text, StringConstraints(min_length=10)]


class Lifetime(OneConcept):
    lifetime_limit: Annotated[int, *count(200, 1000)] = 200
    lifetime_offset: Annotated[int, *count(0, 100_000)] = 0


def details(principal: Principal, request: Details) -> str:
    hops = request.diversity_max_hops if request.include_diversity else 0
    profile = profiles.get_profile(principal, request.concept_id, hops)
    return page(
        [
            f"# Concept: {inline(profile.label)}",
            *(inline(one.quote) for one in profile.evidence[:1]),
            f"ID: {profile.id}",
            f"Search Terms: {', '.join(map(inline, [profile.label, *profile.aliases]))}",
            documents(profile),
            *([grounding(profile)] if request.include_grounding else []),
            *([f"Diversity: {percent(profile.diversity)}"] if request.include_diversity else []),
            f"\n## Evidence ({profile.quotes} instances)",
            *quotes(principal, profile.evidence, 200 if request.truncate_evidence else 2000),
            f"\n## Relationships ({len(profile.outgoing)})",
            *(
                f"{link.type.upper()} -> {inline(link.label)} ({percent(link.confidence)})"
                for link in profile.outgoing
            ),
        ]
    )


def related(principal: Principal, request: Related) -> str:
    types = [one.lower() for one in request.relationship_types] or None
    reach = walking.NeighbourRequest(depth=request.max_depth, limit=fields.MAX_RESULTS)
    graph = walking.get_neighbours(
        principal, request.concept_id, reach, types if request.admit_links else []
    )
    start, *others = graph.concepts
    paths: dict[UUID, list[str]] = {start.id: []}
    for link in graph.links:  # They are in the order of the walk.
        for near in {link.source, link.target} & paths.keys():
            paths.setdefault(link.other_end(near), [*paths[near], link.type.upper()])
    lines = [
        "# Related Concepts",
        f"From: {inline(start.label)} ({start.id})",
        f"Max Depth: {request.max_depth}",
        f"Found: {len(others)} concepts",
    ]
    for distance, nodes in groupby(others, key=lambda node: node.distance):
        lines.append(f"\n## Distance {distance}")
        for node in nodes:
            lines += [f"{inline(node.label)} ({node.id})", f"Path: {' -> '.join(paths[node.id])}"]
    return page(lines)


def connect(principal: Principal, request: Connect) -> str | Json:
    if request.connection_mode == "exact":
        return _connect_ids(principal, request)
    start, goal = (_match(principal, request, name) for name in ("from_query", "to_query"))
    path = _path(principal, start.id, goal.id, request)
    return page(
        [
            f"# Connection: {inline(start.label)} -> {inline(goal.label)}",
            f"From Match: {inline(start.label)} ({percent(start.similarity or 0)})",
            f"To Match: {inline(goal.label)} ({percent(goal.similarity or 0)})",
            f"Max Hops: {request.max_hops}\n",
            *(_steps(principal, path) if path.concepts else ["No path links these concepts."]),
        ]
    )


def add_evidence(principal: Principal, new: NewEvidence) -> str:
    written = profiles.add_evidence(principal, new.concept_id, new.evidence_text)
    return page(
        [
            f"Evidence added to concept {new.concept_id}.",
            f"Instance: {written.id}",
            f"Source: {written.id}",
            f"Text: {inline(written.text)}",
            *redacted(written.redactions),
        ]
    )


def lifetime(principal: Principal, request: Lifetime) -> str:
    life = profiles.get_lifetime(
        principal, request.concept_id, request.lifetime_limit, request.lifetime_offset
    )
    lines = [
        f"# Lifetime: {inline(life.label)}",
        f"ID: {life.id}",
        f"Instances: {life.quotes} in all, {len(life.evidence)} shown",
    ]
    for (epoch, from_job), group in groupby(life.evidence, lambda e: (e.epoch, bool(e.job))):
        evidence, kind = list(group), "ingestion" if from_job else "edit"
        when, actor = evidence[0].at.isoformat(timespec="seconds"), inline(evidence[0].client)
        lines.append(f"\n## Epoch {epoch} ({kind}, {when}, {actor})")
        lines += [f'- "{inline(one.quote, 400)}"' for one in evidence]
    return page(lines)


def _connect_ids(principal: Principal, request: Connect) -> Json:
    if request.from_id is None or request.to_id is None:
        missing = "to_id" if request.from_id else "from_id"
        raise Invalid("This field is required in exact mode.", field=missing)
    path = _path(principal, request.from_id, request.to_id, request)
    found = {
        "nodes": [{"id": node.id, "label": node.label} for node in path.concepts],
        "relationships": [link.type.upper() for link in path.links],
        "hops": len(path.links),
    }
    paths = [found] if path.concepts else []
    asked = request.model_dump(include={"from_id", "to_id", "max_hops"})
    return asked | {"count": len(paths), "paths": paths}


def _match(principal: Principal, request: Connect, field: str) -> concepts.ConceptSummary:
    if (query := getattr(request, field)) is None:
        raise Invalid("This field is required in semantic mode.", field=field)
    near = concepts.list_concepts(principal, concepts.ConceptListing(query=query, limit=3)).results
    if not near or (near[0].similarity or 0) < (request.threshold or _DEFAULT_THRESHOLD):
        raise NotFound("No concept matches; try other words or a lower threshold.", field=field)
    return near[0]


def _path(principal: Principal, start: UUID, goal: UUID, request: Connect) -> walking.Subgraph:
    types = None if request.admit_links else ()
    return walking.get_path(principal, start, goal, request.max_hops, types)


def _steps(principal: Principal, path: walking.Subgraph) -> Iterator[str]:
    yield f"## Path 1 ({len(path.links)} hops)"
    yield inline(path.concepts[0].label)
    for link, node in zip(path.links, path.concepts[1:], strict=True):
        yield from [f"↓ {link.type.upper()}", inline(node.label)]
    for node in path.concepts:
        yield from [f"\n### {inline(node.label)}", f"ID: {node.id}"]
        yield from quotes(principal, concepts.get_concept(principal, node.id).evidence[:2], 120)

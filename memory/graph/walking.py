"""Follow links between concepts: neighbours, and the path from one to another."""

from collections.abc import Collection, Iterable, Iterator
from datetime import datetime
from typing import Annotated
from uuid import UUID

from django.db.models import Q, QuerySet
from pydantic import BaseModel, Field

from accounts.base.errors import NotFound
from accounts.base.inputs import Input
from accounts.principal import Principal
from accounts.tenancy import enter_team
from memory.access.visibility import readable_mentions
from memory.graph.concepts import ConceptName, names_of
from memory.models import Edge, Mention
from memory.text import fields

APPEARS_WITH = "appears_with"
APPEARS_WITH_CONFIDENCE = 0.3
MAX_HOPS = 6
MENTIONS_PER_STEP = 1000

Types = Collection[str] | None
"""The types of link to follow. None is all."""


class NeighbourRequest(Input):
    depth: Annotated[int, Field(ge=1, le=5), fields.Number] = 1
    limit: fields.Limit = 30


class Link(BaseModel):
    """Reads "source type target"."""

    source: UUID
    target: UUID
    type: str
    confidence: float
    quote: str = Field(description="The evidence; empty for a link by meaning.")
    memory: UUID | None = Field(description="The memory that it comes from, if not a document.")
    at: datetime

    def other_end(self, concept_id: UUID) -> UUID:
        return self.target if concept_id == self.source else self.source


class Node(ConceptName):
    distance: int


class Subgraph(BaseModel):
    concepts: list[Node]
    links: list[Link]


def get_neighbours(
    principal: Principal, concept_id: UUID, request: NeighbourRequest, types: Types = None
) -> Subgraph:
    with enter_team(principal.team_id):
        mentions = readable_mentions(principal)
        return neighbours(mentions, concept_id, request.depth, request.limit, types)


def get_path(
    principal: Principal, start: UUID, goal: UUID, hops: int = MAX_HOPS, types: Types = None
) -> Subgraph:
    with enter_team(principal.team_id):
        return path(readable_mentions(principal), start, goal, hops, types)


def neighbours(
    mentions: QuerySet[Mention], start: UUID, depth: int, limit: int, types: Types = None
) -> Subgraph:
    _require(mentions, start)
    distances, links = {start: 0}, {}
    for distance, near, link in _walk(mentions, start, depth, types):
        far = link.other_end(near)
        if near in distances and (far in distances or len(distances) <= limit):
            distances.setdefault(far, distance)
            links[link.source, link.target, link.type] = link
    return _subgraph(mentions, distances, links.values())


def path(
    mentions: QuerySet[Mention], start: UUID, goal: UUID, hops: int = MAX_HOPS, types: Types = None
) -> Subgraph:
    """A shortest path, in order. It is empty when there is none within `hops`."""
    _require(mentions, start)
    _require(mentions, goal)
    arrived_by: dict[UUID, Link] = {}
    for _, near, link in _walk(mentions, start, hops if start != goal else 0, types):
        arrived_by.setdefault(link.other_end(near), link)
        if goal in arrived_by:
            break
    if start != goal and goal not in arrived_by:
        return Subgraph(concepts=[], links=[])
    stops, links = [goal], []
    while stops[-1] != start:
        links.append(arrived_by[stops[-1]])
        stops.append(links[-1].other_end(stops[-1]))
    distances = {stop: distance for distance, stop in enumerate(reversed(stops))}
    return _subgraph(mentions, distances, reversed(links))


def _walk(
    mentions: QuerySet[Mention], start: UUID, depth: int, types: Types
) -> Iterator[tuple[int, UUID, Link]]:
    """Breadth first and in both directions, the surest links first."""
    seen, frontier = {start}, {start}
    for distance in range(1, depth + 1):
        reached = set()
        for link in links_of(mentions, frontier):
            if types is not None and link.type not in types:
                continue
            near = link.source if link.source in frontier else link.target
            reached.add(link.other_end(near))
            yield distance, near, link
        frontier = reached - seen
        seen |= frontier
        if not frontier:
            return


def links_of(mentions: QuerySet[Mention], concept_ids: Iterable[UUID]) -> list[Link]:
    """One link for each pair and type. Sharing a sentence counts where nothing more is known."""
    latest = mentions.filter(concept_id__in=list(concept_ids), is_alias=False).order_by("-id")
    own = list(latest[:MENTIONS_PER_STEP])
    links: dict[tuple[UUID, UUID, str], Link] = {}
    for link in sorted(_stated(mentions, own), key=lambda link: -link.confidence):
        links.setdefault((link.source, link.target, link.type), link)
    linked = {frozenset(key[:2]) for key in links}
    for link in _sharing_a_sentence(mentions, own):
        if (pair := frozenset([link.source, link.target])) not in linked and len(pair) == 2:
            linked.add(pair)
            links[link.source, link.target, link.type] = link
    return list(links.values())


def _stated(mentions: QuerySet[Mention], own: list[Mention]) -> Iterator[Link]:
    edges = list(Edge.objects.filter(Q(source__in=own) | Q(target__in=own)).order_by("id"))
    ends = {end for edge in edges for end in (edge.source_id, edge.target_id)}
    rows = mentions.filter(id__in=ends).values_list(
        "id", "concept_id", "engram__uuid", "created_at", named=True
    )
    readable = {row.id: row for row in rows}
    for edge in edges:
        if (source := readable.get(edge.source_id)) and (target := readable.get(edge.target_id)):
            yield Link(
                source=source.concept_id,
                target=target.concept_id,
                memory=source.engram__uuid,
                at=source.created_at,
                type=edge.type,
                confidence=edge.confidence,
                quote=edge.quote,
            )


def _sharing_a_sentence(mentions: QuerySet[Mention], own: list[Mention]) -> Iterator[Link]:
    concept_in = {quote: mention.concept_id for mention in own for quote in mention.quotes}
    same_source = Q(document_id__in={mention.document_id for mention in own} - {None}) | Q(
        engram_id__in={mention.engram_id for mention in own} - {None}
    )
    others = mentions.filter(same_source, quotes__overlap=list(concept_in)).order_by("-salience")
    rows = others.values_list("quotes", "concept_id", "engram__uuid", "created_at")
    for quotes, concept_id, memory, at in rows[:MENTIONS_PER_STEP]:
        for quote in concept_in.keys() & quotes:
            yield Link(
                source=concept_in[quote],
                target=concept_id,
                memory=memory,
                at=at,
                type=APPEARS_WITH,
                confidence=APPEARS_WITH_CONFIDENCE,
                quote=quote,
            )


def _require(mentions: QuerySet[Mention], concept_id: UUID) -> None:
    if not mentions.filter(concept_id=concept_id).exists():
        raise NotFound(f"There is no concept {concept_id}.", field="id")


def _subgraph(
    mentions: QuerySet[Mention], distances: dict[UUID, int], links: Iterable[Link]
) -> Subgraph:
    label_of = names_of(mentions, distances)
    nodes = [Node(id=one, label=label_of[one], distance=far) for one, far in distances.items()]
    return Subgraph(concepts=nodes, links=list(links))

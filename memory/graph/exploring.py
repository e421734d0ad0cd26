"""The graph in one call, for an agent that knows labels rather than ids."""

from uuid import UUID

from django.db.models import QuerySet
from pydantic import BaseModel, Field

from accounts.base.errors import Invalid, NotFound
from accounts.principal import Principal
from accounts.tenancy import enter_team
from memory.access.namespaces import NamespaceNames
from memory.access.visibility import readable_mentions
from memory.graph import concepts, walking
from memory.models import Mention
from memory.text import fields
from memory.text.subjects import OptionalSubject

SAME_ENOUGH = 0.6


class ExploreRequest(walking.NeighbourRequest):
    query: fields.Name | None = Field(None, description="Search for concepts.")
    concept: fields.Name | None = Field(None, description="An id or label: its evidence and links.")
    to: fields.Name | None = Field(None, description="Another concept: the path to it.")
    ontology: fields.Name | None = None
    namespaces: NamespaceNames | None = None
    subject: OptionalSubject = None


class Exploration(BaseModel):
    results: list[concepts.ConceptSummary] | None = None
    concept: concepts.ConceptDetails | None = None
    neighbours: walking.Subgraph | None = None
    path: walking.Subgraph | None = None


def explore(principal: Principal, request: ExploreRequest) -> Exploration:
    if request.to and not request.concept:
        raise Invalid("A path needs a start; give concept as well as to.", field="concept")
    with enter_team(principal.team_id):
        mentions = readable_mentions(principal.about(request.subject), request.namespaces)
        if request.concept:
            return _from_concept(mentions, resolve(mentions, request.concept, "concept"), request)
        if request.ontology:
            mentions = mentions.filter(ontology=request.ontology)
        if request.query:
            return Exploration(results=concepts.search(mentions, request.query, request.limit))
        return Exploration(results=concepts.recent(mentions, request.limit))


def resolve(mentions: QuerySet[Mention], id_or_label: str, field: str) -> UUID:
    try:
        return UUID(id_or_label)
    except ValueError:
        found = concepts.search(mentions, id_or_label, limit=3)
    if not found or (found[0].similarity or 0) < SAME_ENOUGH:
        raise NotFound("No concept has this label; search for it with query.", field=field)
    return found[0].id


def _from_concept(mentions: QuerySet[Mention], start: UUID, request: ExploreRequest) -> Exploration:
    if request.to:
        return Exploration(path=walking.path(mentions, start, resolve(mentions, request.to, "to")))
    return Exploration(
        concept=concepts.details(mentions, start),
        neighbours=walking.neighbours(mentions, start, request.depth, request.limit),
    )

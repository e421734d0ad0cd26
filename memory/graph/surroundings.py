"""A concept with what lies around it: all that one picture of the graph needs."""

from uuid import UUID

from pydantic import BaseModel

from accounts.principal import Principal
from accounts.tenancy import enter_team
from memory.access.visibility import readable_mentions
from memory.graph import concepts, walking

NEIGHBOURS = 16


class Surroundings(BaseModel):
    concept: concepts.ConceptDetails
    graph: walking.Subgraph
    ontology_of: dict[UUID, str]
    """Of each concept's latest mention."""


def get_surroundings(principal: Principal, concept_id: UUID) -> Surroundings:
    with enter_team(principal.team_id):
        mentions = readable_mentions(principal)
        concept = concepts.details(mentions, concept_id)
        graph = walking.neighbours(mentions, concept_id, 2, NEIGHBOURS)
        theirs = mentions.filter(concept_id__in=[node.id for node in graph.concepts])
        latest = theirs.order_by("concept_id", "-id").distinct("concept_id")
        ontology_of = dict(latest.values_list("concept_id", "ontology"))
    return Surroundings(concept=concept, graph=graph, ontology_of=ontology_of)

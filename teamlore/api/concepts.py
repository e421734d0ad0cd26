from uuid import UUID

from rest_framework.views import APIView

from accounts.principal import Principal
from memory.graph import concepts, walking
from memory.graph.concepts import ConceptDetails, ConceptList, ConceptListing, OntologyList
from memory.graph.walking import NeighbourRequest, Subgraph
from teamlore.api.endpoint import endpoint


class ConceptsView(APIView):
    @endpoint("list_concepts", {200: ConceptList}, query=ConceptListing, for_subjects=True)
    def get(self, principal: Principal, listing: ConceptListing) -> ConceptList:
        """The most recently met concepts, by epoch, or those nearest to a query."""
        return concepts.list_concepts(principal, listing)


class ConceptView(APIView):
    @endpoint("get_concept", {200: ConceptDetails}, for_subjects=True)
    def get(self, principal: Principal, id: UUID) -> ConceptDetails:
        """A concept's aliases, ontologies and evidence."""
        return concepts.get_concept(principal, id)


class NeighboursView(APIView):
    @endpoint("concept_neighbours", {200: Subgraph}, query=NeighbourRequest, for_subjects=True)
    def get(self, principal: Principal, request: NeighbourRequest, id: UUID) -> Subgraph:
        """The concepts linked to this one, and the links."""
        return walking.get_neighbours(principal, id, request)


class PathView(APIView):
    @endpoint("concept_path", {200: Subgraph}, for_subjects=True)
    def get(self, principal: Principal, id: UUID, to: UUID) -> Subgraph:
        """A shortest path between two concepts; empty if there is none within six links."""
        return walking.get_path(principal, id, to)


class OntologiesView(APIView):
    @endpoint("list_ontologies", {200: OntologyList}, for_subjects=True)
    def get(self, principal: Principal) -> OntologyList:
        """The ontologies that have concepts, most recent first."""
        return concepts.list_ontologies(principal)

from uuid import UUID

from django.http import HttpResponse

from memory.graph.concepts import ConceptListing, ConceptSummary, list_concepts
from memory.graph.surroundings import get_surroundings
from memory.text.terms import terms
from teamlore.dashboard import graph_picture
from teamlore.dashboard.pages import Visit, page

LISTED = 40
NEAR_IN_MEANING = 0.6


@page("GET")
def concepts(visit: Visit, id: UUID | None = None) -> HttpResponse:
    """With no concept named, the picture is of the first in the list."""
    listing = ConceptListing.parse(visit.fields("query", "ontology") | {"limit": LISTED})
    listed = list_concepts(visit.principal, listing).results
    if listing.query:
        listed = [one for one in listed if _is_found(one, listing.query)]
    centre = id or (listed[0].id if listed else None)
    around = get_surroundings(visit.principal, centre) if centre else None
    return visit.show(
        "concepts", listed=listed, around=around, picture=around and graph_picture.draw(around)
    )


def _is_found(concept: ConceptSummary, query: str) -> bool:
    """An agent is given the nearest with their scores. A person would take them for matches."""
    shares_a_word = not set(terms(query)).isdisjoint(terms(concept.label))
    return shares_a_word or (concept.similarity or 0) >= NEAR_IN_MEANING

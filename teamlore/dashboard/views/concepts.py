from uuid import UUID

from django.http import HttpResponse

from memory.graph.concepts import ConceptListing, list_concepts
from memory.graph.surroundings import get_surroundings
from teamlore.dashboard import graph_picture
from teamlore.dashboard.pages import Visit, page

LISTED = 40


@page("GET")
def concepts(visit: Visit, id: UUID | None = None) -> HttpResponse:
    """With no concept named, the picture is of the first in the list."""
    listing = ConceptListing.parse(visit.fields("query", "ontology") | {"limit": LISTED})
    listed = list_concepts(visit.principal, listing).results
    centre = id or (listed[0].id if listed else None)
    around = get_surroundings(visit.principal, centre) if centre else None
    return visit.show(
        "concepts", listed=listed, around=around, picture=around and graph_picture.draw(around)
    )

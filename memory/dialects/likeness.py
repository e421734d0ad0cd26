"""The memories that are nearest to a text by cosine alone, relevant or not."""

from accounts.principal import Principal
from accounts.tenancy import enter_team
from memory.access import namespaces
from memory.dialects.selection import Search
from memory.reading import records
from memory.reading.records import Memory
from memory.search import vectors
from memory.text.encoding import get_encoder

_PASSAGES_PER_MEMORY = 3


def most_alike(principal: Principal, search: Search) -> list[tuple[Memory, float]]:
    vector = get_encoder().encode(search.query).vector
    with enter_team(principal.team_id):
        scope = search.scope(
            principal, namespaces.readable_ids(principal.about(search.subject), search.namespaces)
        )
        hits = vectors.nearest(scope, vector, search.limit * _PASSAGES_PER_MEMORY)
        cosines = {hit.engram_id: min(hit.cosine, 1) for hit in reversed(hits)}
        nearest = sorted(cosines, key=lambda one: -cosines[one])[: search.limit]
        found = records.load_fields(principal, nearest)
    return [(Memory(**found[one]), round(cosines[one], 3)) for one in nearest if one in found]

"""Compare a memory with the nearest ones in its namespace, for conflicts and rewordings."""

from dataclasses import dataclass, field

from memory.comparison import MIN_COSINE, Relation, relate
from memory.encoding import Vector, get_encoder
from memory.models import Engram, Flag
from memory.search import vectors
from memory.search.scope import Scope

NEAREST = 5
# The stored vectors cover the entity too, which can lower the cosine of two texts a little.
_ENTITY_ALLOWANCE = 0.1


@dataclass
class Neighbours:
    conflicts: list[int] = field(default_factory=list)
    similar: list[int] = field(default_factory=list)


def compare(engram: Engram, vector: Vector) -> Neighbours:
    """Only older memories are looked at, so each pair is judged once."""
    scope = Scope.of_live(engram.team_id, [engram.namespace_id], engram.actor).where_usually(
        "e.kind <> 'episode' AND e.id < %(newer)s", newer=engram.id
    )
    hits = vectors.nearest(scope, vector, NEAREST, at_least=MIN_COSINE - _ENTITY_ALLOWANCE)
    cosines = {hit.engram_id: hit.cosine for hit in reversed(hits)}
    found = Neighbours()
    if not cosines:
        return found
    others = Engram.objects.filter(id__in=cosines).only("text", "entity", "heading")
    for other in sorted(others, key=lambda other: -cosines[other.id]):
        relation = relate(other.text, engram.text, _text_cosine(other, engram, cosines[other.id]))
        if relation == Relation.CONFLICT:
            found.conflicts.append(other.id)
        elif relation != Relation.UNRELATED:
            found.similar.append(other.id)
    return found


def raise_flags(engram: Engram, found: Neighbours) -> None:
    """No guess changes a memory: what the writer leaves unsettled goes to a person."""
    reasons = dict.fromkeys(found.conflicts, Flag.Reason.CONFLICT)
    reasons |= dict.fromkeys(found.similar, Flag.Reason.DUPLICATE)
    if reasons:
        Flag.objects.bulk_create(
            Flag(team_id=engram.team_id, engram=engram, other_id=other, reason=reason)
            for other, reason in reasons.items()
        )


def _text_cosine(one: Engram, other: Engram, stored_cosine: float) -> float:
    if not (one.entity or one.heading or other.entity or other.heading):
        return stored_cosine
    return float(_text_vector(one.text) @ _text_vector(other.text))


def _text_vector(text: str) -> Vector:
    return get_encoder().encode(text).vector

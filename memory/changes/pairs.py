"""Compare a memory with the nearest ones in its namespace, for conflicts and rewordings."""

from dataclasses import astuple, dataclass, field

from django.db.models import Q

from accounts.base import sql
from memory.graph import meanings
from memory.models import Engram, Flag
from memory.search import vectors
from memory.search.scope import Scope
from memory.text.comparison import MIN_COSINE, Relation, relate
from memory.text.encoding import Vector

NEAREST = 5
PAIR_REASONS = (Flag.Reason.CONFLICT, Flag.Reason.DUPLICATE)

_KEEP_FROM_PURGE = "SELECT id FROM memory_engram WHERE id = ANY(%s::bigint[]) FOR KEY SHARE"
_TEXTS = """
    SELECT e.* FROM unnest(%s::bigint[]) wanted(id), LATERAL (
        SELECT id, text, entity || heading <> '' FROM memory_engram WHERE id = wanted.id OFFSET 0
    ) e
"""


@dataclass
class Neighbours:
    conflicts: list[int] = field(default_factory=list)
    similar: list[int] = field(default_factory=list)


def compare(engram: Engram, vector: Vector, *, only_older: bool = False) -> Neighbours:
    scope = Scope.of_live(engram.team_id, [engram.namespace_id], engram.actor).where_usually(
        f"e.kind <> 'episode' AND e.id {'<' if only_older else '<>'} %(own)s", own=engram.id
    )
    hits = vectors.nearest(scope, vector, NEAREST, at_least=MIN_COSINE)
    cosines = {hit.engram_id: hit.cosine for hit in reversed(hits)}
    found = Neighbours()
    rows = sql.fetch(_TEXTS, [sql.array(cosines)]) if cosines else []
    for other, text, has_subject in sorted(rows, key=lambda row: -cosines[row[0]]):
        relation = relate(text, engram.text, cosines[other])
        if relation != Relation.UNRELATED and (has_subject or engram.entity or engram.heading):
            # Stored vectors cover the entity too, and sharing one makes any two texts look nearer.
            cosine = float(meanings.vector_of(text) @ meanings.vector_of(engram.text))
            relation = relate(text, engram.text, cosine)
        if relation == Relation.CONFLICT:
            found.conflicts.append(other)
        elif relation != Relation.UNRELATED:
            found.similar.append(other)
    return found


def reconsider(engram: Engram, vector: Vector) -> int:
    """Flag the pairs that are new since an edit, a move or a concurrent write. Returns how many."""
    found = compare(engram, vector)
    flags = Flag.objects.filter(Q(engram=engram) | Q(other=engram), reason__in=PAIR_REASONS)
    judged = flags.exclude(settled_at__lte=engram.updated_at).values_list("engram_id", "other_id")
    known = {one for pair in judged for one in pair}
    new = Neighbours(*([one for one in ids if one not in known] for ids in astuple(found)))
    raise_flags(engram, new)
    return len(new.conflicts) + len(new.similar)


def raise_flags(engram: Engram, found: Neighbours) -> None:
    """No guess changes a memory: what the writer leaves unsettled goes to a person."""
    reasons = dict.fromkeys(found.conflicts, Flag.Reason.CONFLICT)
    reasons |= dict.fromkeys(found.similar, Flag.Reason.DUPLICATE)
    if reasons:
        standing = sql.fetch(_KEEP_FROM_PURGE, [sql.array(reasons)])
        Flag.objects.bulk_create(
            Flag(team_id=engram.team_id, engram=engram, other_id=other, reason=reasons[other])
            for (other,) in standing
        )

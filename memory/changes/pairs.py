"""Compare a memory with the nearest ones in its namespace, for conflicts and rewordings."""

from dataclasses import astuple, dataclass, field

from django.db.models import Q

from accounts.base import sql
from memory.graph import meanings
from memory.models import LIVE, Engram, Flag, Origin
from memory.search import vectors
from memory.search.scope import Scope
from memory.text import headings
from memory.text.comparison import MIN_COSINE, Relation, adds_nothing, relate
from memory.text.encoding import Vector

NEAREST = 5
PAIR_REASONS = (Flag.Reason.CONFLICT, Flag.Reason.DUPLICATE)

_KEEP_FROM_PURGE = "SELECT id FROM memory_engram WHERE id = ANY(%s::bigint[]) FOR KEY SHARE"
_COMPARED = ("id", "text", "entity", "heading", "paths", "origin")
_TEXTS = f"""
    SELECT e.* FROM unnest(%s::bigint[]) wanted(id), LATERAL (
        SELECT {", ".join(_COMPARED)} FROM memory_engram WHERE id = wanted.id OFFSET 0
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
    for row in sorted(rows, key=lambda row: -cosines[row[0]]):
        other = Engram(**dict(zip(_COMPARED, row, strict=True)))
        relation = judge(other, engram, cosines[other.id])
        if relation == Relation.CONFLICT:
            found.conflicts.append(other.id)
        elif relation != Relation.UNRELATED:
            found.similar.append(other.id)
    return found


def judge(old: Engram, new: Engram, cosine: float) -> Relation:
    if not may_share_a_subject(old, new):
        return Relation.UNRELATED
    relation = relate(old.text, new.text, cosine)
    if relation != Relation.UNRELATED and any(one.entity or one.heading for one in (old, new)):
        # Stored vectors cover the entity too, and sharing one makes any two texts look nearer.
        cosine = float(meanings.vector_of(old.text) @ meanings.vector_of(new.text))
        return relate(old.text, new.text, cosine)
    return relation


def only_repeats(old: Engram, new: Engram, cosine: float) -> bool:
    """Whether an extracted lesson need not be stored. Any other rewording goes to a person."""
    relation = judge(old, new, cosine)
    return relation == Relation.SAME or (
        relation == Relation.SIMILAR and adds_nothing(old.text, new.text)
    )


def may_share_a_subject(old: Engram, new: Engram) -> bool:
    """A port under "Staging" and one under "Production" neither conflict nor repeat."""
    if old.paths and new.paths and set(old.paths).isdisjoint(new.paths):
        return False
    # It is enough that one chain of headings is the end of the other.
    labels = list(zip(*(headings.split(one.heading)[::-1] for one in (old, new)), strict=False))
    if Origin.EXTRACTED not in (old.origin, new.origin):  # An extracted entity is a guess.
        labels.append((old.entity, new.entity))
    return all(not one or not other or one.casefold() == other.casefold() for one, other in labels)


def rivals(engram: Engram) -> list[Engram]:
    """The memories in use with which it has a conflict that nobody has settled."""
    flags = Flag.objects.filter(reason=Flag.Reason.CONFLICT, settled_at=None)
    pairs = flags.filter(Q(engram=engram) | Q(other=engram)).values_list("engram_id", "other_id")
    ids = {one for pair in pairs for one in pair} - {engram.id}
    if not ids:
        return []
    standing = Engram.objects.filter(id__in=ids, namespace_id=engram.namespace_id, status__in=LIVE)
    return [other for other in standing.order_by("id") if not other.has_expired]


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

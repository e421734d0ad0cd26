"""Find the stored memory that certainly says what a new one says."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from django.db.models import Q

from accounts.base import sql
from accounts.principal import Principal
from memory import access
from memory.access.visibility import MEMORY, Viewer
from memory.changes.history import has_faded
from memory.changes.pairs import NEAREST
from memory.kinds import Kind
from memory.models import LIVE, Engram, Tombstone
from memory.search import vectors
from memory.search.scope import Scope
from memory.text.comparison import MIN_COSINE, Relation, relate
from memory.writing.drafts import Draft

_SAME_TEXT = """
    SELECT e.id FROM unnest(%s::bigint[], %s::bigint[]) new(namespace_id, fingerprint),
    LATERAL (
        SELECT id FROM memory_engram
        WHERE team_id = %s AND namespace_id = new.namespace_id AND fingerprint = new.fingerprint
        AND kind <> 'episode' OFFSET 0
    ) e
"""


def lock_texts(engrams: Iterable[Engram]) -> None:
    """Makes other writers of these texts wait, so that a race leaves one memory."""
    sql.lock(*{engram.fingerprint ^ engram.namespace_id for engram in engrams})


def _lock_same_and_replaced(drafts: Sequence[Draft]) -> list[Engram]:
    """Stored memories, as they are once any change to them has ended."""
    engrams = [draft.engram for draft in drafts if draft.engram.kind != Kind.EPISODE]
    ids = []
    if engrams:
        lock_texts(engrams)
        namespace_ids = sql.array(engram.namespace_id for engram in engrams)
        fingerprints = sql.array(engram.fingerprint for engram in engrams)
        rows = sql.fetch(_SAME_TEXT, [namespace_ids, fingerprints, engrams[0].team_id])
        ids = [row[0] for row in rows]
    if replaced := [one for draft in drafts for one in draft.new.supersedes]:
        ids += Engram.objects.filter(uuid__in=replaced).values_list("id", flat=True)
    return list(access.locked(Engram.objects.filter(id__in=ids))) if ids else []


def merge(principal: Principal, drafts: Sequence[Draft], *, automatic: bool) -> None:
    """Point each duplicate draft at the memory that it repeats, stored or earlier in the batch."""
    known, viewer = defaultdict(list), Viewer(principal.actor)
    for engram in _lock_same_and_replaced(drafts):
        if engram.kind != Kind.EPISODE and _stands(engram) and MEMORY.shows(viewer, engram):
            known[engram.namespace_id, engram.fingerprint].append(engram)
    for draft in drafts:
        if draft.engram.kind == Kind.EPISODE:
            continue
        same_text = known[draft.engram.namespace_id, draft.engram.fingerprint]
        original = _original(draft, same_text, automatic)
        twins = _twins(draft) if automatic and not original else []
        # A reworded lesson stays in its source, so nothing is lost by not storing it twice.
        original = original or next((one for one in twins if _is_in_use(one, viewer)), None)
        if original:
            draft.engram, draft.created = original, False
        elif automatic and _was_removed(draft.engram, twins):
            draft.created, draft.suppressed = False, True
        else:
            same_text.append(draft.engram)


def _original(draft: Draft, same_text: Iterable[Engram], automatic: bool) -> Engram | None:
    for engram in sorted(same_text, key=lambda engram: engram.status not in LIVE):
        # An extracted entity is a guess, so it does not set two equal texts apart.
        if engram.uuid not in draft.new.supersedes and (
            automatic or about_the_same(engram, draft.engram)
        ):
            return engram
    return None


def about_the_same(one: Engram, other: Engram) -> bool:
    """That something listens on port 8080 is one fact about the API and another about the proxy."""
    return set(one.paths) == set(other.paths) and all(
        not mine or not theirs or mine.casefold() == theirs.casefold()
        for mine, theirs in [(one.entity, other.entity), (one.heading, other.heading)]
    )


def _stands(engram: Engram) -> bool:
    return (engram.status in LIVE and not engram.has_expired) or has_faded(engram)


def _is_in_use(engram: Engram, viewer: Viewer) -> bool:
    return MEMORY.shows(viewer, engram) and engram.status in LIVE and not engram.has_expired


def _twins(draft: Draft) -> list[Engram]:
    """The memories in any status that say the same, in the same words or in others."""
    new = draft.engram
    scope = Scope(new.team_id, [new.namespace_id]).where_usually("e.kind <> 'episode'")
    hits = vectors.nearest(scope, draft.passages[0].vector, NEAREST, at_least=MIN_COSINE)
    cosines = {hit.engram_id: hit.cosine for hit in reversed(hits)}
    same_text = Q(namespace_id=new.namespace_id, fingerprint=new.fingerprint)
    near = Engram.objects.filter(Q(id__in=cosines) | same_text).exclude(kind=Kind.EPISODE)
    ids = [
        old.id
        for old in near
        if relate(old.text, new.text, cosines.get(old.id, 1)) in (Relation.SAME, Relation.SIMILAR)
    ]
    return list(access.locked(Engram.objects.filter(id__in=ids))) if ids else []


def _was_removed(new: Engram, twins: Sequence[Engram]) -> bool:
    """What a person took out does not return by itself."""
    buried = Tombstone.objects.filter(namespace_id=new.namespace_id, fingerprint=new.fingerprint)
    # A pending memory that its own author withdrew says nothing of what the team wants.
    decided = (old for old in twins if not old.held or old.reviewed or old.actor == new.actor)
    return buried.exists() or any(old.status not in LIVE and not has_faded(old) for old in decided)

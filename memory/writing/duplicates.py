"""Find the stored memory that certainly says what a new one says."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from django.db.models import Q

from accounts.base import sql
from accounts.principal import Principal
from memory import access
from memory.access.visibility import MEMORY, Viewer
from memory.changes import pairs
from memory.changes.history import has_faded, taken_back
from memory.kinds import Kind
from memory.models import LIVE, Engram
from memory.search import vectors
from memory.search.scope import Scope
from memory.text.comparison import MIN_COSINE, Relation, relate
from memory.text.subjects import scope_of
from memory.writing.drafts import Draft
from memory.writing.ways import Found, Imported, Said, Told, Way

_REPEATS = (Relation.SAME, Relation.SIMILAR)
# One text may stand under thousands of headings, so only the likeliest are looked at.
_SAME_TEXT = """
    SELECT new.number - 1, e.id FROM unnest(
        %(namespaces)s::bigint[], %(texts)s::bigint[], %(episodes)s::bool[],
        %(times)s::timestamptz[], %(labels)s::text[]
    ) WITH ORDINALITY new(namespace, text, is_episode, at, labels, number), LATERAL (
        SELECT id FROM memory_engram e
        WHERE team_id = %(team)s AND namespace_id = new.namespace AND fingerprint = new.text
        AND (kind = 'episode') = new.is_episode AND coalesce(occurred_at = new.at, true)
        AND NOT ({excluded})
        ORDER BY lower(entity || heading) = lower(new.labels) DESC, id DESC LIMIT 100
    ) e ORDER BY e.id
"""
_BURIED = """
    SELECT * FROM unnest(%s::bigint[], %s::bigint[]) new(namespace, text) WHERE EXISTS (
        SELECT FROM memory_tombstone
        WHERE team_id = %s AND namespace_id = new.namespace AND fingerprint = new.text OFFSET 0
    )
"""


def merge(principal: Principal, drafts: Sequence[Draft], way: Way) -> None:
    """Point each duplicate draft at the memory that it repeats, stored or earlier in the batch."""
    is_import = isinstance(way, Imported)
    if isinstance(way, Imported) and way.is_mirror:
        return
    # Events recur, so only an import repeats an episode: one of the same time.
    compared = [one for one in drafts if is_import or one.engram.kind != Kind.EPISODE]
    viewer = Viewer.of(principal, reviewing=is_import)
    stored = _lock_same_and_replaced(compared, drafts, way)
    standing = _standing({one for same in stored.values() for one in same}, viewer, way)
    is_meant = isinstance(way, Said | Told)
    buried = set() if is_meant else _buried(compared)
    earlier: dict[tuple[int, int], list[Engram]] = defaultdict(list)
    for number, draft in enumerate(compared):
        new, text = draft.engram, _text_of(draft.engram)
        same_text = [*(one for one in stored[number] if one in standing), *earlier[text]]
        original = _original(draft, same_text, way)
        twins = _twins(draft) if isinstance(way, Found) and not (is_meant or original) else {}
        # A reworded lesson stays in its source, so nothing is lost by not storing it twice.
        original = original or _rewording(new, twins, viewer)
        if original:
            draft.engram, draft.repeated, draft.created = original, new, False
        elif text in buried or _was_removed(new, twins):
            draft.created, draft.suppressed = False, True
        elif not is_import:  # A file's repeated lines were skipped, and the rest are all meant.
            earlier[text].append(new)


def _text_of(engram: Engram) -> tuple[int, int]:
    return engram.namespace_id, engram.fingerprint


def _lock_same_and_replaced(
    compared: Sequence[Draft], drafts: Sequence[Draft], way: Way
) -> dict[int, list[Engram]]:
    """For each compared draft, the memories with its text, once any change to them has ended."""
    locks = not (isinstance(way, Imported) and way.dry_run)
    if compared and locks:  # Other writers of these texts wait, so that a race leaves one memory.
        sql.lock(*{one.engram.fingerprint ^ one.engram.namespace_id for one in compared})
    found = _same_text(compared, way) if compared else []
    ids = {engram_id for _, engram_id in found}
    if replaced := [one for draft in drafts for one in draft.new.supersedes]:
        ids.update(Engram.objects.filter(uuid__in=replaced).values_list("id", flat=True))
    same = defaultdict(list)
    if ids:
        wanted = Engram.objects.filter(sql.among("id", ids))
        engrams = {one.id: one for one in (access.locked(wanted) if locks else wanted)}
        for number, engram_id in found:
            old = engrams.get(engram_id)
            if old and _text_of(old) == _text_of(compared[number].engram):
                same[number].append(old)
    return same


def _same_text(drafts: Sequence[Draft], way: Way) -> list[tuple[int, int]]:
    engrams = [draft.engram for draft in drafts]
    file = way if isinstance(way, Imported) else Imported()
    parameters = {
        "team": engrams[0].team_id,
        "namespaces": sql.array(one.namespace_id for one in engrams),
        "texts": sql.array(one.fingerprint for one in engrams),
        "episodes": sql.array(one.kind == Kind.EPISODE for one in engrams),
        "times": [d.new.occurred_at if d.engram.kind == Kind.EPISODE else None for d in drafts],
        "labels": [one.entity + one.heading for one in engrams],
        **file.parameters,
    }
    return sql.fetch(_SAME_TEXT.format(excluded=file.stored_earlier), parameters)


def _standing(engrams: Iterable[Engram], viewer: Viewer, way: Way) -> set[Engram]:
    """A caller may say again what was retired. A file, which is often an old one, may not."""
    shown = [one for one in engrams if MEMORY.shows(viewer, one)]
    if isinstance(way, Imported):
        undone = taken_back(shown)
        return {one for one in shown if one.id not in undone}
    return {one for one in shown if one.kind != Kind.EPISODE and (_is_live(one) or has_faded(one))}


def _original(draft: Draft, same_text: Iterable[Engram], way: Way) -> Engram | None:
    # An extracted entity is a guess, so it does not set two equal texts apart.
    is_same = pairs.may_share_a_subject if isinstance(way, Found) else _about_the_same
    scope = scope_of(draft.engram.metadata)
    in_scope = (engram for engram in same_text if scope_of(engram.metadata) == scope)
    for engram in sorted(in_scope, key=lambda engram: engram.status not in LIVE):
        if engram.uuid not in draft.new.supersedes and is_same(engram, draft.engram):
            return engram
    return None


def _about_the_same(one: Engram, other: Engram) -> bool:
    """That something listens on port 8080 is one fact about the API and another about the proxy."""
    return set(one.paths) == set(other.paths) and all(
        not mine or not theirs or mine.casefold() == theirs.casefold()
        for mine, theirs in [(one.entity, other.entity), (one.heading, other.heading)]
    )


def _is_live(engram: Engram) -> bool:
    return engram.status in LIVE and not engram.has_expired


def _twins(draft: Draft) -> dict[Engram, float]:
    """The memories in any status whose words say the same, each with its cosine."""
    new = draft.engram
    scope = Scope(new.team_id, [new.namespace_id]).where_usually("e.kind <> 'episode'")
    hits = vectors.nearest(scope, draft.passages[0].vector, pairs.NEAREST, at_least=MIN_COSINE)
    cosines = {hit.engram_id: hit.cosine for hit in reversed(hits)}
    same_text = Q(namespace_id=new.namespace_id, fingerprint=new.fingerprint)
    near = Engram.objects.filter(Q(id__in=cosines) | same_text).exclude(kind=Kind.EPISODE)
    ids = [old.id for old in near if relate(old.text, new.text, cosines.get(old.id, 1)) in _REPEATS]
    twins = access.locked(Engram.objects.filter(id__in=ids)) if ids else []
    return {old: cosines.get(old.id, 1) for old in twins}


def _rewording(new: Engram, twins: dict[Engram, float], viewer: Viewer) -> Engram | None:
    in_use = (old for old in twins if MEMORY.shows(viewer, old) and _is_live(old))
    return next((old for old in in_use if pairs.only_repeats(old, new, twins[old])), None)


def _buried(drafts: Sequence[Draft]) -> set[tuple[int, int]]:
    """The texts that a person corrected or purged."""
    if not drafts:
        return set()
    columns = zip(*(_text_of(draft.engram) for draft in drafts), strict=True)
    return set(sql.fetch(_BURIED, [*map(sql.array, columns), drafts[0].engram.team_id]))


def _was_removed(new: Engram, twins: Iterable[Engram]) -> bool:
    """What a person took out does not return by itself, under any heading."""
    # A pending memory that its own author withdrew says nothing of what the team wants.
    decided = (old for old in twins if not old.held or old.reviewed or old.actor == new.actor)
    return any(old.status not in LIVE and not has_faded(old) for old in decided)

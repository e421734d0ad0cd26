"""Find the stored memory that certainly says what a new one says."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from accounts import sql
from accounts.principal import Principal
from memory.kinds import Kind
from memory.models import LIVE, Engram, Status, Tombstone
from memory.writing.drafts import Draft

_SAME_TEXT = """
    SELECT e.id FROM unnest(%s::bigint[], %s::bigint[]) new(namespace_id, fingerprint),
    LATERAL (
        SELECT id FROM memory_engram
        WHERE team_id = %s AND namespace_id = new.namespace_id AND fingerprint = new.fingerprint
        AND kind <> 'episode' OFFSET 0
    ) e
"""


def with_same_text(engrams: Sequence[Engram]) -> list[Engram]:
    """Also makes other writers of these texts wait, so that a race leaves one memory."""
    engrams = [engram for engram in engrams if engram.kind != Kind.EPISODE]
    if not engrams:
        return []
    sql.lock(*{engram.fingerprint ^ engram.namespace_id for engram in engrams})
    namespace_ids = sql.array(engram.namespace_id for engram in engrams)
    fingerprints = sql.array(engram.fingerprint for engram in engrams)
    ids = [
        row[0] for row in sql.fetch(_SAME_TEXT, [namespace_ids, fingerprints, engrams[0].team_id])
    ]
    return list(Engram.objects.filter(id__in=ids).order_by("id")) if ids else []


def without_buried(drafts: Sequence[Draft]) -> list[Draft]:
    """Leave out texts that a person corrected or purged."""
    texts = [draft.engram.fingerprint for draft in drafts]
    stones = Tombstone.objects.filter(
        fingerprint__in=texts, namespace__in={d.engram.namespace_id for d in drafts}
    )
    buried = set(stones.values_list("namespace_id", "fingerprint"))
    return [d for d in drafts if (d.engram.namespace_id, d.engram.fingerprint) not in buried]


def merge(principal: Principal, drafts: Sequence[Draft], *, automatic: bool) -> None:
    """Point each duplicate draft at the memory that it repeats, stored or earlier in the batch."""
    known = defaultdict(list)
    for engram in with_same_text([draft.engram for draft in drafts]):
        known[engram.namespace_id, engram.fingerprint].append(engram)
    for draft in drafts:
        if draft.engram.kind == Kind.EPISODE:
            continue
        same_text = known[draft.engram.namespace_id, draft.engram.fingerprint]
        if original := _original(principal, draft, same_text, automatic):
            draft.engram, draft.created = original, False
        else:
            same_text.append(draft.engram)


def _original(
    principal: Principal, draft: Draft, same_text: Iterable[Engram], automatic: bool
) -> Engram | None:
    for engram in sorted(same_text, key=lambda engram: engram.status not in LIVE):
        retired = engram.status not in (*LIVE, Status.ARCHIVED)
        if automatic and retired:
            return engram  # What a person removed does not return with the next ingest.
        if retired or engram.has_expired or engram.uuid in draft.new.supersedes:
            continue
        if engram.held and engram.actor != principal.actor:
            continue
        if automatic or about_the_same(engram, draft.engram):
            return engram
    return None


def about_the_same(one: Engram, other: Engram) -> bool:
    """ "Listens on port 8080" is one fact about the API and another about the proxy."""
    return all(
        not mine or not theirs or mine.casefold() == theirs.casefold()
        for mine, theirs in [(one.entity, other.entity), (one.heading, other.heading)]
    )

"""Look once at each new or changed memory: promote what recurs, and propose merges.

It lives beside extraction, which is what tells a lasting observation from "Tests are green".
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import partial

from django.db.models import F, QuerySet

from accounts import setbacks
from accounts.base.batches import ids_of, in_batches
from accounts.base.errors import QuotaFull
from accounts.principal import Principal
from accounts.tenancy import enter_team
from ingest.extraction import Statement, extract
from memory.access import namespaces
from memory.access.visibility import ANYONE, MEMORY
from memory.changes import pairs
from memory.changes.history import Change
from memory.kinds import Kind
from memory.lifecycle.runs import Done
from memory.models import LIVE, Derivation, Engram, Namespace, Reinforcement, Status, Strength
from memory.search import vectors
from memory.search.passages import MAX_PASSAGE_CHARS
from memory.search.scope import Scope
from memory.strength.reinforcement import reinforce
from memory.text.comparison import Relation, relate
from memory.text.encoding import Vector
from memory.writing import Found, NewMemory, drafts, save

SESSIONS_NEEDED = 3
RECURS_COSINE = 0.75
NEAREST = 20
BATCH = 50


def waiting(team_id: int, namespace_ids: Sequence[int]) -> QuerySet[Strength]:
    rows = Strength.objects.filter(team_id=team_id, namespace_id__in=namespace_ids)
    live = rows.filter(engram__status__in=LIVE)
    return live.exclude(examined_version=F("engram__version")).order_by("engram_id")


def run(team_id: int, namespace_ids: Sequence[int]) -> Done:
    """In the order of writing, so that the outcome does not depend on when runs happen."""
    with enter_team(team_id):
        ids = ids_of(waiting(team_id, namespace_ids))
    done: Done = defaultdict(Counter)
    rows = setbacks.Rows("consolidation", team_id)
    for batch in in_batches(ids, BATCH):
        for found in rows.each(batch, partial(_examine_all, team_id)):
            for namespace_id, counts in found:
                done[namespace_id] += counts
    return done


def _examine_all(team_id: int, ids: Sequence[int]) -> list[tuple[int, Counter[str]]]:
    found = []
    with enter_team(team_id):
        namespaces.hold_still(team_id)
        batch = Strength.objects.filter(engram_id__in=ids, engram__status__in=LIVE)
        batch = batch.exclude(examined_version=F("engram__version")).order_by("engram_id")
        batch = batch.filter(namespace__deleted_at=None).select_related("engram", "namespace")
        # Another run of this task waits here, and then finds the batch done.
        for row in batch.select_for_update(of=["self"], no_key=True):
            if (vector := vectors.stored(row.engram_id)) is not None:
                found.append((row.namespace_id, _examine(row.namespace, row.engram, vector)))
                Strength.objects.filter(pk=row.pk).update(examined_version=row.engram.version)
    return found


def _examine(namespace: Namespace, engram: Engram, vector: Vector) -> Counter[str]:
    if engram.kind != Kind.EPISODE:
        return Counter(pairs_flagged=pairs.reconsider(engram, vector))
    repeats = _earlier_repeats(engram, vector)
    if not repeats:
        return Counter()
    author, episodes = engram.as_writer(), [*repeats, engram]
    if known := Engram.objects.filter(derivations__source__in=repeats).order_by("id").first():
        _derive(known, [engram])
        session = engram.session.key if engram.session else None
        reinforce(author, known, Reinforcement.Cause.RELEARNED, session, engram.recorded_at.date())
        return Counter()
    if len({episode.session_id for episode in episodes} - {None}) < SESSIONS_NEEDED:
        return Counter()
    statements = extract(engram.text).statements
    return Counter(
        promoted=bool(statements) and _promote(author, namespace, statements[0], episodes)
    )


def _earlier_repeats(engram: Engram, vector: Vector) -> list[Engram]:
    if (
        engram.status != Status.ACTIVE
        or not engram.session_id
        or len(engram.text) > MAX_PASSAGE_CHARS
    ):
        return []
    scope = Scope(engram.team_id, [engram.namespace_id]).where_usually(
        "e.kind = 'episode' AND e.status IN ('active', 'archived')"
        f" AND {MEMORY.sql('e')} AND e.id < %(own)s",
        **ANYONE.parameters,
        own=engram.id,
    )
    hits = vectors.nearest(scope, vector, NEAREST, at_least=RECURS_COSINE)
    cosines = {hit.engram_id: hit.cosine for hit in reversed(hits)}
    return [
        other
        for other in Engram.objects.filter(id__in=cosines).order_by("id")
        if relate(other.text, engram.text, cosines[other.id]) in (Relation.SAME, Relation.SIMILAR)
    ]


def _promote(
    author: Principal, namespace: Namespace, statement: Statement, episodes: list[Engram]
) -> bool:
    new = NewMemory.model_construct(
        text=statement.text,
        namespace=namespace.name,
        kind=statement.kind,
        entity=episodes[-1].entity or statement.entity,
        confidence=round(statement.confidence, 2),
        occurred_at=episodes[-1].occurred_at,
        source=f"observed in {len({episode.session_id for episode in episodes})} sessions",
    )
    draft = drafts.prepare(author, new)
    try:
        save(author, [draft], Found())
    except QuotaFull:  # The next time that it recurs, there may be room.
        return False
    if draft.created:  # It has been learned in several sessions already.
        with Change(author, "confirmed") as change:
            change.confirm([draft.engram])
    if not draft.suppressed:
        _derive(draft.engram, episodes)
    return draft.created


def _derive(engram: Engram, episodes: list[Engram]) -> None:
    links = (Derivation(team_id=engram.team_id, engram=engram, source=one) for one in episodes)
    Derivation.objects.bulk_create(links, ignore_conflicts=True)

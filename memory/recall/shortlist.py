"""Stage 2: gather the passages worth scoring, by keyword, by vector and by their neighbours."""

from collections.abc import Iterable
from typing import NamedTuple

from accounts.base import sql
from memory.kinds import Kind
from memory.models import Engram
from memory.recall.probe import Probe
from memory.search import keywords, passages, vectors
from memory.search.scope import Scope
from memory.sources.ranking import TOLD_WITHIN
from memory.text.encoding import get_encoder
from memory.text.terms import term_id, terms

BY_KEYWORD = 25
BY_VECTOR = 15
BY_HINT = 10
MAX_SAME = 100
PHRASE_POOL = 300
TURNS_AROUND = 2

Key = tuple[int, int]


class Candidate(NamedTuple):
    id: int
    part: int
    turn_of: int | None
    """The session, if this is a raw turn of one, which its neighbours give meaning to."""
    position: int | None
    kind: str
    entity: str
    occurred_at: float
    fingerprint: int
    text: str | None
    """Of the passage. It is only fetched when the query has phrases."""
    traits: int
    vector: bytes
    """As `vectors.as_halfvec` gives it."""
    terms: bytes
    token_signs: bytes


_CANDIDATES = f"""
    WITH hit AS (SELECT * FROM unnest(%(ids)s::bigint[], %(parts)s::int[]) hit(id, part)),
    wanted AS (
        SELECT id, part FROM hit
        UNION
        SELECT near.id, 0 FROM hit, LATERAL (
            SELECT session_id, position FROM memory_engram
            WHERE id = hit.id AND kind = 'episode' OFFSET 0
        ) turn, LATERAL (
            SELECT id FROM memory_engram
            WHERE session_id = turn.session_id AND kind = 'episode'
            AND position BETWEEN turn.position - {TURNS_AROUND} AND turn.position + {TURNS_AROUND}
            OFFSET 0
        ) near
        UNION
        (SELECT id, 0 FROM memory_engram e
        WHERE team_id = %(team)s AND namespace_id = ANY(%(same_in)s::bigint[])
        AND fingerprint = %(fingerprint)s AND {{condition}} LIMIT {MAX_SAME})
    )
    SELECT e.id, wanted.part,
           CASE WHEN e.kind = 'episode' AND coalesce(m.traits, 0) & {passages.Trait.CUE.value} = 0
           THEN e.session_id END, e.position, e.kind,
           e.entity, date_part('epoch', e.occurred_at), e.fingerprint,
           NULL::text,
           m.traits, halfvec_send(m.vector), m.terms, m.token_signs
    FROM wanted
    JOIN LATERAL (
        SELECT * FROM memory_engram e WHERE e.id = wanted.id
        AND e.namespace_id + 0 = ANY(%(namespaces)s::bigint[]) AND {{condition}} OFFSET 0
    ) e ON true
    LEFT JOIN LATERAL (
        SELECT * FROM memory_embedding
        WHERE engram_id = e.id AND part = wanted.part AND model = %(model)s OFFSET 0
    ) m ON true
"""


def shortlist(probe: Probe, scope: Scope, limit: int, also: Iterable[int] = ()) -> list[Candidate]:
    keys = {(engram_id, 0) for engram_id in also}
    keys |= _by_keyword(probe, scope, max(BY_KEYWORD, limit))
    found = _fetch(probe, scope, keys, with_same=True)  # This has not waited for the model.
    nearest = _by_vector(probe, scope, max(BY_VECTOR, limit)) | _by_hints(probe, scope)
    if more := nearest - keys:
        found |= _fetch(probe, scope, more)
    if len({engram_id for engram_id, _ in found}) < limit <= len(keys | nearest):
        found |= _fetch(probe, scope, _further(probe, scope, limit))
    candidates = list(found.values())
    if probe.query.phrases:
        candidates = _with_texts(candidates)
    return sorted(_with_vectors(candidates), key=lambda c: (c.id, c.part))


def _with_texts(candidates: list[Candidate]) -> list[Candidate]:
    stored = Engram.objects.filter(id__in={candidate.id for candidate in candidates})
    texts = {
        (engram_id, part): passage
        for engram_id, text in stored.values_list("id", "text")
        for part, passage in enumerate(passages.split(text))
    }
    return [one._replace(text=texts.get((one.id, one.part))) for one in candidates]


def _further(probe: Probe, scope: Scope, limit: int) -> set[Key]:
    """The passages of a few long memories took every place, so look further."""
    best_part: dict[int, int] = {}
    for hit in vectors.nearest(
        scope, probe.vector, 1000, size=probe.statistics.passages, with_cues=True
    ):
        best_part.setdefault(hit.engram_id, hit.part)
    return set(list(best_part.items())[: 2 * limit])


def _by_keyword(probe: Probe, scope: Scope, count: int) -> set[Key]:
    return set(keywords.best(scope, probe.term_ids, probe.statistics, count))


def _by_vector(probe: Probe, scope: Scope, count: int) -> set[Key]:
    search = vectors.Search(scope, count, probe.statistics.passages)
    return {(hit.engram_id, hit.part) for hit in search.nearest(probe.vector, with_cues=True)}


def _by_hints(probe: Probe, scope: Scope) -> set[Key]:
    """A date, a kind or a phrase in the query favours memories without ruling out the others."""
    query, keys = probe.query, set()
    if period := query.period:
        span = {"hint_start": period.start, "hint_end": period.end + TOLD_WITHIN}
        dated = scope.where("e.occurred_at BETWEEN %(hint_start)s AND %(hint_end)s", **span)
        keys |= _by_vector(probe, dated, BY_HINT)
    if query.kinds and query.subject_terms:
        keys |= _by_keyword(probe, scope.of_kinds(query.kinds), BY_HINT)
    for phrase in query.phrases:
        if not (by_words := [term_id(term) for term in terms(phrase)]):
            continue  # Only stop words, which nothing indexes.
        ids = {key[0] for key in keywords.best(scope, by_words, probe.statistics, PHRASE_POOL)}
        quoting = Engram.objects.filter(id__in=ids, text__icontains=phrase).order_by("-id")
        chosen = sql.array(quoting.values_list("id", flat=True)[:BY_HINT])
        among = scope.where_usually("e.id = ANY(%(quoting)s::bigint[])", quoting=chosen)
        keys.update(keywords.best(among, by_words, probe.statistics, BY_HINT))
    return keys


def _fetch(
    probe: Probe, scope: Scope, keys: set[Key], *, with_same: bool = False
) -> dict[Key, Candidate]:
    """With the turns around each, and if asked the memories that say just what the query says."""
    parameters = scope.parameters | {
        "same_in": scope.parameters["namespaces"] if with_same else "{}",
        "ids": sql.array(key[0] for key in keys),
        "parts": sql.array(key[1] for key in keys),
        "fingerprint": probe.fingerprint,
        "model": get_encoder().model_id,
    }
    rows = sql.fetch(_CANDIDATES.format(condition=scope.condition), parameters)
    return {row[:2]: Candidate._make(row) for row in rows}


def _with_vectors(candidates: list[Candidate]) -> list[Candidate]:
    """While a new model is being applied, encode on the spot the hits that it has not reached."""
    missing = [candidate for candidate in candidates if candidate.token_signs is None]
    if not missing:
        return candidates
    engrams = Engram.objects.in_bulk({candidate.id for candidate in missing})
    complete = [candidate for candidate in candidates if candidate.token_signs is not None]
    for hit in missing:
        engram = engrams.get(hit.id)
        parts = passages.parts_of(engram) if engram else []
        if engram and hit.part < len(parts):
            text, is_cue = parts[hit.part]
            passage = passages.Passage(engram, text, is_cue=is_cue)
            complete.append(as_candidate(engram, hit.part, passage))
    return complete


def encode_now(engram: Engram, part: int, text: str) -> Candidate:
    return as_candidate(engram, part, passages.Passage(engram, text))


def as_candidate(engram: Engram, part: int, passage: passages.Passage) -> Candidate:
    is_turn = engram.kind == Kind.EPISODE and not passage.traits & passages.Trait.CUE
    return Candidate(
        id=engram.id,
        part=part,
        turn_of=engram.session_id if is_turn else None,
        position=engram.position,
        kind=engram.kind,
        entity=engram.entity,
        occurred_at=engram.occurred_at.timestamp(),
        fingerprint=engram.fingerprint,
        text=passage.text,
        traits=passage.traits,
        vector=vectors.as_halfvec(passage.vector),
        terms=passage.packed_terms,
        token_signs=passage.token_signs,
    )

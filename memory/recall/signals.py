"""Stage 3: measure each candidate against the query. No signal is a rank."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import regex
from numpy.typing import NDArray

from memory.recall.dates import Period
from memory.recall.probe import Probe
from memory.recall.shortlist import BY_VECTOR, Candidate
from memory.search import vectors
from memory.search.bm25 import K1, frequency_factor
from memory.search.passages import Trait
from memory.text.caching import cache_words
from memory.text.encoding.encoder import SIGN_LOSS
from memory.text.terms import fold, terms

Column = NDArray[np.float64]
Signals = dict[str, Column]

FEW, MANY = 150, 1000
"""Passages. Between these sizes, one set of weights gives way to the other."""
DAY = 86_400
YEAR = 365.25 * DAY
_LONG_QUERY_WORDS = 20
_SPACED = r"[\p{Latin}\p{Cyrillic}\p{Greek}\d]"
_WORD_EDGE = rf"(?:(?<!{_SPACED})|(?!{_SPACED}))"
_TOKENS_PER_BLOCK = 256  # Unpacked bits stay in the processor's cache.


@dataclass(frozen=True)
class Matches:
    """A row for each candidate, and a column for each token or term of the query."""

    cosines: Column
    """With the whole query. It has no columns, and nor has `likeness`."""
    likeness: Column
    """The mean cosine with all the candidates."""
    tokens: Column
    """The best cosine with any of the candidate's tokens: late interaction."""
    counts: Column
    lengths: Column
    token_shares: Column
    term_shares: Column


def measure(probe: Probe, candidates: Sequence[Candidate]) -> Signals:
    matches = _match(probe, candidates)
    signals = _own_signals(probe, candidates, matches) | _hint_signals(probe, candidates, matches)
    signals |= _crowd_signals(probe, candidates, matches)
    if any(candidate.turn_of for candidate in candidates):
        signals |= _context_signals(probe, candidates, matches)
    return signals


def _own_signals(probe: Probe, candidates: Sequence[Candidate], matches: Matches) -> Signals:
    """How well the passage matches when read alone."""
    coverage = np.minimum(matches.counts, 1) @ matches.term_shares
    frequencies = frequency_factor(matches.counts, matches.lengths[:, np.newaxis])

    def as_far_as_legible(by_model: Column, by_keyword: Column) -> Column:
        return probe.legibility * by_model + (1 - probe.legibility) * np.sqrt(by_keyword)

    words = len(probe.query.text.split())
    return {
        "baseline": np.ones(len(candidates)),
        "meaning": as_far_as_legible(matches.cosines, coverage),
        "tokens": as_far_as_legible(matches.tokens @ matches.token_shares, coverage),
        "rare_tokens": as_far_as_legible(
            matches.tokens @ _shares(matches.token_shares**3), coverage
        ),
        "keywords": frequencies @ matches.term_shares,
        "coverage": coverage,
        "length": np.log1p(matches.lengths),
        # Two questions are alike just for being questions.
        "cue": (np.array([one.traits for one in candidates]) & Trait.CUE.value > 0) * 1.0,
        # The more words a query has, the less closely even its answer matches it.
        "query_length": np.full(len(candidates), np.log(np.clip(words, 1, _LONG_QUERY_WORDS))),
    }


def _crowd_signals(probe: Probe, candidates: Sequence[Candidate], matches: Matches) -> Signals:
    """How many memories there are, and how much of the query the best of them covers."""
    crowding: float = float(
        np.interp(np.log1p(probe.statistics.passages), np.log([FEW, MANY]), [0, 1])
    )
    if len(candidates) < BY_VECTOR:  # A filter has left only these.
        crowding = 0
    names = [probe.query.terms.index(name) for name in probe.query.names]
    # A small namespace lacks most names, so there it means little that it lacks the query's.
    stranger = (probe.rarities[names] > 0.999).any() * min(probe.statistics.passages / FEW, 1)
    shared = np.minimum(matches.counts, 1) @ probe.rarities
    return {
        "crowding": np.full(len(candidates), crowding),
        "unknown_name": np.full(len(candidates), stranger),
        "words_known": np.full(len(candidates), np.log1p(shared.max())),
        # How near to the query a memory comes by chance.
        "background": np.full(len(candidates), np.sort(matches.cosines)[-BY_VECTOR:][0]),
        # One that is like all the others is near every query on their subject, and answers few.
        "typical": matches.likeness - matches.likeness.mean(),
    }


def _hint_signals(probe: Probe, candidates: Sequence[Candidate], matches: Matches) -> Signals:
    """Whether the passage has what the query asked for in so many words."""
    query = probe.query
    codes = [query.terms.index(identifier) for identifier in query.identifiers]
    exact = [query.terms.index(term) for term in query.exact]
    times = np.array([candidate.occurred_at for candidate in candidates])
    return {
        "identifier": ((matches.counts[:, codes] > 0) * probe.rarities[codes]).max(1, initial=0),
        "exact": (matches.counts[:, exact] > 0) @ probe.rarities[exact] / max(len(exact), 1),
        "phrase": np.array([_phrase_share(probe, c.text) if c.text else 0 for c in candidates]),
        "kind": np.array([c.kind in query.kinds for c in candidates]) / max(len(query.terms), 1),
        "date": _nearness(times, query.period, days_after=0.5),
    }


def _context_signals(probe: Probe, candidates: Sequence[Candidate], matches: Matches) -> Signals:
    """A turn such as "Yes, since March" answers a query only together with those around it."""
    row_of = {(c.turn_of, c.position): row for row, c in enumerate(candidates) if c.turn_of}
    before, two_before, after = (
        np.array(
            [
                row_of.get((c.turn_of or 0, (c.position or 0) + step), row)
                for row, c in enumerate(candidates)
            ]
        )
        for step in (-1, -2, 1)
    )
    own = np.arange(len(candidates))
    window = matches.tokens[np.stack([own, before, two_before, after])].max(axis=0)
    _, session = np.unique([c.turn_of or 0 for c in candidates], return_inverse=True)
    session_tokens = np.full((session.max() + 1, matches.tokens.shape[1]), -1.0)
    np.maximum.at(session_tokens, session, matches.tokens)
    session_counts = np.zeros((session.max() + 1, matches.counts.shape[1]))
    np.add.at(session_counts, session, matches.counts)
    traits = np.array([candidate.traits for candidate in candidates])
    named = {name: _named_share(name, probe.query.terms) for name in {c.entity for c in candidates}}
    times = np.array([candidate.occurred_at for candidate in candidates])
    return {
        "nearby_turns": window @ matches.token_shares,
        "session": (session_tokens @ matches.token_shares)[session],
        "session_keywords": (session_counts / (session_counts + K1) @ matches.term_shares)[session],
        "answers_a_question": (traits[before] & Trait.ASKS > 0) * (before != own) * 1.0,
        "entity": np.array([named[candidate.entity] for candidate in candidates]),
        "told_at_date": _nearness(times, probe.query.period, days_after=7),
        "tells_when": (traits & Trait.TELLS_TIME > 0) * float(probe.query.asks_when),
    }


def _match(probe: Probe, candidates: Sequence[Candidate]) -> Matches:
    lengths = np.array([len(candidate.terms) // 8 for candidate in candidates])
    stored = np.frombuffer(b"".join(candidate.terms for candidate in candidates), dtype="<i8")
    places, columns = np.nonzero(stored[:, np.newaxis] == np.array(probe.term_ids, dtype=np.int64))
    counts = np.zeros((len(candidates), len(probe.term_ids)))
    np.add.at(counts, (np.repeat(np.arange(len(candidates)), lengths)[places], columns), 1)
    credits = probe.credits[np.newaxis]
    counts = counts[:, :, np.newaxis]
    counts = (np.where(credits == 1, counts, counts > 0) * credits).max(axis=1, initial=0)
    rows = vectors.from_halfvecs([candidate.vector for candidate in candidates])
    return Matches(
        cosines=(rows @ probe.vector).astype(float),
        likeness=(rows @ rows.mean(axis=0)).astype(float),
        tokens=_best_token_cosines(probe, candidates),
        counts=counts,
        lengths=lengths.astype(float),
        token_shares=_shares(probe.token_weights.astype(float)),
        term_shares=_shares(probe.rarities),
    )


def _best_token_cosines(probe: Probe, candidates: Sequence[Candidate]) -> Column:
    size = len(probe.vector)
    width = -(-size // 8)
    packed = np.frombuffer(b"".join(c.token_signs for c in candidates), np.uint8).reshape(-1, width)
    asked = np.ascontiguousarray(probe.tokens.T)
    blocks = (
        packed[at : at + _TOKENS_PER_BLOCK] for at in range(0, len(packed), _TOKENS_PER_BLOCK)
    )
    products = np.concatenate(
        [np.unpackbits(block, axis=1, count=size).astype(np.float32) @ asked for block in blocks]
    )
    starts = np.cumsum([0, *(len(candidate.token_signs) // width for candidate in candidates[:-1])])
    best = np.maximum.reduceat(products, starts, axis=0)
    # Bits are 0 and 1 where signs are -1 and 1.
    return (2 * best - asked.sum(axis=0)).astype(float) / (size**0.5 * SIGN_LOSS)


def _nearness(times: Column, period: Period | None, days_after: float) -> Column:
    """1 inside the period, fading quickly before it and over `days_after` days after it."""
    if period is None:
        return np.zeros(len(times))
    start, end = period.start.timestamp(), period.end.timestamp()
    years_back = np.maximum(np.round(((start + end) / 2 - times) / YEAR), 0) * period.every_year
    times = times + years_back * YEAR
    distance = np.maximum(start - times, 0) / DAY + np.maximum(times - end, 0) / DAY / days_after
    return np.exp(-distance) * np.where(years_back > 0, 0.8, 1)


def _phrase_share(probe: Probe, text: str) -> float:
    """How much of the query lies in quoted phrases that the text has word for word."""
    folded = " ".join(fold(text).split())
    quoted = sum(len(phrase) + 2 for phrase in probe.query.phrases if _has_phrase(folded, phrase))
    return min(quoted / len(probe.query.text), 1)


def _has_phrase(text: str, phrase: str) -> bool:
    """As whole words: "cat" is not in "certificate". Scripts without spaces have no such bounds."""
    return phrase in text and bool(
        regex.search(rf"{_WORD_EDGE}{regex.escape(phrase)}{_WORD_EDGE}", text)
    )


def _named_share(entity: str, query_terms: Sequence[str]) -> float:
    own = _entity_terms(entity)
    return len(own.intersection(query_terms)) / max(len(own), 1)


@cache_words
def _entity_terms(entity: str) -> frozenset[str]:
    return frozenset(terms(entity.replace("-", " ")))


def _shares(weights: Column) -> Column:
    return weights / max(weights.sum(), 1e-9)

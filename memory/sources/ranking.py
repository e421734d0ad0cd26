"""Score source passages for a query, on the scale of memories' scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Self

import numpy as np

from memory.models import Excerpt
from memory.search.passages import content_tokens
from memory.sources.excerpts import term_ids
from memory.text.encoding import Vector, get_encoder
from memory.text.encoding.encoder import SIGN_LOSS

MAX_TERMS = 48
RELATED = 0.3
CEILING = 0.84
# Passages are long and mixed, so their words count for more than their gist.
WEIGHTS = {"baseline": -2.6, "meaning": 3.0, "tokens": 5.0, "keywords": 0.5, "worth": 1.0}
WEIGHTS["date"] = 1.0
TOLD_WITHIN = timedelta(days=7)
"""People tell of a thing in the days after it happened."""
REPEATS_ABOVE = 0.8
"""The share of a passage's words that a better one has too."""

Period = tuple[datetime, datetime]


@dataclass(frozen=True)
class Question:
    vector: Vector
    tokens: Vector
    term_ids: list[int]
    period: Period | None = None
    """The days that it asks about."""

    @classmethod
    def of(cls, query: str, period: Period | None = None) -> Self:
        encoding = get_encoder().encode(query, is_query=True)
        return cls(encoding.vector, content_tokens(encoding), term_ids(query)[:MAX_TERMS], period)


def best(
    question: Question, excerpts: Sequence[Excerpt], limit: int, min_score: float
) -> list[tuple[Excerpt, float]]:
    """A session's summaries repeat each other, and each repeat would take another's place."""
    scored = [(excerpt, _score(signals(question, excerpt))) for excerpt in excerpts]
    chosen: list[tuple[Excerpt, float]] = []
    for excerpt, score in sorted(scored, key=lambda pair: -pair[1]):
        if score < min_score or len(chosen) == limit:
            break
        own = set(excerpt.terms)
        if all(len(own.intersection(one.terms)) <= REPEATS_ABOVE * len(own) for one, _ in chosen):
            chosen.append((excerpt, score))
    return chosen


def signals(question: Question, excerpt: Excerpt) -> dict[str, float]:
    shared = len(set(question.term_ids).intersection(excerpt.terms))
    keywords = shared / max(len(question.term_ids), 1)
    found = {"baseline": 1.0, "keywords": keywords, "worth": excerpt.worth}
    if question.period:
        found["date"] = _nearness(excerpt.document.date, *question.period)
    if excerpt.model != get_encoder().model_id:  # Until a worker has indexed it again.
        return found | {"meaning": keywords / 2, "tokens": keywords / 2}
    size = len(question.vector)
    packed = np.frombuffer(excerpt.token_signs, np.uint8).reshape(-1, -(-size // 8))
    signs = np.unpackbits(packed, axis=1, count=size).astype(np.float32) * 2 - 1
    cosines = question.tokens @ signs.T / (size**0.5 * SIGN_LOSS)
    meaning = np.asarray(excerpt.vector, dtype=np.float32) @ question.vector
    return found | {"meaning": float(meaning), "tokens": float(cosines.max(axis=1).mean())}


def _nearness(told_at: datetime, start: datetime, end: datetime) -> float:
    distance = max((start - told_at) / timedelta(days=1), (told_at - end) / TOLD_WITHIN, 0)
    return float(np.exp(-distance))


def _score(found: dict[str, float]) -> float:
    evidence = sum(WEIGHTS[name] * value for name, value in found.items())
    if found["keywords"] == 1:  # What has every word of the query is related to it.
        evidence = max(evidence, 0.01)
    odds = np.exp(evidence) * RELATED / (CEILING - RELATED)
    return float(CEILING * odds / (1 + odds))

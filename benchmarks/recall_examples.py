"""The signals of labelled queries, from recall's own stages but with the index held in memory."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import numpy as np
from django.utils import timezone

from benchmarks.corpora import Corpus, Question
from memory.models import Engram
from memory.recall import query, scoring, shortlist, signals
from memory.recall.probe import Encodings, Probe
from memory.recall.shortlist import Candidate
from memory.search import passages
from memory.search.bm25 import frequency_factor
from memory.search.scope import Scope
from memory.search.statistics import EVERY_PASSAGE, Statistics


@dataclass(frozen=True)
class Example:
    signals: dict[str, np.ndarray]
    candidates: list[Candidate]
    relevant: np.ndarray
    """For each candidate, whether its memory is."""
    wanted: int
    """How many memories are relevant, including any that the shortlist missed."""

    def matrix(self, names: Sequence[str]) -> np.ndarray:
        return np.stack([self.signals[name] for name in names], axis=1)

    def scores(self, weights: scoring.Weights) -> np.ndarray:
        return scoring.score(self.signals, self.candidates, 1, weights).scores

    def found(self, weights: scoring.Weights, k: int) -> int:
        order = np.argsort(-self.scores(weights))
        memories = {self.candidates[row].id: self.relevant[row] for row in order}
        return int(sum(list(memories.values())[:k]))


class Store:
    def __init__(self, memories: Sequence[dict[str, Any]]) -> None:
        sessions: dict[str, int] = defaultdict(lambda: len(sessions) + 1)
        self._passages = [
            (engram, part, passage)
            for place, memory in enumerate(memories)
            for engram in [_engram(place, memory, sessions[memory.get("session", "")])]
            for part, passage in enumerate(passages.passages_of(engram))
        ]
        self._vectors = np.array([passage.vector for _, _, passage in self._passages])
        self._postings = defaultdict(list)
        for row, (_, _, passage) in enumerate(self._passages):
            for term, count in Counter(passage.terms).items():
                self._postings[term].append((row, frequency_factor(count, len(passage.terms))))
        counts = Counter({term: len(rows) for term, rows in self._postings.items()})
        self._statistics = Statistics(counts + Counter({EVERY_PASSAGE: len(self._passages)}))

    def ask(self, question: Question) -> Example:
        statistics = self._statistics

        class InMemory(Probe):
            def _count(self, scope: Scope) -> Statistics:
                return statistics

        probe = InMemory(query.parse(question.query, timezone.now())[0], Scope(0, []), Encodings())
        candidates = [shortlist.as_candidate(*self._passages[row]) for row in self._best(probe)]
        relevant = np.array([one.id in question.relevant for one in candidates])
        measured = signals.measure(probe, candidates)
        lean = [
            one._replace(vector=b"", terms=b"", token_signs=b"", text=None) for one in candidates
        ]
        return Example(measured, lean, relevant, len(question.relevant))

    def _best(self, probe: Probe) -> list[int]:
        bm25 = np.zeros(len(self._passages))
        for term in probe.term_ids:
            for row, weight in self._postings.get(term, ()):
                bm25[row] += weight * self._statistics.rarity(term)
        cosines = self._vectors @ probe.vector
        rows = {row for row in np.argsort(-bm25)[: shortlist.BY_KEYWORD] if bm25[row]}
        rows |= set(np.argsort(-cosines)[: shortlist.BY_VECTOR])
        if period := probe.query.period:
            start, end = period.start, period.end + shortlist.TOLD_WITHIN
            dated = (r for r in np.argsort(-cosines) if start <= self._of(r).occurred_at <= end)
            rows |= set(list(dated)[: shortlist.BY_HINT])
        around = range(-shortlist.TURNS_AROUND, shortlist.TURNS_AROUND + 1)
        rows |= {
            row + step
            for row in rows
            for step in around
            if self._of(row).kind == "episode"
            and 0 <= row + step < len(self._passages)
            and self._of(row + step).session_id == self._of(row).session_id
        }
        return sorted(rows)

    def _of(self, row: int) -> Engram:
        return self._passages[row][0]


def collect(corpus: Corpus) -> list[Example]:
    store = Store(corpus.memories)
    return [store.ask(question) for question in corpus.every_question]


def _engram(place: int, memory: dict[str, Any], session_id: int) -> Engram:
    named = {name: memory[name] for name in ("kind", "entity", "tags", "cues") if name in memory}
    occurred_at = datetime.fromisoformat(memory.get("occurred_at", "2020-01-01"))
    return Engram(
        id=place,
        text=memory["text"],
        fingerprint=0,
        session_id=session_id,
        position=place,
        occurred_at=occurred_at.replace(tzinfo=occurred_at.tzinfo or UTC),
        **named,
    )

"""How likely each memory is to be needed for a task and its files.

Recall asks whether a memory answers a query. A task needs rules that it never mentions, so the same
signals are weighed anew, with the words of its files, by `benchmarks/fit_briefing.py`.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import regex
from django.utils import timezone

from memory.recall import scoring, signals
from memory.recall.probe import Encodings, Probe
from memory.recall.query import parse
from memory.recall.shortlist import Candidate, shortlist
from memory.search import keywords, statistics
from memory.search.bm25 import frequency_factor
from memory.search.scope import Scope
from memory.text.terms import term_id, terms

WEIGHTS = Path(__file__).with_name("weights.json")
BY_TASK = 25
BY_FILES = 25
OF_UNCONFIRMED = 10
MAX_FILE_WORDS = 40

_BREAK = regex.compile(r"[/._\s-]+")
_LANGUAGES = {
    "cs": "csharp",
    "js": "javascript",
    "kt": "kotlin",
    "md": "markdown docs",
    "py": "python",
    "rb": "ruby",
    "rs": "rust",
    "sh": "shell",
    "ts": "typescript",
    "tsx": "typescript",
    "yml": "yaml",
}
_SMALL_TALK = frozenset(
    terms(
        """agreed ahead alright approved awesome bye carry cheers continue cool done excellent fine
        go going good got great hello hey hi keep let lgtm looks lot makes many morning much next
        nice no nope not now ok okay perfect please proceed right sense sounds stop sure thank
        thanks thx try wait well works yeah yep yes"""
    )
)


@dataclass(frozen=True)
class Fit:
    signals: dict[str, float]
    chance: float
    score: float
    """As recall gives it."""


def says_something(task: str) -> bool:
    """ "Go ahead" is not about Go."""
    return not _SMALL_TALK.issuperset(terms(task))


def fits(
    task: str,
    files: Sequence[str],
    scope: Scope,
    also: Iterable[int],
    encodings: Encodings,
    *,
    has_unconfirmed: bool,
) -> dict[int, Fit]:
    """The task is encoded once. Its files are matched by their words, which does as well."""
    words = _words_of(files)
    if not (task or words):
        return {}
    probe = Probe(parse(task or words, timezone.now())[0], scope, encodings)
    file_terms = [term_id(term) for term in dict.fromkeys(terms(words))]
    counted = statistics.gather(scope, file_terms) if file_terms else probe.statistics
    # Found apart, so that however many were extracted, the others are the same.
    vouched = scope.where_usually("NOT e.unconfirmed")
    by_files = [key[0] for key in keywords.best(vouched, file_terms, counted, BY_FILES)]
    candidates = shortlist(probe, vouched, BY_TASK, [*also, *by_files])
    if has_unconfirmed:
        candidates += shortlist(probe, scope.where("e.unconfirmed"), OF_UNCONFIRMED, also)
    if not candidates:
        return {}
    measured = signals.measure(probe, candidates)
    scores = scoring.score(measured, candidates, probe.fingerprint, scoring.fitted_weights()).scores
    columns = {name: measured[name] for name in ("meaning", "tokens", "keywords")}
    columns["files"] = _file_words(candidates, file_terms, counted)
    return _best_passages(candidates, columns, scores)


@cache
def fitted_weights() -> dict[str, float]:
    return json.loads(WEIGHTS.read_text())


def _words_of(files: Sequence[str]) -> str:
    """A file's own name and its nearest folders say most, so they come first."""
    parts = [_BREAK.split(file)[::-1][:MAX_FILE_WORDS] for file in files]
    languages = [_LANGUAGES.get(part[0], "") for part in parts]
    nearest = sorted((place, word) for part in parts for place, word in enumerate(part))
    words = dict.fromkeys(filter(None, [*languages, *(word[:100] for _, word in nearest)]))
    return " ".join(list(words)[:MAX_FILE_WORDS])


def _file_words(
    candidates: Sequence[Candidate], file_terms: Sequence[int], counted: statistics.Statistics
) -> signals.Column:
    """BM25, as a share of those of the files' words that any memory has."""
    known = np.array([term for term in file_terms if counted.counts[term]], dtype=np.int64)
    rarities = np.array([counted.rarity(term) for term in known.tolist()])
    lengths = np.array([len(one.terms) // 8 for one in candidates])
    stored = np.frombuffer(b"".join(one.terms for one in candidates), dtype="<i8")
    places, columns = np.nonzero(stored[:, np.newaxis] == known)
    counts = np.zeros((len(candidates), len(known)))
    np.add.at(counts, (np.repeat(np.arange(len(candidates)), lengths)[places], columns), 1)
    return (
        frequency_factor(counts, lengths[:, np.newaxis] * 1.0) @ rarities / max(rarities.sum(), 1)
    )


def _best_passages(
    candidates: Sequence[Candidate], columns: Mapping[str, signals.Column], scores: signals.Column
) -> dict[int, Fit]:
    weights = fitted_weights()
    evidence = sum(column * weights[name] for name, column in columns.items()) + weights["bias"]
    chances = 1 / (1 + np.exp(-evidence))
    best_score = {candidates[row].id: float(scores[row]) for row in scores.argsort().tolist()}
    best_row = {candidates[row].id: row for row in chances.argsort().tolist()}
    return {
        engram_id: Fit(
            {name: float(column[row]) for name, column in columns.items()},
            float(chances[row]),
            best_score[engram_id],
        )
        for engram_id, row in best_row.items()
    }

"""Stage 4: turn signals into one absolute score.

Signals add up to evidence, where 0 is the border of relevance. `weights.json` holds the fitted
part, made by `benchmarks/fit_recall.py`. Hints have set weights, since they are the caller's word.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from memory.recall.shortlist import Candidate
from memory.recall.signals import Column, Signals

RELEVANT = 0.3
SAME_STATEMENT = 0.85
CEILING = 0.84
"""The most that a memory scores without passing the equivalence test."""

HINT_WEIGHTS = {"identifier": 2.0, "exact": 4.0, "phrase": 6.0, "kind": 4.0, "date": 3.0}
WEIGHTS_FILE = Path(__file__).with_name("weights.json")

_SPREAD = 3.0  # Evidence per unit of log-odds, so that good matches do not all hit the ceiling.
_RARE = 0.6


@dataclass(frozen=True)
class Weights:
    baseline: float
    statement: dict[str, float]
    turn: dict[str, float]


@dataclass(frozen=True)
class Scored:
    scores: Column
    contributions: Signals
    """Each signal's part of the evidence."""


@cache
def fitted_weights() -> Weights:
    return Weights(**json.loads(WEIGHTS_FILE.read_text()))


def score(
    signals: Signals, candidates: Sequence[Candidate], fingerprint: int, weights: Weights
) -> Scored:
    contributions = {name: signals[name] * weight for name, weight in weights.statement.items()}
    contributions["baseline"] = np.full(len(candidates), weights.baseline)
    turns = np.array([candidate.turn_of is not None for candidate in candidates])
    if turns.any():
        contributions = _in_context(contributions, signals, turns, weights)
    for name, weight in HINT_WEIGHTS.items():
        contributions[name] = signals[name] * weight
    contributions["literal_match"] = _literal_match(signals, _total(contributions))
    odds = np.exp(np.clip(_total(contributions) / _SPREAD, -30, 30))
    odds *= RELEVANT / (CEILING - RELEVANT)
    scores = CEILING * odds / (1 + odds)
    same = np.array([candidate.fingerprint == fingerprint for candidate in candidates])
    scores[same] = SAME_STATEMENT + (1 - SAME_STATEMENT) * np.clip(signals["meaning"][same], 0, 1)
    return Scored(scores, contributions)


def _in_context(alone: Signals, signals: Signals, turns: np.ndarray, weights: Weights) -> Signals:
    """Context decides the order of turns, and the best of them read alone sets their level.

    That puts turns and statements on one scale, so a namespace may mix them.
    """
    in_context = {name: signals[name] * weight for name, weight in weights.turn.items()}
    shift = _total(alone)[turns].max() - _total(in_context)[turns].max()
    in_context["baseline"] = np.full(len(turns), shift)
    return {
        name: np.where(turns, in_context.get(name, 0), alone.get(name, 0))
        for name in alone | in_context
    }


def _literal_match(signals: Signals, evidence: Column) -> Column:
    """What has every word, the whole phrase or a rare identifier of the query is relevant."""
    literal = (signals["coverage"] > 0.999) | (signals["phrase"] > 0.8)
    literal |= signals["identifier"] > _RARE
    just_relevant = np.exp(np.minimum(evidence - 1, 0) / 10)  # Above 0, and in the same order.
    return np.where(literal, np.maximum(just_relevant - evidence, 0), 0.0)


def _total(contributions: Signals) -> Column:
    return np.sum(list(contributions.values()), axis=0)

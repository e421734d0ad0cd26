"""Stage 4: turn signals into one absolute score.

Signals add up to evidence, where 0 is the border of relevance. `weights.json` holds the fitted
part, made by `benchmarks/fit_recall.py`. Hints have set weights, since they are the caller's word.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from memory.recall.shortlist import Candidate
from memory.recall.signals import Column, Signals
from memory.recall.weights import Weights, fitted_weights

__all__ = ["CEILING", "RELEVANT", "SAME_STATEMENT", "Scored", "Weights", "fitted_weights", "score"]

RELEVANT = 0.3
SAME_STATEMENT = 0.85
CEILING = 0.84
"""The most that a memory scores without passing the equivalence test."""

HINT_WEIGHTS = {"identifier": 2.0, "exact": 4.0, "phrase": 6.0, "kind": 4.0, "date": 3.0}

_SPREAD = 3.0  # Evidence per unit of log-odds, so that good matches do not all hit the ceiling.
_RARE = 0.6
_UNKNOWN_NAME = -1.5  # A question about Norway is seldom answered where nothing mentions it.
_CUE = -2.0  # Keeps "Which database do we use?" from "Which package manager do we use?".


@dataclass(frozen=True)
class Scored:
    scores: Column
    contributions: Signals
    """Each signal's part of the evidence."""
    related: np.ndarray
    """Whether it would be relevant among few memories."""


def score(
    signals: Signals, candidates: Sequence[Candidate], fingerprint: int, weights: Weights
) -> Scored:
    turns = np.array([candidate.turn_of is not None for candidate in candidates])
    alone = _weighted(signals, weights.statement | {"unknown_name": _UNKNOWN_NAME})
    if turns.any():
        alone = _in_context(alone, signals, turns, weights)
    # A turn seldom states its answer, so it keeps its level however many there are.
    crowding = signals["crowding"] * ~turns
    crowded = _in_a_crowd(signals, weights)
    hints = _weighted(signals, HINT_WEIGHTS)
    hints["cue"] = signals["cue"] * _CUE * (1 - crowding / 2)  # As the crowded weights are smaller.
    contributions = hints | {
        name: (1 - crowding) * alone.get(name, 0) + crowding * crowded.get(name, 0)
        for name in alone | crowded
    }
    contributions["literal_match"] = _literal_match(signals, _total(contributions))
    odds = np.exp(np.clip(_total(contributions) / _SPREAD, -30, 30))
    odds *= RELEVANT / (CEILING - RELEVANT)
    scores = CEILING * odds / (1 + odds)
    same = np.array([candidate.fingerprint == fingerprint for candidate in candidates])
    scores[same] = SAME_STATEMENT + (1 - SAME_STATEMENT) * np.clip(signals["meaning"][same], 0, 1)
    return Scored(scores, contributions, related=_total(alone | hints) >= 0)


def _weighted(signals: Signals, weights: dict[str, float]) -> Signals:
    return {name: signals[name] * weight for name, weight in weights.items()}


def _in_a_crowd(signals: Signals, weights: Weights) -> Signals:
    """What orders statements best is not what best tells whether any of them is an answer."""
    order = _weighted(signals, weights.crowded)
    level = sum(signals[name].max() * weight for name, weight in weights.crowded_level.items())
    return order | {"baseline": signals["baseline"] * (level - _total(order).max())}


def _in_context(alone: Signals, signals: Signals, turns: np.ndarray, weights: Weights) -> Signals:
    """Context decides the order of turns, and the best of them read alone sets their level.

    That puts turns and statements on one scale, so a namespace may mix them.
    """
    in_context = _weighted(signals, weights.turn)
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

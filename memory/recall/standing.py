"""After relevance, a memory's standing: its strength, a dispute, or a newer rival.

None of these carries a score across the border of relevance, or up to that of sameness.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from memory.models import Flag
from memory.recall.ranking import Ranked
from memory.recall.scoring import CEILING, RELEVANT, SAME_STATEMENT
from memory.strength import curve

TIE = 0.02
"""Scores that differ by less than this are ordered by strength."""
_STEP = 0.0001

Fields = Mapping[str, Any]


def adjust(ranked: Sequence[Ranked], memories: Mapping[int, Fields]) -> list[Ranked]:
    scores = {one.id: _by_standing(one, memories[one.id]) for one in ranked}
    _put_newer_first(scores, {one.id: one for one in ranked if not one.listed}, memories)
    adjusted = (replace(one, score=scores[one.id]) for one in ranked)
    return sorted(adjusted, key=lambda one: -one.score)


def _by_standing(ranked: Ranked, memory: Fields) -> float:
    score = ranked.score
    if ranked.listed and "newest" in ranked.contributions:
        return score
    if _is_disputed(memory):  # Below every undisputed memory that is relevant.
        return RELEVANT + (score - RELEVANT) / 500 if score >= RELEVANT else score / 2
    if not RELEVANT <= score < SAME_STATEMENT:
        return score
    return min(max(score + TIE * (memory["strength"] - curve.INITIAL), RELEVANT + 0.002), CEILING)


def _put_newer_first(
    scores: dict[int, float], ranked: Mapping[int, Ranked], memories: Mapping[int, Fields]
) -> None:
    relevant = [
        one for one in ranked if scores[one] >= RELEVANT and not _is_disputed(memories[one])
    ]
    by_age = sorted(relevant, key=lambda one: (memories[one]["occurred_at"], one))
    for place, newer in enumerate(by_age):
        flags = memories[newer]["flags"]
        rivals = {flag["other"] for flag in flags if flag["reason"] == Flag.Reason.CONFLICT}
        older = [
            one
            for one in by_age[:place]
            if str(memories[one]["id"]) in rivals and not _is_asked_for(ranked[one], ranked[newer])
        ]
        best = max((scores[one] for one in older), default=0)
        if best >= scores[newer]:
            scores[newer] = max(scores[newer], min(best, CEILING) + _STEP)
            scores.update({one: min(scores[one], scores[newer] - _STEP) for one in older})


def _is_asked_for(older: Ranked, newer: Ranked) -> bool:
    """Whether the query names what sets the older apart, such as its error code or its date."""
    return older.coverage > newer.coverage + 1e-6 or any(
        older.contributions[hint] > newer.contributions[hint] + 0.5 for hint in ("date", "phrase")
    )


def _is_disputed(memory: Fields) -> bool:
    return any(flag["reason"] == Flag.Reason.DISPUTED for flag in memory["flags"])

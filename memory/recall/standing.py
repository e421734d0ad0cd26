"""After relevance, a memory's standing: its strength, a dispute, or a newer rival.

Only contradicting a relevant memory makes one relevant, and nothing makes it the same.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any
from uuid import UUID

from memory.models import Flag
from memory.reading.records import UNCONFIRMED
from memory.recall.ranking import Ranked
from memory.recall.scoring import CEILING, RELEVANT, SAME_STATEMENT
from memory.strength import curve
from memory.text.comparison import announces_a_change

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


def unseen_rivals(ranked: Sequence[Ranked], memories: Mapping[int, Fields]) -> set[UUID]:
    """What contradicts a relevant memory, and may share no word with the query."""
    relevant = (one.id for one in ranked if one.score >= RELEVANT and not one.listed)
    rivals = {rival for one in relevant if one in memories for rival in _rivals(memories[one])}
    return rivals - {memory["id"] for memory in memories.values()}


def outdated_by(memory_id: int, memories: Mapping[int, Fields]) -> int | None:
    """The newest of these memories that contradicts it and came after it."""
    rivals = _rivals(memories[memory_id])
    contenders = [
        one for one, other in memories.items() if other["id"] in rivals and not _is_disputed(other)
    ]
    newest = max([memory_id, *contenders], key=lambda one: (memories[one]["occurred_at"], one))
    return None if newest == memory_id else newest


def _put_newer_first(
    scores: dict[int, float], ranked: Mapping[int, Ranked], memories: Mapping[int, Fields]
) -> None:
    undisputed = [one for one in ranked if not _is_disputed(memories[one])]
    by_age = sorted(undisputed, key=lambda one: (memories[one]["occurred_at"], one))
    for place, newer in enumerate(by_age):
        rivals = _rivals(memories[newer])
        if not rivals or (scores[newer] < RELEVANT and _is_unconfirmed(memories[newer])):
            continue
        is_news = announces_a_change(memories[newer]["text"])
        older = [
            one
            for one in by_age[:place]
            if memories[one]["id"] in rivals
            and scores[one] >= RELEVANT
            and not _is_asked_for(ranked[one], ranked[newer], is_news)
        ]
        best = max((scores[one] for one in older), default=-1)
        if best >= scores[newer]:
            scores[newer] = max(scores[newer], min(best, CEILING) + _STEP)
            scores.update({one: min(scores[one], scores[newer] - _STEP) for one in older})


def _is_asked_for(older: Ranked, newer: Ranked, is_news: bool) -> bool:
    """Whether the query names what sets the older apart, such as its error code or its date.

    News of a change seldom repeats the words that the old fact is asked for with.
    """
    return (not is_news and older.coverage > newer.coverage + 1e-6) or any(
        older.contributions[hint] > newer.contributions[hint] + 0.5
        for hint in ("date", "phrase", "exact")
    )


def _rivals(memory: Fields) -> set[UUID]:
    return {UUID(one["other"]) for one in memory["flags"] if one["reason"] == Flag.Reason.CONFLICT}


def _is_unconfirmed(memory: Fields) -> bool:
    return any(flag["reason"] == UNCONFIRMED for flag in memory["flags"])


def _is_disputed(memory: Fields) -> bool:
    disputes = (flag for flag in memory["flags"] if flag["reason"] == Flag.Reason.DISPUTED)
    return any(not flag["waits"] for flag in disputes)

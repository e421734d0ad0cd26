"""Turn what was found into the items that could go into a briefing, each group's best first."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from uuid import UUID

from django.utils import timezone

from accounts.principal import Principal
from memory.access.visibility import Sight
from memory.briefing.fitting import Fit
from memory.briefing.items import GROUP_OF_KIND, Group, Item
from memory.briefing.survey import Survey
from memory.graph import concepts
from memory.models import Origin
from memory.reading import records
from memory.reading.records import Memory
from memory.recall.scoring import RELEVANT
from memory.text.inference import infer_generality
from memory.text.temporary import lasts_until

WORTH_A_GUESS = 0.015
"""The chance from which a rule is shown for a task with files, if there is room."""
NEARLY_RELEVANT = 0.2
"""The score from which it is shown without files, if another is relevant."""
FOR_THESE_PATHS = 0.1
"""Added to the chance of a rule that someone wrote for these very files."""

Memories = Mapping[int, Memory]


def worth_showing(found: Survey, fits: Mapping[int, Fit], *, has_paths: bool) -> dict[int, Fit]:
    """Files show that there is work to do. Without them, the prompt may be idle."""
    is_about_something = any(fit.score >= RELEVANT for fit in fits.values())

    def is_wanted(fit: Fit) -> bool:
        if has_paths:
            return fit.chance >= WORTH_A_GUESS
        return is_about_something and fit.score >= NEARLY_RELEVANT

    return {
        engram_id: fit
        for engram_id, fit in sorted(fits.items(), key=lambda pair: -pair[1].chance)
        if fit.score >= RELEVANT or engram_id in found.scoped or is_wanted(fit)
    }


def load(principal: Principal, ids: list[int]) -> dict[int, Memory]:
    loaded = records.load_fields(principal, list(dict.fromkeys(ids)))
    memories = {engram_id: Memory(**fields) for engram_id, fields in loaded.items()}
    return {engram_id: memory for engram_id, memory in memories.items() if is_in_force(memory)}


def is_in_force(memory: Memory) -> bool:
    """What held for "this week" goes after that week, unless someone keeps it pinned or filed."""
    if memory.is_withheld:
        return False
    end = lasts_until(memory.text, memory.occurred_at)
    return end is None or end > timezone.now() or memory.pinned or memory.mirrored


def items(found: Survey, fits: Mapping[int, Fit], memories: Memories) -> list[Item]:
    return [
        *_standing(found, memories),
        *_fitting(found, fits, memories),
        *_news(found, memories),
    ]


def recent_concepts(sight: Sight, limit: int) -> list[Item]:
    labels = concepts.recent_labels(sight, limit)
    return [Item(Group.CONCEPTS, label, "It was mentioned lately.") for label in labels]


def _among(ids: list[int], memories: Memories) -> list[Memory]:
    return [memories[one] for one in dict.fromkeys(ids) if one in memories]


def _standing(found: Survey, memories: Memories) -> Iterator[Item]:
    for memory in _among(found.pinned, memories):
        yield Item(Group.PINNED, memory.text, "It is pinned.", memory)
    for memory in _among(found.stated, memories):
        why = "A person, or its file, says that it applies to every change."
        yield Item(Group.STANDING, memory.text, why, memory)
    for memory in _among(found.inferred, memories):
        why = "Its wording suggests that it applies to nearly every change."
        chance = infer_generality(memory.text, memory.heading)
        yield Item(Group.STANDING, memory.text, why, memory, worth=chance, is_guess=True)


def _fitting(found: Survey, fits: Mapping[int, Fit], memories: Memories) -> Iterator[Item]:
    for engram_id, fit in fits.items():
        memory = memories.get(engram_id)
        if memory and (fit.score >= RELEVANT or memory.origin != Origin.EXTRACTED):
            is_scoped = engram_id in found.scoped
            yield Item(
                Group.FITTING,
                memory.text,
                _why_it_fits(fit, is_scoped),
                memory,
                date=None if memory.origin == Origin.IMPORTED else memory.occurred_at.date(),
                worth=fit.chance + FOR_THESE_PATHS * is_scoped,
                is_guess=fit.score < RELEVANT and not is_scoped,
            )


def _why_it_fits(fit: Fit, is_scoped: bool) -> str:
    closeness = "is relevant to" if fit.score >= RELEVANT else "may bear on"
    reasons = [
        *(["Its paths cover these files."] if is_scoped else []),
        *(["It has words of these files' paths."] if fit.signals["files"] > 0.05 else []),
        f"It {closeness} the task (score {fit.score:.2f}).",
    ]
    return " ".join(reasons)


def _news(found: Survey, memories: Memories) -> Iterator[Item]:
    for memory in _among(found.changed, memories):
        if GROUP_OF_KIND[memory.kind] not in (Group.TASKS, Group.ACTIVITY):
            why = "Its text was changed lately."
            yield Item(Group.CHANGES, memory.text, why, memory, memory.updated_at.date())
    latest = _among([*found.news, *found.unconfirmed], memories)
    for memory in sorted(latest, key=_prominence, reverse=True):
        why = "It is among the newest or the strongest of its kind."
        yield Item(GROUP_OF_KIND[memory.kind], memory.text, why, memory, memory.occurred_at.date())


def _prominence(memory: Memory) -> tuple[float, float, datetime, UUID]:
    strength = 0 if GROUP_OF_KIND[memory.kind] == Group.ACTIVITY else memory.strength
    likelihood = memory.confidence if memory.is_unconfirmed else 1
    return strength, likelihood, memory.occurred_at, memory.id

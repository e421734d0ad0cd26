"""Learn cues from feedback. They help everyone's recall, but only their asker is shown them."""

from collections.abc import Callable

from accounts.principal import Principal
from memory.models import Engram, LearnedCue
from memory.search import index
from memory.strength import uses
from memory.text.comparison import canonical
from memory.text.fields import MAX_CUE_CHARS, MAX_LEARNED_CUES
from memory.text.terms import terms


def learn(principal: Principal, engram: Engram, reinforcement_id: int | None) -> None:
    """From the query with which the caller last found this locked memory. The oldest gives way."""
    query = _last_query(principal, engram)
    known = [engram.text, *engram.cues, *(cue["text"] for cue in engram.learned_cues)]
    if len(query) > MAX_CUE_CHARS or not terms(query) or canonical(query) in map(canonical, known):
        return
    cue = LearnedCue(text=query, actor=principal.actor, reinforcement=reinforcement_id)
    _set(engram, [*engram.learned_cues, cue][-MAX_LEARNED_CUES:])


def unlearn(principal: Principal, engram: Engram) -> None:
    """The memory was no answer to the query with which the caller last found it."""
    query = canonical(_last_query(principal, engram))
    drop(engram, lambda cue: canonical(cue["text"]) == query)


def drop(engram: Engram, is_unwanted: Callable[[LearnedCue], bool]) -> None:
    _set(engram, [cue for cue in engram.learned_cues if not is_unwanted(cue)])


def _last_query(principal: Principal, engram: Engram) -> str:
    return " ".join(uses.last_query(principal, engram).split())


def _set(engram: Engram, cues: list[LearnedCue]) -> None:
    if cues != engram.learned_cues:
        engram.learned_cues = cues
        engram.save(update_fields=["learned_cues"])
        index.replace(engram)

"""What callers say of a memory that they were served."""

from typing import Literal
from uuid import UUID

from pydantic import Field

from accounts.base.inputs import Input
from accounts.principal import Principal, Scope
from accounts.tenancy import enter_team
from memory import access
from memory.changes import cues, proposing
from memory.changes.history import Change, has_faded
from memory.models import Engram, Flag, Reinforcement
from memory.reading import records
from memory.reading.records import Memory
from memory.strength.reinforcement import reinforce


class Feedback(Input):
    signal: Literal["helpful", "irrelevant", "wrong"] = Field(
        description="wrong sends it to a person for review."
    )


def give_feedback(principal: Principal, memory_id: UUID, feedback: Feedback) -> Memory:
    principal.require(Scope.WRITE, "give feedback")
    with enter_team(principal.team_id), Change(principal, feedback.signal) as change:
        engram = access.find(principal, memory_id, lock=True)
        if not engram.namespace.subject:
            principal.require_unbound("give feedback on a shared memory")
        counted = None
        if feedback.signal == "wrong":
            _dispute(change, engram)
        elif counted := reinforce(principal, engram, Reinforcement.Cause(feedback.signal)):
            change.note(engram, after={"reinforcement": counted.id})
        if feedback.signal == "helpful":
            cues.learn(principal, engram, counted.id if counted else None)
            change.confirm([engram])
            if has_faded(engram):
                change.set_state([engram], "restored", status=engram.live_status)
        elif feedback.signal == "irrelevant":
            cues.unlearn(principal, engram)
        return records.load(principal, [engram.id])[0]


def _dispute(change: Change, engram: Engram) -> None:
    """What an admin has pinned or approved is marked and queued, but stays until one agrees."""
    waits = proposing.is_guarded(change.principal, engram)
    disputes = engram.flags.filter(reason=Flag.Reason.DISPUTED, settled_at=None)
    if not (disputes if waits else disputes.filter(Flag.WITHHOLDING)).exists():
        change.raise_flag(engram, Flag.Reason.DISPUTED, details={"waits": True} if waits else {})


def note_neutral(principal: Principal, memory_id: UUID) -> None:
    """It shows in the memory's history, and changes nothing."""
    principal.require(Scope.WRITE, "give feedback")
    with enter_team(principal.team_id), Change(principal, "neutral") as change:
        change.note(access.find(principal, memory_id))

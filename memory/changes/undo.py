"""Undo a change, from its events."""

from typing import Any
from uuid import UUID

from pydantic import BaseModel, Field

from accounts.base.errors import Conflict, NotFound
from accounts.principal import Principal, Scope
from accounts.tenancy import enter_team
from memory import access, strength
from memory.access import namespaces
from memory.changes import cues, proposing
from memory.changes.history import RETIRED, Change, content_in, content_of, is_imported, typed
from memory.models import Engram, Event, Flag, Namespace, Reinforcement, Status

_REVIEWERS_FIELDS = {"pinned", "held", "namespace_id"}


class Undone(BaseModel):
    change: UUID = Field(description="The undoing is a change too, and can be undone.")
    undone: int = Field(description="Memories.")
    skipped: list[UUID] = Field(description="Memories that have changed again since.")


def undo(principal: Principal, change_id: UUID, action: str = "undone") -> Undone:
    """A memory that has changed since is left alone, so that no later work is overwritten."""
    with enter_team(principal.team_id), Change(principal, action) as change:
        events = Event.objects.filter(change=change_id)
        is_move = events.filter(after__has_key="namespace_id").exists()
        namespaces.hold_still(principal.team_id, to_reorganise=is_move)
        changed = access.to_change(principal).filter(uuid__in=events.values("memory"))
        engrams = {engram.uuid: engram for engram in changed}
        steps: dict[UUID, list[Event]] = {memory_id: [] for memory_id in engrams}
        for event in events.order_by("-id"):
            steps.get(event.memory, []).append(event)
        if not steps:
            raise NotFound("There is no change with this id.", field="id")
        if is_imported(change_id):  # Its events are whatever the file said.
            raise Conflict("This change came with an import, and cannot be undone.", field="id")
        skipped = [one for one, engram in engrams.items() if not _still_holds(engram, steps[one])]
        for memory_id, engram in engrams.items():
            _require_right(principal, engram, steps[memory_id])
        if len(skipped) == len(engrams):
            raise Conflict("This was undone already, or has been changed again since.", field="id")
        _revert_all(change, [(engrams[one], steps[one]) for one in engrams.keys() - set(skipped)])
    return Undone(change=change.id, undone=len(engrams) - len(skipped), skipped=skipped)


def _require_right(principal: Principal, engram: Engram, events: list[Event]) -> None:
    principal.require(Scope.WRITE, "undo a change")
    if engram.namespace.is_personal:
        return
    own = all(
        event.user_id == principal.user_id and (event.user_id or event.key_id == principal.key_id)
        for event in events
    )
    withdraws_a_doubt = all(
        event.after.get("open") or event.after.keys() & {"reinforcement", "unconfirmed"}
        for event in events
    )
    guarded = proposing.is_guarded(principal, engram)
    reviewers = any(_REVIEWERS_FIELDS & event.after.keys() for event in events)
    if not own or reviewers or (guarded and not withdraws_a_doubt):
        principal.require(Scope.ADMIN, "undo this change")


def _still_holds(engram: Engram, newest_first: list[Event]) -> bool:
    state: dict[str, Any] = {}
    for event in reversed(newest_first):
        if not _is_about_state(event) and not _detail_holds(engram, event):
            return False
        state |= event.after if _is_about_state(event) else {}
    namespace_ids = [
        event.before["namespace_id"] for event in newest_first if "namespace_id" in event.before
    ]
    successors = [
        event.before["superseded_by_id"]
        for event in newest_first
        if event.before.get("superseded_by_id")
    ]
    return (
        all(getattr(engram, name) == value for name, value in state.items())
        and all(Namespace.objects.filter(id=one, deleted_at=None).exists() for one in namespace_ids)
        and all(Engram.objects.filter(id=one).exists() for one in successors)
    )


def _is_about_state(event: Event) -> bool:
    return bool(event.after) and not event.after.keys() & {"version", "flag", "reinforcement"}


def _detail_holds(engram: Engram, event: Event) -> bool:
    if "version" in event.after:  # By content, so that edits can be undone one after another.
        made = engram.versions.filter(number=event.after["version"]).first()
        return made is None or content_in(made) == content_of(engram)
    if "flag" in event.after:
        return Flag.objects.filter(
            id=event.after["flag"], settled_at__isnull=event.after["open"]
        ).exists()
    if "reinforcement" in event.after:
        return Reinforcement.objects.filter(id=event.after["reinforcement"]).exists()
    first = engram.versions.filter(number=1).first()
    is_unedited = first is None or content_in(first) == content_of(engram)
    return event.action == "created" and engram.status not in RETIRED and is_unedited


def _revert_all(change: Change, work: list[tuple[Engram, list[Event]]]) -> None:
    """Memories that return to one state are updated together, as after forgetting thousands."""
    by_state: dict[tuple[tuple[str, Any], ...], list[Engram]] = {}
    for engram, newest_first in work:
        state: dict[str, Any] = {}
        for event in newest_first:
            if _is_about_state(event):
                state |= event.before
            elif event.action == "created":
                state["status"] = Status.FORGOTTEN
            else:
                _revert_detail(change, engram, event)
        by_state.setdefault(tuple(sorted(state.items())), []).append(engram)
    for earlier, engrams in by_state.items():
        change.set_state(engrams, **dict(earlier))


def _revert_detail(change: Change, engram: Engram, event: Event) -> None:
    if "version" in event.after:
        if Scope.ADMIN not in change.principal.scopes:
            change.set_state([engram], "unreviewed", reviewed=False)
        change.set_content(
            engram, typed(content_in(engram.versions.get(number=event.before["version"])))
        )
    elif "flag" in event.after:
        change.set_flags(Flag.objects.filter(id=event.after["flag"]), is_open=event.before["open"])
    else:
        Reinforcement.objects.filter(id=event.after["reinforcement"]).delete()
        cues.drop(engram, lambda cue: cue["reinforcement"] == event.after["reinforcement"])
        strength.refresh([engram])
        change.note(engram, action="feedback_withdrawn")

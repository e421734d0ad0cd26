"""What saying a thing again does to the locked memory that says it already."""

from datetime import datetime
from typing import Any

from memory.access.visibility import MEMORY, Viewer
from memory.changes import pairs, proposing
from memory.changes.history import ADOPTED, Change
from memory.models import LIVE, Engram, Origin, Status
from memory.strength import reinforcement, uses
from memory.text.fields import MAX_CUES, MAX_TAGS
from memory.writing.drafts import Draft
from memory.writing.ways import Imported, Said, Told, Way


def repeat(change: Change, draft: Draft, way: Way) -> None:
    if draft.repeated is None:
        return
    if isinstance(way, Imported):
        _import_again(change, draft.engram, draft.repeated)
    else:
        _say_again(change, draft, way)


def _import_again(change: Change, stored: Engram, new: Engram) -> None:
    """It is confirmed, and lasts as long as the file says. Undoing the import leaves both."""
    if new.origin != Origin.IMPORTED:
        return
    with Change(change.principal, "edited") as edit:
        edit.confirm([stored])
        if stored.status in LIVE and new.status in LIVE:
            _add_to(edit, stored, _longer_life(stored, new.expires_at))


def _say_again(change: Change, draft: Draft, way: Way) -> None:
    """Saying a thing again may strengthen it, brings it back from the archive, and may pin it."""
    is_meant = isinstance(way, Said)
    if reinforcement.relearn(change.principal, draft.engram, draft.new.session):
        change.confirm([draft.engram])
    is_adopted = is_meant and draft.engram.origin == Origin.EXTRACTED
    if is_adopted and (
        draft.new.pinned or not uses.was_just_served(change.principal, draft.engram)
    ):
        change.set_state([draft.engram], "confirmed", origin=Origin.SAVED, unconfirmed=False)
    if is_meant and draft.engram.origin == Origin.IMPORTED:
        # Undoing its import now leaves it. The note is no part of what this write's undo reverses.
        with Change(change.principal, ADOPTED) as adoption:
            adoption.note(draft.engram)
    if draft.engram.status == Status.ARCHIVED:
        change.set_state([draft.engram], "restored", status=draft.engram.live_status)
    if draft.new.pinned:
        change.set_state([draft.engram], "pinned", pinned=True)
    if isinstance(way, Said | Told):
        viewer = Viewer(change.principal.actor)
        rivals = [one for one in pairs.rivals(draft.engram) if MEMORY.shows(viewer, one)]
        draft.conflicts = [rival.id for rival in rivals]
        _add_to(change, draft.engram, _additions(draft) | _current_again(change, draft, rivals))


def _current_again(change: Change, draft: Draft, rivals: list[Engram]) -> dict[str, Any]:
    """A fact that has changed back is newer than what it had changed to."""
    now = draft.new.occurred_at or change.at
    is_overtaken = any(draft.engram.occurred_at <= rival.occurred_at < now for rival in rivals)
    return {"occurred_at": now} if is_overtaken else {}


def _add_to(change: Change, engram: Engram, additions: dict[str, Any]) -> None:
    """A rule that is pinned for the team stays as its admin worded it."""
    if additions and not (engram.pinned and proposing.is_guarded(change.principal, engram)):
        proposing.edit(change, engram, additions)


def _longer_life(stored: Engram, expires_at: datetime | None) -> dict[str, Any]:
    """What is said again without an end no longer has one."""
    outlasts = stored.expires_at and (expires_at is None or expires_at > stored.expires_at)
    return {"expires_at": expires_at} if outlasts else {}


def _additions(draft: Draft) -> dict[str, Any]:
    """A repeat's new tags, cues and later expiry are kept, or its writer could not find it."""
    stored, new = draft.engram, draft.new
    additions: dict[str, Any] = {}
    if (tags := list(dict.fromkeys([*stored.tags, *new.tags]))[:MAX_TAGS]) != stored.tags:
        additions["tags"] = tags
    if (cues := list(dict.fromkeys([*stored.cues, *new.cues]))[:MAX_CUES]) != stored.cues:
        additions["cues"] = cues
    return additions | _longer_life(stored, new.expires_at)

"""Every change to a memory passes through here, and leaves an event that can undo it."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any
from uuid import UUID, uuid5

from django.db.models import QuerySet
from django.utils import timezone
from uuid6 import uuid7

from accounts.base import sql
from accounts.principal import Principal
from memory import strength
from memory.access import quota
from memory.graph import queue
from memory.models import (
    LIVE,
    Embedding,
    Engram,
    Event,
    Flag,
    Mention,
    Posting,
    Status,
    Strength,
    Tombstone,
    Version,
)
from memory.search import index
from memory.sources import documents
from memory.text.comparison import fingerprint
from memory.text.inference import infer_generality

CONTENT_FIELDS = (
    "text",
    "kind",
    "entity",
    "heading",
    "tags",
    "cues",
    "paths",
    "confidence",
    "metadata",
    "source",
    "occurred_at",
    "expires_at",
)
_INDEXED_FIELDS = {"text", "entity", "heading", "tags", "cues"}
_ADDED_FIELDS: dict[str, Any] = {"cues": [], "paths": []}
"""Versions that an earlier release made lack these."""
ADOPTED = "adopted"
FADED = "faded"
REREAD = "reread"
IMPORTED = "imported"
SYNCED = "synced"
IMPORT_UNDONE = "import_undone"
RETIRED = (Status.SUPERSEDED, Status.FORGOTTEN)


class Change:
    """One action on any number of locked memories. Use it as a context manager, inside the team."""

    def __init__(self, principal: Principal, action: str, continuing: UUID | None = None) -> None:
        self.id = continuing or uuid7()
        self.at = timezone.now()
        self.principal = principal
        self._action = action
        self._events: list[Event] = []

    def __enter__(self) -> "Change":
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        if error_type is None:
            self.flush()

    def flush(self) -> None:
        sql.insert(self._events)
        self._events = []

    def note(
        self,
        engram: Engram,
        before: Mapping[str, Any] | None = None,
        after: Mapping[str, Any] | None = None,
        action: str | None = None,
    ) -> None:
        if self.principal.is_bound and not engram.namespace.subject:
            self.principal.require_unbound("change a shared memory")
        self._events.append(
            Event(
                change=self.id,
                action=action or self._action,
                memory=engram.uuid,
                before=plain(before or {}),
                after=plain(after or {}),
                at=self.at,
                **self.principal.attribution,
            )
        )

    def set_state(self, engrams: Iterable[Engram], action: str | None = None, **state: Any) -> int:
        """Change fields that hold no text. Returns how many memories were not so already."""
        changed = [e for e in engrams if any(getattr(e, name) != state[name] for name in state)]
        if not changed:
            return 0
        if "status" in state:
            returning = sum(e.status == Status.FORGOTTEN != state["status"] for e in changed)
            quota.require_room(self.principal.team_id, returning)
            state["retired_at"] = self.at if state["status"] in RETIRED else None
        noted = {name: value for name, value in state.items() if name != "retired_at"}
        if state.get("status") in LIVE or state.get("pinned") is False:
            state["learned_at"] = self.at  # Or the next sweep would archive it again.
        for engram in changed:
            self.note(engram, {name: getattr(engram, name) for name in noted}, noted, action)
            for name, value in state.items():
                setattr(engram, name, value)
        ids = [engram.id for engram in changed]
        Engram.objects.filter(id__in=ids).update(**state)
        if "namespace_id" in state:
            _move_derived_rows(self.principal.team_id, ids, state["namespace_id"])
        if "held" in state:
            documents.follow_review({one.document_id for one in changed if one.document_id})
        if state.keys() & {"learned_at", "pinned", "unconfirmed", "mirror_digest", "namespace_id"}:
            strength.refresh(changed)
        return len(changed)

    def confirm(self, engrams: Iterable[Engram]) -> None:
        """End the probation of extracted memories."""
        self.set_state(engrams, "confirmed", unconfirmed=False)

    def raise_flag(self, engram: Engram, reason: Flag.Reason, **fields: Any) -> None:
        flag = Flag.objects.create(
            engram=engram, reason=reason, **fields, **self.principal.attribution
        )
        self._flag_changed(flag, engram, f"flagged_{reason}", is_open=True)

    def set_flags(self, flags: QuerySet[Flag], *, is_open: bool = False) -> int:
        """Settle flags, or reopen them."""
        changed = list(flags.filter(settled_at__isnull=not is_open).select_related("engram"))
        Flag.objects.filter(id__in=[flag.id for flag in changed]).update(
            settled_at=None if is_open else self.at
        )
        for flag in changed:
            action = f"{'flagged' if is_open else 'settled'}_{flag.reason}"
            self._flag_changed(flag, flag.engram, action, is_open=is_open)
        return len(changed)

    def _flag_changed(self, flag: Flag, engram: Engram, action: str, *, is_open: bool) -> None:
        self.note(
            engram,
            {"flag": flag.id, "open": not is_open},
            {"flag": flag.id, "open": is_open},
            action,
        )
        if flag.reason == Flag.Reason.DISPUTED:
            strength.refresh([engram])

    def set_content(self, engram: Engram, content: Mapping[str, Any]) -> None:
        """Keep the present content as a version, and replace it."""
        changes = {name: value for name, value in content.items() if getattr(engram, name) != value}
        if not changes:
            return
        Version.objects.create(
            team_id=engram.team_id,
            engram=engram,
            number=engram.version,
            content=content_of(engram),
            replaced_at=self.at,
        )
        self.note(engram, {"version": engram.version}, {"version": engram.version + 1})
        changes |= {"version": engram.version + 1, "updated_at": self.at}
        if "text" in changes:
            if not engram.held:  # Nobody has agreed that the old text was wrong for the team.
                bury(engram.team_id, [(engram.namespace_id, engram.fingerprint)])
            changes["learned_at"] = self.at
            changes["fingerprint"] = fingerprint(changes["text"])
        if {"text", "heading"} & changes.keys():
            wording = (changes.get("text", engram.text), changes.get("heading", engram.heading))
            changes["generality"] = infer_generality(*wording)
        for name, value in changes.items():
            setattr(engram, name, value)
        engram.save(update_fields=list(changes))
        if _INDEXED_FIELDS & changes.keys():
            index.replace(engram)
        if {"text", "kind"} & changes.keys():
            strength.refresh([engram])
        if {"text", "kind", "entity"} & changes.keys():
            queue.relink(engram)


def bury(team_id: int, texts: Iterable[tuple[int, int]]) -> None:
    """Keep these (namespace id, fingerprint) pairs from being learned again automatically."""
    stones = (Tombstone(team_id=team_id, namespace_id=n, fingerprint=f) for n, f in texts)
    Tombstone.objects.bulk_create(stones, ignore_conflicts=True)


def has_faded(engram: Engram) -> bool:
    """Whether it was archived with nobody judging it. If not, only a person restores it."""
    if engram.status != Status.ARCHIVED:
        return False
    events = Event.objects.filter(memory=engram.uuid, after__has_key="status").order_by("id")
    latest = events.values_list("action", flat=True).last()
    return latest in (FADED, REREAD) and not engram.has_expired


def taken_back(engrams: Iterable[Engram]) -> set[int]:
    """The ids of those that went because their import was undone, which judges none of them."""
    forgotten = {one.uuid: one.id for one in engrams if one.status == Status.FORGOTTEN}
    events = Event.objects.filter(memory__in=forgotten, after__has_key="status").order_by("id")
    latest = dict(events.values_list("memory", "action"))
    return {forgotten[memory] for memory, action in latest.items() if action == IMPORT_UNDONE}


def imported_change(job_id: UUID, name: str) -> UUID:
    """An id for a change that was made elsewhere. No real one is of this version of UUID."""
    return uuid5(job_id, name)


def is_imported(change_id: UUID) -> bool:
    return change_id.version == 5


def _move_derived_rows(team_id: int, engram_ids: list[int], namespace_id: int) -> None:
    queue.lock_graph(team_id)  # A worker may be about to add mentions in the old namespace.
    for model in (Posting, Embedding, Mention):
        model.objects.filter(engram_id__in=engram_ids).update(namespace_id=namespace_id)
    # It has new neighbours, which consolidation should compare it with.
    Strength.objects.filter(engram_id__in=engram_ids).update(examined_version=0)


def content_of(engram: Engram) -> dict[str, Any]:
    return plain({name: getattr(engram, name) for name in CONTENT_FIELDS})


def content_in(version: Version) -> dict[str, Any]:
    return _ADDED_FIELDS | version.content


def plain(values: Mapping[str, Any]) -> dict[str, Any]:
    """As JSON values. Django's own encoder would drop a time's microseconds."""
    return {
        name: value.isoformat() if isinstance(value, datetime) else value
        for name, value in values.items()
    }


def typed(values: Mapping[str, Any]) -> dict[str, Any]:
    """The reverse of `plain`."""
    return {
        name: datetime.fromisoformat(value) if value and name.endswith("_at") else value
        for name, value in values.items()
    }

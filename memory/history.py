"""Every change to a memory passes through here, and leaves an event that can undo it."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any

from django.utils import timezone
from uuid6 import uuid7

from accounts import sql
from accounts.principal import Principal
from memory.comparison import fingerprint
from memory.graph import queue
from memory.models import Engram, Event, Status, Version
from memory.search import index

CONTENT_FIELDS = (
    "text",
    "kind",
    "entity",
    "heading",
    "tags",
    "confidence",
    "metadata",
    "source",
    "occurred_at",
    "expires_at",
)
_INDEXED_FIELDS = {"text", "entity", "heading", "tags"}
RETIRED = (Status.SUPERSEDED, Status.FORGOTTEN)


class Change:
    """One action on any number of locked memories. Use it as a context manager, inside the team."""

    def __init__(self, principal: Principal, action: str) -> None:
        self.id = uuid7()
        self.at = timezone.now()
        self._principal = principal
        self._action = action
        self._events: list[Event] = []

    def __enter__(self) -> "Change":
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        if error_type is None:
            sql.insert(self._events)

    def note(
        self,
        engram: Engram,
        before: Mapping[str, Any] | None = None,
        after: Mapping[str, Any] | None = None,
        action: str | None = None,
    ) -> None:
        self._events.append(
            Event(
                change=self.id,
                action=action or self._action,
                memory=engram.uuid,
                before=plain(before or {}),
                after=plain(after or {}),
                at=self.at,
                **self._principal.attribution,
            )
        )

    def set_state(self, engrams: Iterable[Engram], action: str | None = None, **state: Any) -> int:
        """Change fields that hold no text. Returns how many memories were not so already."""
        changed = [e for e in engrams if any(getattr(e, name) != state[name] for name in state)]
        if "status" in state:
            state.setdefault("retired_at", self.at if state["status"] in RETIRED else None)
        for engram in changed:
            self.note(engram, {name: getattr(engram, name) for name in state}, state, action)
            for name, value in state.items():
                setattr(engram, name, value)
        if changed:
            Engram.objects.filter(id__in=[engram.id for engram in changed]).update(**state)
        return len(changed)

    def set_content(self, engram: Engram, content: Mapping[str, Any]) -> None:
        """Keep the present content as a version, and replace it."""
        changes = {name: value for name, value in content.items() if getattr(engram, name) != value}
        if not changes:
            return
        Version.objects.create(
            team_id=engram.team_id,
            engram=engram,
            number=engram.version,
            content=plain({name: getattr(engram, name) for name in CONTENT_FIELDS}),
            replaced_at=self.at,
        )
        self.note(engram, {"version": engram.version}, {"version": engram.version + 1})
        changes |= {"version": engram.version + 1, "updated_at": self.at}
        if "text" in changes:
            changes["fingerprint"] = fingerprint(changes["text"])
        for name, value in changes.items():
            setattr(engram, name, value)
        engram.save(update_fields=list(changes))
        if _INDEXED_FIELDS & changes.keys():
            index.replace(engram)
        if {"text", "kind"} & changes.keys():
            queue.relink(engram)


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

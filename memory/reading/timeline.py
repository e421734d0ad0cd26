"""One memory's history, as callers see it."""

from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import F
from pydantic import BaseModel, Field

from accounts.principal import Principal
from accounts.tenancy import enter_team
from memory import access
from memory.models import Event, Flag

MAX_ENTRIES = 200


class EventRecord(BaseModel):
    change: UUID
    action: str
    at: datetime
    author: str | None
    client: str


class VersionRecord(BaseModel):
    version: int
    replaced_at: datetime
    content: dict[str, Any]


class History(BaseModel):
    events: list[EventRecord] = Field(description="Newest first.")
    versions: list[VersionRecord] = Field(description="Earlier contents, newest first.")
    supersedes: list[UUID]
    sources: list[UUID] = Field(description="The episodes that it was promoted from.")


def get_history(principal: Principal, memory_id: UUID) -> History:
    with enter_team(principal.team_id):
        engram = access.find(principal, memory_id)
        events = Event.objects.filter(memory=memory_id).order_by("-id")[:MAX_ENTRIES]
        event_rows = events.values("change", "action", "at", "client", author=F("user__email"))
        versions = engram.versions.order_by("-number")[:MAX_ENTRIES]
        version_rows = versions.values("replaced_at", "content", version=F("number"))
        others = access.visible(principal).order_by("id").values_list("uuid", flat=True)
        return History(
            events=[EventRecord.model_validate(row) for row in event_rows],
            versions=[VersionRecord.model_validate(row) for row in version_rows],
            supersedes=list(others.filter(superseded_by=engram)),
            sources=list(others.filter(promotions__engram=engram)),
        )


def own_change_since(principal: Principal, memory_id: UUID, since: datetime) -> UUID | None:
    """The change that the caller has just made to a memory, if it turned out to be one."""
    with enter_team(principal.team_id):
        events = Event.objects.filter(memory=memory_id, at__gte=since, **principal.attribution)
        return events.order_by("-id").values_list("change", flat=True).first()


def is_proposal(principal: Principal, change_id: UUID) -> bool:
    """Whether the change only waits for an admin, as a member's does under review."""
    with enter_team(principal.team_id):
        proposing = f"flagged_{Flag.Reason.PROPOSED}"
        return Event.objects.filter(change=change_id, action=proposing).exists()

"""The sessions in which agents have worked lately."""

from datetime import datetime
from typing import Annotated
from uuid import UUID

from django.db.models import F
from pydantic import BaseModel, Field

from accounts.base.inputs import Input
from accounts.base.paging import Page
from accounts.principal import Principal
from accounts.tenancy import enter_team
from memory.access.visibility import Sight

PAGE = 30


class SessionListing(Input):
    cursor: Annotated[int, Field(ge=1, lt=2**63)] | None = None


class SessionSummary(BaseModel):
    uuid: UUID
    key: str
    namespace_name: str
    author: str | None
    client: str
    summary: str
    open_items: list[str]
    outcome: str
    active_at: datetime
    ended_at: datetime | None


class SessionPage(Page[SessionSummary]):
    pass


def list_sessions(principal: Principal, listing: SessionListing) -> SessionPage:
    """Newest first."""
    with enter_team(principal.team_id):
        sessions = Sight.of(principal, reviewing=True).sessions()
        if listing.cursor:
            sessions = sessions.filter(id__lt=listing.cursor)
        named = sessions.annotate(namespace_name=F("namespace__name"), author=F("user__email"))
        return SessionPage.of(
            named.order_by("-id").values("id", *SessionSummary.model_fields)[: PAGE + 1],
            PAGE,
            cursor=lambda row: row["id"],
            show=lambda rows: map(SessionSummary.model_validate, rows),
        )

"""The sessions in which agents have worked lately."""

from datetime import datetime
from typing import Annotated

from django.db.models import F, Q
from pydantic import BaseModel, Field

from accounts.base.inputs import Input
from accounts.namespace_names import EVERY
from accounts.principal import Principal, Scope
from accounts.tenancy import enter_team
from memory.access import namespaces
from memory.models import Namespace, Session

PAGE = 30


class SessionListing(Input):
    cursor: Annotated[int, Field(ge=1, lt=2**63)] | None = None


class SessionSummary(BaseModel):
    key: str
    namespace_name: str
    author: str | None
    client: str
    summary: str
    open_items: list[str]
    outcome: str
    active_at: datetime
    ended_at: datetime | None


class SessionPage(BaseModel):
    results: list[SessionSummary]
    next_cursor: int | None


def list_sessions(principal: Principal, listing: SessionListing) -> SessionPage:
    """Newest first. Under review a summary is unapproved text, so only admins see others'."""
    with enter_team(principal.team_id):
        in_reach = namespaces.readable_ids(principal, [EVERY])
        sessions = Session.objects.filter(team_id=principal.team_id, namespace_id__in=in_reach)
        if Scope.ADMIN not in principal.scopes:
            in_the_open = Q(namespace__review=Namespace.Review.OPEN)
            in_the_open &= ~Q(document__approved=False)
            sessions = sessions.filter(in_the_open | Q(actor=principal.actor))
        if listing.cursor:
            sessions = sessions.filter(id__lt=listing.cursor)
        named = sessions.annotate(namespace_name=F("namespace__name"), author=F("user__email"))
        rows = list(named.order_by("-id")[: PAGE + 1])
    return SessionPage(
        results=[SessionSummary.model_validate(row, from_attributes=True) for row in rows[:PAGE]],
        next_cursor=rows[PAGE - 1].id if len(rows) > PAGE else None,
    )

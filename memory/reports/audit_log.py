"""Read who changed the team itself. An entry that was stored with no names gets today's."""

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Any
from uuid import UUID

from django.db.models import TextField, Value
from django.db.models.functions import Coalesce, NullIf
from pydantic import BaseModel, Field

from accounts.base.inputs import Input
from accounts.base.paging import Page
from accounts.models import ApiKey, Application, AuditEntry, User
from accounts.principal import Principal
from accounts.tenancy import enter_team
from memory.models import Namespace
from memory.text import fields

_NAMED_BY: dict[str, tuple[Any, str]] = {
    "member": (User, "email"),
    "key": (ApiKey, "name"),
    "client": (Application, "name"),
    "namespace": (Namespace, "name"),
}


class AuditListing(Input):
    limit: fields.Limit = 50
    cursor: Annotated[int, Field(ge=1, le=2**53)] | None = None


class Entry(BaseModel):
    action: str
    target: str = Field(description="The id of what was changed.")
    target_name: str | None = None
    changes: dict[str, tuple[Any, Any]] = Field({}, description="By name, [from, to].")
    author: str | None
    client: str
    key_id: UUID | None
    at: datetime


class AuditPage(Page[Entry]):
    pass


def list_entries(principal: Principal, listing: AuditListing) -> AuditPage:
    principal.require_oversight("read the audit log")
    with enter_team(principal.team_id):
        entries = AuditEntry.objects.filter(team_id=principal.team_id).order_by("-id")
        if listing.cursor:
            entries = entries.filter(id__lt=listing.cursor)
        author = Coalesce(NullIf("author_name", Value("")), "user__email", output_field=TextField())
        rows = entries.annotate(author=author)[: listing.limit + 1]
        return AuditPage.of(rows, listing.limit, cursor=lambda row: row.id, show=_named)


def _named(rows: Sequence[AuditEntry]) -> list[Entry]:
    entries = [Entry.model_validate(row, from_attributes=True) for row in rows]
    for entry in entries:
        entry.target_name = entry.target_name or None
    unnamed = [entry for entry in entries if entry.target_name is None]
    for subject, (model, field) in _NAMED_BY.items():
        about = [entry for entry in unnamed if entry.action.startswith(f"{subject}.")]
        found = model.objects.filter(id__in=[entry.target for entry in about])
        names = {str(row_id): name for row_id, name in found.values_list("id", field)}
        for entry in about:
            entry.target_name = names.get(entry.target)
    return entries

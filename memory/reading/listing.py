"""Get one memory, or page through many."""

from typing import Literal
from uuid import UUID

from django.db.models import Q
from pydantic import Field

from accounts.base.inputs import Input
from accounts.base.paging import Page
from accounts.namespace_names import NamespaceOrEvery
from accounts.principal import Principal
from accounts.tenancy import enter_team
from memory import access
from memory.kinds import Kind
from memory.models import LIVE, Origin, Status
from memory.reading import records
from memory.reading.records import Memory
from memory.text.fields import Limit, Name, Source, Tag
from memory.text.inference.generality import STANDING

_HAVING = {
    "unconfirmed": Q(unconfirmed=True),
    "standing": Q(standing=True)
    | Q(standing=None, generality__gte=STANDING, unconfirmed=False)
    & ~Q(kind__in=[Kind.TASK, Kind.EPISODE]),
    "mirrored": Q(mirror_digest__isnull=False),
    "paths": ~Q(paths=[]),
    "cues": ~Q(cues=[]),
}


class MemoryListing(Input):
    namespace: NamespaceOrEvery | None = None
    kind: Kind | None = None
    tag: Tag | None = None
    entity: Name | None = None
    status: Status | None = None
    origin: Origin | None = None
    heading: Source | None = Field(None, description="A part of it, in any case.")
    source: Source | None = None
    having: Literal["unconfirmed", "standing", "mirrored", "paths", "cues"] | None = None
    limit: Limit = 50
    cursor: UUID | None = None


class MemoryPage(Page[Memory]):
    pass


def get_memory(principal: Principal, memory_id: UUID) -> Memory:
    with enter_team(principal.team_id):
        return records.load(principal, [access.find(principal, memory_id).id])[0]


def list_memories(principal: Principal, listing: MemoryListing) -> MemoryPage:
    """Newest first."""
    names = [listing.namespace] if listing.namespace else None
    filters = {
        "status__in": [listing.status] if listing.status else LIVE,
        "kind": listing.kind,
        "tags__contains": listing.tag and [listing.tag],
        "entity__iexact": listing.entity,
        "uuid__lt": listing.cursor,
    }
    with enter_team(principal.team_id):
        engrams = access.visible(principal, names, field="namespace")
        engrams = engrams.filter(**{name: value for name, value in filters.items() if value})
        return MemoryPage.of(
            engrams.filter(_finer(listing))
            .order_by("-uuid")
            .values_list("uuid", "id")[: listing.limit + 1],
            listing.limit,
            cursor=lambda row: row[0],
            show=lambda rows: records.load(principal, [one for _, one in rows]),
        )


def matching(principal: Principal, listing: MemoryListing, among: list[UUID]) -> set[UUID]:
    """Those of a recall's results that pass the filters which only a listing has."""
    with enter_team(principal.team_id):
        engrams = access.visible(principal).filter(_finer(listing), uuid__in=among)
        return set(engrams.values_list("uuid", flat=True))


def _finer(listing: MemoryListing) -> Q:
    filters = {
        "origin": listing.origin,
        "heading__icontains": listing.heading,
        "source": listing.source,
    }
    given = Q(**{name: value for name, value in filters.items() if value})
    return given & _HAVING[listing.having] if listing.having else given

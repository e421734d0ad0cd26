"""Get one memory, or page through many."""

from uuid import UUID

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
from memory.text.fields import Limit, Name, Tag


class MemoryListing(Input):
    namespace: NamespaceOrEvery | None = None
    kind: Kind | None = None
    tag: Tag | None = None
    entity: Name | None = None
    status: Status | None = None
    origin: Origin | None = None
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
        "origin": listing.origin,
        "tags__contains": listing.tag and [listing.tag],
        "entity__iexact": listing.entity,
        "uuid__lt": listing.cursor,
    }
    with enter_team(principal.team_id):
        engrams = access.visible(principal, names, field="namespace")
        engrams = engrams.filter(**{name: value for name, value in filters.items() if value})
        return MemoryPage.of(
            engrams.order_by("-uuid").values_list("uuid", "id")[: listing.limit + 1],
            listing.limit,
            cursor=lambda row: row[0],
            show=lambda rows: records.load(principal, [one for _, one in rows]),
        )

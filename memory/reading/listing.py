"""Get one memory, or page through many."""

from typing import Annotated, Any, Literal, TypeVar
from uuid import UUID

from django.db.models import F, JSONField, Q, QuerySet, Value
from django.db.models.expressions import CombinedExpression
from pydantic import BeforeValidator, Field
from pydantic_core import from_json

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
from memory.text.fields import Limit, Metadata, Name, SessionKey, Source, Tag
from memory.text.inference.generality import STANDING
from memory.text.subjects import OptionalSubject

_HAVING = {
    "unconfirmed": Q(unconfirmed=True),
    "standing": Q(standing=True)
    | Q(standing=None, generality__gte=STANDING, unconfirmed=False)
    & ~Q(kind__in=[Kind.TASK, Kind.EPISODE]),
    "mirrored": Q(mirror_digest__isnull=False),
    "paths": ~Q(paths=[]),
    "cues": ~Q(cues=[]),
}


Rows = TypeVar("Rows", bound=QuerySet[Any])


def _from_json(value: Any) -> Any:
    try:
        return from_json(value) if isinstance(value, str) else value
    except ValueError:
        raise ValueError('Give a JSON object such as {"plan": "pro"}') from None


class MemoryListing(Input):
    namespace: NamespaceOrEvery | None = None
    subject: OptionalSubject = None
    kind: Kind | None = None
    tag: Tag | None = None
    entity: Name | None = None
    status: Status | None = None
    origin: Origin | None = None
    heading: Source | None = Field(None, description="A part of it, in any case.")
    source: Source | None = None
    having: Literal["unconfirmed", "standing", "mirrored", "paths", "cues"] | None = None
    session: SessionKey | None = None
    metadata: Annotated[Metadata, BeforeValidator(_from_json)] = Field(
        {}, description="A JSON object. Each of its keys has this value."
    )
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
        "session__key": listing.session,
        "uuid__lt": listing.cursor,
    }
    with enter_team(principal.team_id):
        engrams = access.visible(principal.about(listing.subject), names, field="namespace")
        engrams = with_metadata(engrams, listing.metadata)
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


def with_metadata(rows: Rows, wanted: dict[str, Any]) -> Rows:
    """Those whose metadata would be the same with these keys set."""
    if not wanted:
        return rows
    merged = CombinedExpression(F("metadata"), "||", Value(wanted, JSONField()), JSONField())
    return rows.filter(metadata=merged)

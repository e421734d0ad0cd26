"""The inbox in the order in which a person should take it.

First comes what is least sure, and within that what agents are shown most. The lessons of one job
are one item, and so are the rules of one imported file.
"""

from collections import defaultdict
from collections.abc import Collection, Hashable
from dataclasses import dataclass
from typing import Annotated, Any, Literal
from uuid import UUID

from django.db.models import Q, QuerySet
from pydantic import Field

from accounts.base import sql
from accounts.base.inputs import Input
from accounts.base.paging import Page
from accounts.namespace_names import NamespaceOrEvery
from accounts.principal import Principal
from accounts.tenancy import enter_team
from memory.models import Engram, Flag, Origin, Status
from memory.review import inbox
from memory.review.inbox import InboxItem, InboxJob, Waiting
from memory.sources.quotes import Quote, quotes_of
from memory.strength import showings
from memory.text import fields

ORDER = ("conflict", "disputed", "stale", "proposed", "pending", "unconfirmed", "duplicate", "new")
NEWEST = 1000
"""So many flags and unreviewed memories are ranked, beside the most shown. Older ones move up."""
MEMORIES_A_PAGE = fields.MAX_BATCH
"""So that one decision can cover a page."""


class AgendaListing(Input):
    namespace: NamespaceOrEvery | None = None
    reason: Waiting | Literal["unconfirmed"] | None = None
    limit: fields.Limit = 25
    cursor: Annotated[int, Field(ge=0, le=1_000_000)] = 0


class Bundle(InboxJob):
    id: UUID | None  # type: ignore[assignment]


class AgendaItem(InboxItem):
    key: str
    """It stays the same while the item's lessons are settled one by one."""
    shown: int


class Agenda(Page[AgendaItem]):
    quotes: dict[UUID, Quote]
    waiting: int


@dataclass
class _Entry:
    reason: str
    ids: list[int]
    bundle: Hashable = None


def get_agenda(principal: Principal, listing: AgendaListing) -> Agenda:
    with enter_team(principal.team_id):
        times = {one: seen.times for one, seen in showings.lately(principal.team_id).items()}

        def shown(entry: _Entry) -> int:
            return sum(times.get(one, 0) for one in entry.ids)

        entries, flags = _entries(principal, listing, times)
        entries.sort(key=lambda one: (ORDER.index(one.reason), -shown(one), -one.ids[-1]))
        page = _one_page(entries[listing.cursor :], listing.limit)
        found = inbox.describe(principal, [one for entry in page for one in entry.ids], flags)
        rivals = [one.other for item in found.values() for one in item.concerns if one.other]
        memories = [*rivals, *(item.memory for item in found.values())]
        quotes = quotes_of(principal, {one.id for one in memories})
    end = listing.cursor + len(page)
    return Agenda(
        results=[
            _item(entry, members, quotes, shown(entry))
            for entry in page
            if (members := [found[one] for one in entry.ids if one in found])
        ],
        quotes=quotes,
        waiting=len(entries),
        next_cursor=end if end < len(entries) else None,
    )


def count_items(principal: Principal) -> int:
    with enter_team(principal.team_id):
        return len(_entries(principal, AgendaListing(), ())[0])


def _entries(
    principal: Principal, listing: AgendaListing, most_shown: Collection[int]
) -> tuple[list[_Entry], QuerySet[Flag]]:
    live = inbox.live_in(principal, listing.namespace)
    flags = inbox.standing_flags(principal)
    is_about_a_flag = listing.reason in Flag.Reason.values
    raised = flags.filter(engram__in=live, **{"reason": listing.reason} if is_about_a_flag else {})
    columns = ("engram_id", "other_id", "reason")
    rows = {*raised.order_by("-id").values_list(*columns)[:NEWEST]}
    if len(rows) == NEWEST and most_shown:
        rows |= {*raised.filter(sql.among("engram_id", most_shown)).values_list(*columns)}
    doubts = {one: reason for one, _, reason in sorted(rows, key=lambda r: -ORDER.index(r[2]))}
    unreviewed = {} if is_about_a_flag else _unreviewed(live, listing.reason, most_shown)
    if listing.reason and not is_about_a_flag:
        doubts = {one: reason for one, reason in doubts.items() if one in unreviewed}
    # Settling a pair settles both of its memories.
    rivals = {other for one, other, reason in rows if one in doubts and reason != "proposed"}
    taken = doubts.keys() | rivals
    plain = [row for one, row in sorted(unreviewed.items()) if one not in taken]
    return [*(_Entry(reason, [one]) for one, reason in doubts.items()), *_bundled(plain)], flags


def _unreviewed(
    live: QuerySet[Engram], reason: str | None, most_shown: Collection[int]
) -> dict[int, Any]:
    """Each reason has an index, so each is read apart."""
    columns = ("id", "status", "origin", "unconfirmed", "document_id", "namespace_id", "source")
    found: dict[int, Any] = {}
    for name, which in inbox.UNREVIEWED.items():
        if reason not in (None, name, "unconfirmed"):
            continue
        engrams = live.filter(which, Q(unconfirmed=True) if reason == "unconfirmed" else Q())
        rows = list(engrams.order_by("-uuid").values_list(*columns, named=True)[:NEWEST])
        if len(rows) == NEWEST and most_shown:
            rows += engrams.filter(sql.among("id", most_shown)).values_list(*columns, named=True)
        found |= {row.id: row for row in rows}
    return found


def _bundled(rows: list[Any]) -> list[_Entry]:
    entries, bundles = [], defaultdict(list)
    for row in rows:
        reason = "unconfirmed" if row.origin == Origin.EXTRACTED else "new"
        reason = "pending" if row.status == Status.PENDING else reason
        if row.origin == Origin.EXTRACTED and row.document_id:
            bundles[reason, row.namespace_id, row.document_id].append(row.id)
        elif row.origin == Origin.IMPORTED:
            bundles[reason, row.namespace_id, row.source].append(row.id)
        else:
            entries.append(_Entry(reason, [row.id]))
    return entries + [
        _Entry(key[0], ids[start : start + MEMORIES_A_PAGE], (*key, start))
        for key, ids in bundles.items()
        for start in range(0, len(ids), MEMORIES_A_PAGE)
    ]


def _one_page(entries: list[_Entry], limit: int) -> list[_Entry]:
    page, room = [], MEMORIES_A_PAGE
    for entry in entries[:limit]:
        if (room := room - len(entry.ids)) < 0:
            break
        page.append(entry)
    return page


def _item(
    entry: _Entry, members: list[InboxItem], quotes: dict[UUID, Quote], shown: int
) -> AgendaItem:
    first = members[0]
    if entry.bundle is None:
        return AgendaItem(**dict(first), key=str(first.memory.id), shown=shown)
    quote = quotes.get(first.memory.id)
    bundle = Bundle(
        id=quote.job if quote else None,
        filename=quote.filename if quote else first.memory.source,
        lessons=inbox.lessons_of(members),
    )
    return AgendaItem(**dict(first) | {"job": bundle}, key=str(entry.bundle), shown=shown)

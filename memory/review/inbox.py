"""The one queue of memories that wait for a person."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from pydantic import BaseModel, Field

from accounts.base.inputs import Input
from accounts.base.paging import Page
from accounts.namespace_names import EVERY, NamespaceOrEvery
from accounts.principal import Principal
from accounts.tenancy import enter_team
from memory import access
from memory.access.visibility import MEMORY, Viewer, shown_flag
from memory.kinds import Kind
from memory.models import LIVE, Engram, Flag, Origin, Status
from memory.reading import records
from memory.reading.records import Memory
from memory.text import fields

Waiting = Literal["new", "pending", "conflict", "duplicate", "disputed", "stale", "proposed"]

UNREVIEWED = {
    "new": Q(status=Status.ACTIVE, reviewed=False) & ~Q(kind=Kind.EPISODE),
    "pending": Q(status=Status.PENDING),
}


class InboxListing(Input):
    namespace: NamespaceOrEvery | None = None
    reason: Waiting | None = None
    limit: fields.Limit = 50
    cursor: UUID | None = None


class Concern(BaseModel):
    reason: Waiting
    since: datetime
    other: Memory | None = Field(None, description="The rival, the repeat or the successor.")
    files: list[str] = Field([], description="Those that changed or went.")
    proposal: Literal["edit", "forget", "supersede"] | None = None
    content: dict[str, Any] | None = Field(None, description="The fields of a proposed edit.")
    raised_by: str | None = None


class Lesson(BaseModel):
    memory: Memory
    state: str


class InboxJob(BaseModel):
    id: UUID
    filename: str
    lessons: list[Lesson] = Field(description="Those that wait, the item's own among them.")


class InboxItem(BaseModel):
    memory: Memory
    concerns: list[Concern]
    state: str = Field(description="Send it back under `seen` with your decision.")
    job: InboxJob | None = Field(None, description="What one job extracted is one item.")

    @property
    def reasons(self) -> set[str]:
        return {concern.reason for concern in self.concerns}

    @property
    def is_pair(self) -> bool:
        return bool(self.reasons & {"conflict", "duplicate"})


class InboxPage(Page[InboxItem]):
    pass


def list_inbox(principal: Principal, listing: InboxListing) -> InboxPage:
    with enter_team(principal.team_id):
        found, flags = _waiting(principal, listing, listing.limit + 1)
        live = live_in(principal, listing.namespace)
        return InboxPage.of(
            found,
            listing.limit,
            cursor=lambda row: row[0],
            show=lambda rows: _items(principal, [one for _, one in rows], flags, live),
        )


def count_waiting(principal: Principal, *, up_to: int) -> int:
    """Programs of 0.1 call this. The dashboard counts the agenda's items."""
    with enter_team(principal.team_id):
        return len(_waiting(principal, InboxListing(), up_to)[0])


def open_flags(engram_ids: Iterable[int]) -> list[Any]:
    """For `state_of`."""
    flags = Flag.objects.filter(engram_id__in=engram_ids, settled_at=None).order_by("id")
    return list(flags.values_list("engram_id", "raised_at", "other__version", named=True))


def state_of(engram_id: int, version: int, flags: Iterable[Any]) -> str:
    """Changes with every edit of the memory or its rival, and with every doubt or proposal."""
    own = [flag for flag in flags if flag.engram_id == engram_id]
    latest = [f"{max(flag.raised_at for flag in own).timestamp():.6f}"] if own else []
    rivals = [flag.other__version for flag in own if flag.other__version]
    return "-".join(map(str, [version, *latest, *rivals]))


def standing_flags(principal: Principal) -> QuerySet[Flag]:
    """A doubt about a pair lasts while both stand in one namespace. Narrow them by `engram`."""
    viewer = Viewer.of(principal, reviewing=True)
    pair_stands = Q(other__status__in=LIVE, other__namespace=F("engram__namespace"))
    pair_stands &= MEMORY.q(viewer, "other__")
    return Flag.objects.filter(Q(other=None) | pair_stands, shown_flag(viewer), settled_at=None)


def live_in(principal: Principal, namespace: str | None) -> QuerySet[Engram]:
    engrams = access.visible(principal.alone(), [namespace or EVERY], field="namespace")
    return engrams.filter(status__in=LIVE)


def _waiting(
    principal: Principal, listing: InboxListing, most: int
) -> tuple[list[tuple[UUID, int]], QuerySet[Flag]]:
    """The newest ids, and the flags that count. Each reason has an index, so each is read apart."""
    live = live_in(principal, listing.namespace)
    flags = standing_flags(principal)
    lessons = _plain_lessons(live, flags)
    newer = lessons.filter(
        document=OuterRef("document"), status=OuterRef("status"), uuid__gt=OuterRef("uuid")
    )
    is_shown_with_another = Q(Exists(lessons.filter(id=OuterRef("id"))), Exists(newer))
    if listing.cursor:
        live = live.filter(uuid__lt=listing.cursor)
    flagged = flags.filter(reason=listing.reason) if listing.reason else flags
    reasons = [
        which & (Q(document=None) | ~is_shown_with_another)
        for reason, which in UNREVIEWED.items()
        if listing.reason in (None, reason)
    ]
    found: dict[UUID, int] = {}
    for which in [*reasons, Q(id__in=flagged.values("engram_id"))]:
        found |= live.filter(which).order_by("-uuid").values_list("uuid", "id")[:most]
    return sorted(found.items(), reverse=True)[:most], flags


def _plain_lessons(live: QuerySet[Engram], flags: QuerySet[Flag]) -> QuerySet[Engram]:
    """What jobs extracted and nobody has reviewed. One with a doubt of its own stands apart."""
    return live.filter(
        UNREVIEWED["new"] | UNREVIEWED["pending"],
        ~Exists(flags.filter(engram=OuterRef("id"))),
        origin=Origin.EXTRACTED,
        document__isnull=False,
    )


def _jobs(
    principal: Principal, ids: list[int], lessons: QuerySet[Engram], flags: QuerySet[Flag]
) -> Iterator[tuple[int, InboxJob]]:
    """For each of these memories that stands for a job, that job."""
    leaders = lessons.filter(id__in=ids).values_list(
        "id", "document_id", "status", "document__uuid", "document__filename"
    )
    members: dict[tuple[int | None, str], list[int]] = defaultdict(list)
    of_these = lessons.filter(document__in={row[1] for row in leaders}).order_by("-uuid")
    for engram_id, document_id, status in of_these.values_list("id", "document_id", "status"):
        if len(members[document_id, status]) < fields.MAX_BATCH:
            members[document_id, status].append(engram_id)
    found = describe(principal, [one for group in members.values() for one in group], flags)
    for leader, document_id, status, job_id, filename in leaders:
        waiting = [found[one] for one in reversed(members[document_id, status]) if one in found]
        yield leader, InboxJob(id=job_id, filename=filename, lessons=lessons_of(waiting))


def lessons_of(items: Iterable[InboxItem]) -> list[Lesson]:
    return [Lesson(memory=item.memory, state=item.state) for item in items]


def _items(
    principal: Principal, ids: list[int], flags: QuerySet[Flag], live: QuerySet[Engram]
) -> list[InboxItem]:
    jobs = dict(_jobs(principal, ids, _plain_lessons(live, flags), flags))
    items = describe(principal, ids, flags)
    return [item.model_copy(update={"job": jobs.get(one)}) for one, item in items.items()]


def describe(principal: Principal, ids: list[int], flags: QuerySet[Flag]) -> dict[int, InboxItem]:
    """Each memory by itself, with those of these flags that are about it."""
    if not ids:
        return {}
    raised = list(flags.filter(engram_id__in=ids).annotate(email=F("user__email")).order_by("id"))
    found = records.load_fields(
        principal, [*ids, *(flag.other_id for flag in raised if flag.other_id)]
    )
    memories = {engram_id: Memory(**values) for engram_id, values in found.items()}
    every_open = open_flags(ids)
    concerns = defaultdict(list)
    for flag in raised:
        concern = {
            "reason": flag.reason,
            "since": flag.raised_at,
            "other": memories.get(flag.other_id or 0),
            "files": flag.details.get("files", []),
            "proposal": flag.details.get("action"),
            "content": flag.details.get("content"),
            "raised_by": flag.email or flag.client or None,
        }
        concerns[flag.engram_id].append(Concern.model_validate(concern))
    return {
        one: InboxItem(
            memory=memories[one],
            concerns=[*_unreviewed(memories[one]), *concerns[one]],
            state=state_of(one, memories[one].version, every_open),
        )
        for one in ids
        if one in memories
    }


def _unreviewed(memory: Memory) -> list[Concern]:
    if memory.status == Status.PENDING:
        return [Concern(reason="pending", since=memory.updated_at)]
    is_new = not memory.reviewed and memory.kind != Kind.EPISODE
    return [Concern(reason="new", since=memory.updated_at)] if is_new else []

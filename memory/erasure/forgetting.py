"""Forget many memories: first a preview, then one change that can be undone."""

import hashlib
from collections.abc import Iterable
from typing import Annotated
from uuid import UUID

from django.db.models import Q, QuerySet
from pydantic import BaseModel, Field

from accounts.base.errors import Conflict, Invalid
from accounts.base.inputs import Email, EndInstant, Input, Instant
from accounts.namespace_names import EVERY, NamespaceOrEvery
from accounts.principal import Principal, Scope
from accounts.tenancy import enter_team
from memory import access
from memory.access import namespaces
from memory.changes.history import RETIRED, Change
from memory.kinds import Kind
from memory.models import Engram, Namespace, Status
from memory.reading import records
from memory.reading.records import Memory
from memory.text import fields
from memory.text.subjects import OptionalSubject

SAMPLE = 20
BATCH = 2000

_LOOKUPS = {
    "kind": "kind",
    "entity": "entity__iexact",
    "since": "occurred_at__gte",
    "until": "occurred_at__lte",
    "session": "session__key",
    "job": "document__uuid",
    "key": "key_id",
    "author": "user__email",
}


class Forgetting(Input):
    """The filters combine."""

    namespace: NamespaceOrEvery | None = Field(None, description='"*" with no other filter is all.')
    subject: OptionalSubject = None
    kind: Kind | None = None
    tag: fields.Tag | None = None
    entity: fields.Name | None = None
    since: Instant | None = None
    until: EndInstant | None = None
    session: fields.SessionKey | None = None
    job: UUID | None = None
    key: UUID | None = Field(None, description="The id of the API key that wrote them.")
    author: Email | None = None
    confirm: Annotated[str, Field(pattern=r"^[0-9a-f]{48}$")] | None = Field(
        None, description="From the preview. Without it nothing is forgotten."
    )


class Forgotten(BaseModel):
    count: int
    left: int = Field(description="Matching memories that only an admin could forget.")
    sample: list[Memory]
    confirm: str | None = Field(description="Send it with the same filters to go ahead.")
    change: UUID | None = Field(description="Once they are forgotten, the change to undo.")


class Removal(BaseModel):
    count: int
    left: int = Field(description="Matching memories that are not the caller's alone to forget.")
    change: UUID | None

    @property
    def in_words(self) -> str:
        undoing = f" Undoing change {self.change} brings them back." if self.change else ""
        return (
            f"Forgot {self.count} of your own memories.{undoing} Left {self.left} that are a "
            "teammate's, pinned or approved for the team, or in another namespace."
        )


def forget_many(principal: Principal, request: Forgetting) -> Forgotten:
    principal.require(Scope.WRITE, "forget memories")
    if not request.model_fields_set - {"confirm"}:
        raise Invalid('Give a filter, or "*" to mean every namespace.', field="namespace")
    principal = principal.about(request.subject).alone()
    with enter_team(principal.team_id):
        namespaces.hold_still(principal.team_id)
        matching = _matching(principal, request)
        own = _forgettable(principal, matching).order_by("uuid")
        if request.confirm:  # What was written after the preview was not seen, and stays.
            own = own.filter(uuid__lte=UUID(request.confirm[:32]))
        found = dict(own.values_list("id", "uuid"))
        left = matching.count() - _forgettable(principal, matching).count()
        token = _token(found.values()) if found else None
        if request.confirm and request.confirm != token:
            raise Conflict(
                "These memories have changed since the preview; ask for a new one.", field="confirm"
            )
        with Change(principal, "forgotten") as change:
            _forget(change, sorted(found) if request.confirm else [])
        change_id = change.id if request.confirm else None
        sample = records.load(principal, list(found)[::-1][:SAMPLE])
    confirm = None if request.confirm else token
    return Forgotten(count=len(found), left=left, sample=sample, confirm=confirm, change=change_id)


def forget_own(
    change: Change, engrams: QuerySet[Engram], namespace_id: int | None = None
) -> Removal:
    """With no preview, even an admin reaches only their own. Call this inside the team."""
    namespaces.hold_still(change.principal.team_id)
    standing = engrams.exclude(status__in=RETIRED)
    within = standing.filter(namespace_id=namespace_id) if namespace_id else standing
    ids = sorted(_own(change.principal, within).values_list("id", flat=True))
    _forget(change, ids)
    return Removal(count=len(ids), left=standing.count(), change=change.id if ids else None)


def _matching(principal: Principal, request: Forgetting) -> QuerySet[Engram]:
    engrams = access.visible(principal, [request.namespace or EVERY], field="namespace")
    given = {lookup: getattr(request, name) for name, lookup in _LOOKUPS.items()}
    given["tags__contains"] = request.tag and [request.tag]
    return engrams.exclude(status__in=RETIRED).filter(**{k: v for k, v in given.items() if v})


def _forgettable(principal: Principal, engrams: QuerySet[Engram]) -> QuerySet[Engram]:
    """In bulk, a member reaches only their own memories, and none that the team has adopted."""
    return engrams if Scope.ADMIN in principal.scopes else _own(principal, engrams)


def _own(principal: Principal, engrams: QuerySet[Engram]) -> QuerySet[Engram]:
    if principal.subject:  # Whichever of the application's keys wrote them.
        return engrams.filter(namespace__subject=principal.subject)
    approved = Q(reviewed=True) | Q(held=False, namespace__review=Namespace.Review.FIRST)
    adopted = Q(pinned=True) | approved
    return engrams.filter(Q(namespace__owner__isnull=False) | ~adopted, actor=principal.actor)


def _token(uuids: Iterable[UUID]) -> str:
    ordered = list(uuids)
    digest = hashlib.sha256(b"".join(one.bytes for one in ordered)).hexdigest()
    return ordered[-1].hex + digest[:16]


def _forget(change: Change, ids: list[int]) -> None:
    for start in range(0, len(ids), BATCH):
        batch = access.locked(Engram.objects.filter(id__in=ids[start : start + BATCH]))
        change.set_state(batch, status=Status.FORGOTTEN)
        change.flush()

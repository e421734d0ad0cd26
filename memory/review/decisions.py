"""What a reviewer decides, for one memory or many. Each call is one change, with one undo."""

from collections.abc import Callable
from typing import Annotated, Literal
from uuid import UUID

from django.db.models import F, Q, QuerySet
from pydantic import BaseModel, Field

from accounts.base.errors import Conflict, Invalid
from accounts.base.inputs import Input
from accounts.namespace_names import PRIVATE, NamespaceName, is_private
from accounts.principal import Principal, Scope
from accounts.tenancy import enter_team
from memory import access
from memory.changes import proposing
from memory.changes.history import CONTENT_FIELDS, Change, typed
from memory.changes.pairs import PAIR_REASONS
from memory.models import LIVE, Engram, Event, Flag, Status
from memory.reading import records
from memory.reading.records import Memory
from memory.review import inbox
from memory.text import fields
from memory.writing import NewMemory, drafts, save

Ids = Annotated[list[UUID], Field(min_length=1, max_length=fields.MAX_BATCH)]

_CHANGED = "{} has changed since you read it; read it again."


class Decision(Input):
    action: Literal["approve", "reject", "approve_change", "reject_change", "confirm", "keep_both"]
    ids: Ids
    seen: dict[UUID, str] = Field(
        {}, description="Each memory's `state` as the inbox gave it. If one has changed since, 409."
    )


class Resolution(Input):
    keep: UUID
    retire: UUID
    version: int | None = Field(None, description="Of the one to keep, as you read it; else 409.")
    retired_version: int | None = Field(None, description="The same, of the other.")


class Resolutions(Input):
    resolutions: Annotated[list[Resolution], Field(min_length=1, max_length=fields.MAX_BATCH)]


class Relocation(Input):
    ids: Ids
    namespace: NamespaceName | None = None


class Changed(BaseModel):
    change: UUID = Field(description="Undo it at /changes/{change}/undo.")
    results: list[Memory]


def decide(principal: Principal, decision: Decision) -> Changed:
    with enter_team(principal.team_id), Change(principal, decision.action) as change:
        engrams = _lock_for(principal, decision)
        _ACTIONS[decision.action](change, engrams)
        return changed(principal, change.id, engrams)


def settle(principal: Principal, decision: Decision) -> Changed:
    """A person's decision, which clears its item: what a reviewer calls true or keeps is approved
    too. The results are only those memories to which it applied."""
    with enter_team(principal.team_id), Change(principal, decision.action) as change:
        engrams = _lock_for(principal, decision)
        _WHOLE_ACTIONS[decision.action](change, engrams)
        change.flush()
        touched = set(Event.objects.filter(change=change.id).values_list("memory", flat=True))
        return changed(principal, change.id, [one for one in engrams if one.uuid in touched])


def _lock_for(principal: Principal, decision: Decision) -> list[Engram]:
    principal.require(Scope.WRITE, "review")
    engrams = access.all_of(access.to_change(principal), decision.ids, "ids")
    _require_live(engrams, "ids")
    if decision.action != "confirm":
        _require_reviewer(principal, engrams)
    _require_unchanged(engrams, decision.seen)
    return engrams


def resolve(principal: Principal, request: Resolutions) -> Changed:
    """Settle conflicts and duplicates: the one that is kept supersedes the other."""
    ids = [one for pair in request.resolutions for one in (pair.keep, pair.retire)]
    with enter_team(principal.team_id), Change(principal, "resolved") as change:
        engrams = access.lock(principal, ids, field="resolutions")
        _require_reviewer(principal, engrams)
        by_id = {engram.uuid: engram for engram in engrams}
        for pair in request.resolutions:
            keep, retire = by_id[pair.keep], by_id[pair.retire]
            _require_live([keep], "resolutions")
            for engram, version in [(keep, pair.version), (retire, pair.retired_version)]:
                if version not in (None, engram.version):
                    raise Conflict(_CHANGED.format(engram.uuid), field="resolutions")
            _approve(change, [keep])
            retire.refresh_from_db()  # Approving its successor may have retired it.
            proposing.supersede(change, [retire], keep, field="resolutions")
        return changed(principal, change.id, engrams)


def promote(principal: Principal, request: Relocation) -> Changed:
    """The team gets a copy that supersedes the private memory, whose history stays private."""
    if is_private(request.namespace):
        raise Invalid("Name a team namespace.", field="namespace")
    with enter_team(principal.team_id):
        private = access.lock(principal, request.ids, field="ids")
        _require_live(private, "ids")
        if not all(engram.namespace.is_private for engram in private):
            raise Invalid(f"Only memories in {PRIVATE} are promoted; move the others.", field="ids")
        copies = [
            drafts.prepare(principal, _copy_of(engram, request.namespace)) for engram in private
        ]
        return changed(principal, save(principal, copies), [copy.engram for copy in copies])


def changed(principal: Principal, change_id: UUID, engrams: list[Engram]) -> Changed:
    return Changed(change=change_id, results=records.load(principal, [e.id for e in engrams]))


def _approve(change: Change, engrams: list[Engram]) -> None:
    change.confirm(engrams)
    change.set_state(engrams, "approved", status=Status.ACTIVE, held=False, reviewed=True)
    # What an approved memory was written to replace goes with it.
    replacing = _open(Flag.Reason.PROPOSED).filter(other__in=engrams, engram__status__in=LIVE)
    _carry_out(change, replacing)


def _reject(change: Change, engrams: list[Engram]) -> None:
    change.set_state(engrams, "rejected", status=Status.FORGOTTEN, reviewed=True)


def _approve_change(change: Change, engrams: list[Engram]) -> None:
    proposals = _open(Flag.Reason.PROPOSED).filter(engram__in=engrams)
    if without := {e.id for e in engrams} - set(proposals.values_list("engram_id", flat=True)):
        [memory_id, *_] = (engram.uuid for engram in engrams if engram.id in without)
        raise Conflict(f"No change to {memory_id} is proposed.", field="ids")
    # One for each memory: a second proposal was made without knowing of the first.
    first = proposals.order_by("engram_id", "id").distinct("engram_id").values_list("id", flat=True)
    _carry_out(change, Flag.objects.filter(id__in=list(first)))


def _reject_change(change: Change, engrams: list[Engram]) -> None:
    change.set_flags(_open(Flag.Reason.PROPOSED).filter(engram__in=engrams))


def _confirm(change: Change, engrams: list[Engram]) -> None:
    """Anyone may say that a memory still holds after its file changed. A dispute needs an admin."""
    change.set_flags(_open(Flag.Reason.STALE).filter(engram__in=engrams))
    disputes = _open(Flag.Reason.DISPUTED).filter(engram__in=engrams)
    disputed = set(disputes.values_list("engram_id", flat=True))
    _require_reviewer(change.principal, [engram for engram in engrams if engram.id in disputed])
    change.set_flags(disputes)


def _keep_both(change: Change, engrams: list[Engram]) -> None:
    change.set_flags(_open(*PAIR_REASONS).filter(Q(engram__in=engrams) | Q(other__in=engrams)))


_ACTIONS: dict[str, Callable[[Change, list[Engram]], None]] = {
    "approve": _approve,
    "reject": _reject,
    "approve_change": _approve_change,
    "reject_change": _reject_change,
    "confirm": _confirm,
    "keep_both": _keep_both,
}


def _approve_as_true(change: Change, engrams: list[Engram]) -> None:
    _confirm(change, engrams)
    _approve(change, engrams)


def _confirm_and_approve(change: Change, engrams: list[Engram]) -> None:
    doubts = _open(Flag.Reason.STALE, Flag.Reason.DISPUTED).filter(engram__in=engrams)
    doubted = set(doubts.values_list("engram_id", flat=True))
    _confirm(change, engrams)
    reviews = Scope.ADMIN in change.principal.scopes
    own = [one for one in engrams if reviews or one.namespace.is_private]
    _approve(change, [one for one in own if one.id in doubted])


def _keep_and_approve_both(change: Change, engrams: list[Engram]) -> None:
    pairs = _open(*PAIR_REASONS).filter(engram__in=engrams, other__namespace=F("engram__namespace"))
    sides = {one for pair in pairs.values_list("engram_id", "other_id") for one in pair}
    change.set_flags(pairs)
    _approve(change, list(access.to_change(change.principal).filter(id__in=sides)))


_WHOLE_ACTIONS = _ACTIONS | {
    "approve": _approve_as_true,
    "confirm": _confirm_and_approve,
    "keep_both": _keep_and_approve_both,
}


def _carry_out(change: Change, proposals: QuerySet[Flag]) -> None:
    for proposal in list(proposals.select_related("other")):
        engram = access.locked(Engram.objects.filter(id=proposal.engram_id)).get()
        change.set_flags(Flag.objects.filter(id=proposal.id))
        if proposal.other:
            change.set_state(
                [proposal.other], "approved", status=Status.ACTIVE, held=False, reviewed=True
            )
            proposing.supersede(change, [engram], proposal.other, field="ids")
        elif proposal.details["action"] == proposing.FORGET:
            change.set_state([engram], "forgotten", status=Status.FORGOTTEN)
        elif proposal.details["version"] == engram.version:
            proposing.edit(change, engram, typed(proposal.details["content"]))
        else:
            raise Conflict(
                f"{engram.uuid} has changed since this edit was proposed; reject the edit.",
                field="ids",
            )


def _open(*reasons: Flag.Reason) -> QuerySet[Flag]:
    standing = Q(other=None) | Q(other__status__in=LIVE)
    return Flag.objects.filter(standing, reason__in=reasons, settled_at=None)


def _require_reviewer(principal: Principal, engrams: list[Engram]) -> None:
    """People review their own `@me`, and an application its subjects."""
    if not all(engram.namespace.is_personal for engram in engrams):
        principal.require(Scope.ADMIN, "review team memories")


def _require_unchanged(engrams: list[Engram], seen: dict[UUID, str]) -> None:
    """An approval must be of what the reviewer read."""
    flags = inbox.open_flags([engram.id for engram in engrams])
    for engram in engrams:
        state = inbox.state_of(engram.id, engram.version, flags)
        if seen.get(engram.uuid, state) != state:
            raise Conflict(_CHANGED.format(engram.uuid), field="seen")


def _require_live(engrams: list[Engram], field: str) -> None:
    for engram in engrams:
        if engram.status not in LIVE:
            raise Conflict(f"{engram.uuid} is {engram.status}; restore it first.", field=field)


def _copy_of(engram: Engram, namespace: str | None) -> NewMemory:
    content = {name: getattr(engram, name) for name in CONTENT_FIELDS}
    return NewMemory.model_construct(**content, namespace=namespace, supersedes=[engram.uuid])

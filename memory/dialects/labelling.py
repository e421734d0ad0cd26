"""Writes by callers that find their memories again by entity, or by labels in metadata."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from uuid import UUID

import uuid6

from accounts.base.errors import Conflict, Forbidden, Invalid, ServiceError
from accounts.principal import Principal, Scope
from accounts.tenancy import enter_team
from memory import access
from memory.access import namespaces
from memory.changes import editing
from memory.changes.history import CONTENT_FIELDS, RETIRED, Change
from memory.erasure import forgetting
from memory.models import Status
from memory.reading import listing
from memory.text.redaction import scrub
from memory.text.secrets import redact_json
from memory.writing import NewMemory, Written, path, remember, save

_NARROWING = ("scope", "valid_from")
"""Labels that would hide a stored memory from those who find it now."""
_VAGUE = [("context_type", "fact"), ("context_type", "conversation")]
"""Labels that say so little that a repeat's own take their place."""


@dataclass(frozen=True)
class Incoming:
    new: NewMemory
    known_as: UUID | None = None
    """Its id where it was exported, which may have been here."""
    archived: bool = False


@dataclass(frozen=True)
class Loaded:
    created: int
    removal: forgetting.Removal | None


def refuse_secrets(**values: object) -> None:
    """For callers who expect a refusal where others get a redaction."""
    for name, value in values.items():
        if kinds := redact_json(value)[1]:
            found = ", ".join(sorted(set(kinds)))
            raise Invalid(f"A secret was detected ({found}); leave it out.", field=name)


def remember_labelled(principal: Principal, new: NewMemory) -> Written:
    """A repeat gives the stored memory the entity and labels that it lacks, and changes none."""
    written = remember(principal, new)
    gaps: dict[str, Any] = {}
    if new.entity and not written.entity:
        gaps["entity"] = new.entity
    if written.outcome == "duplicate" and (filled := _filled(written, new)) != written.metadata:
        gaps["metadata"] = filled
    if gaps:
        # It may be pinned for the team, or just changed, or full. It is stored all the same.
        with suppress(Forbidden, Conflict, Invalid):
            edit = editing.MemoryEdit.parse(gaps | {"version": written.version})
            edited = editing.edit_memory(principal.about(new.subject), written.id, edit)
            return written.model_copy(update=edited.model_dump(include=set(gaps)))
    return written


def save_each(
    principal: Principal, items: Sequence[Any], save_one: Callable[[Any], Written]
) -> list[Written | ServiceError]:
    """An item's refusal costs only itself, but one who may not write is refused outright."""
    principal.require(Scope.WRITE, "save a memory")
    outcomes: list[Written | ServiceError] = []
    for item in items:
        try:
            outcomes.append(save_one(item))
        except ServiceError as error:
            outcomes.append(error)
    return outcomes


def _filled(stored: Written, new: NewMemory) -> dict[str, Any]:
    specific = {
        name: value for name, value in stored.metadata.items() if (name, value) not in _VAGUE
    }
    offered = {name: value for name, value in new.metadata.items() if name not in _NARROWING}
    return stored.metadata | offered | specific


def write_successor(principal: Principal, memory_id: UUID, **changes: Any) -> Written:
    """Replace a memory by a changed copy with an id of its own. Metadata is merged."""
    principal.require(Scope.WRITE, "change a memory")
    old = listing.get_memory(principal, memory_id)
    if old.status in RETIRED:
        raise Conflict(f"This memory is {old.status}, so it cannot be changed.", field="id")
    copy = old.model_dump(include={*CONTENT_FIELDS, "namespace", "pinned"} - {"occurred_at"})
    copy |= {name: value for name, value in changes.items() if value is not None}
    copy |= {"metadata": old.metadata | copy["metadata"], "supersedes": [old.id]}
    return remember(principal, NewMemory.parse(copy))


def load(
    principal: Principal, incoming: Sequence[Incoming], *, replace: bool, spare: Sequence[UUID]
) -> Loaded:
    """Save what is not known yet, as one change that can be undone.

    With `replace`, that change also forgets the caller's other memories in the namespace, but for
    those to `spare`, whose lines could not be read.
    """
    principal.require(Scope.WRITE, "import memories")
    known = _known(principal, incoming, only_unchanged=replace)
    fresh = [one for one in incoming if one.known_as not in known]
    prepared = path.draft_all(principal, [one.new for one in fresh])
    with enter_team(principal.team_id), Change(principal, "forgotten") as change:
        space = namespaces.writable(principal, None)
        if prepared:
            change.id = uuid6.UUID(int=save(principal, prepared).int)
        pairs = zip(fresh, prepared, strict=True)
        faded = [draft.engram for one, draft in pairs if one.archived and draft.created]
        change.set_state(faded, "archived", status=Status.ARCHIVED)
        others = access.visible(principal, None).exclude(
            uuid__in=[*known, *spare, *(draft.engram.uuid for draft in prepared)]
        )
        removal = forgetting.forget_own(change, others, space.id) if replace else None
    return Loaded(sum(draft.created for draft in prepared), removal)


def _known(principal: Principal, incoming: Sequence[Incoming], only_unchanged: bool) -> set[UUID]:
    texts = {one.known_as: scrub(one.new)[0].text for one in incoming if one.known_as}
    with enter_team(principal.team_id):
        stored = access.visible(principal, None).filter(uuid__in=texts)
        return {
            uuid
            for uuid, text, status in stored.values_list("uuid", "text", "status")
            if not only_unchanged or (text == texts[uuid] and status not in RETIRED)
        }

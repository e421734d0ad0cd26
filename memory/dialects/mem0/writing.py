"""Store messages as they are, update and delete."""

from collections.abc import Sequence
from typing import Annotated, Any, Self
from uuid import UUID

from pydantic import Field, model_validator

from accounts.base.errors import Invalid
from accounts.base.inputs import EndInstant, Input
from accounts.principal import Principal, Scope
from accounts.tenancy import enter_team
from memory import access
from memory.access import namespaces
from memory.access.visibility import Sight
from memory.changes import editing
from memory.changes.history import RETIRED, Change
from memory.dialects.mem0 import owners, reading
from memory.dialects.mem0.filters import Time
from memory.dialects.mem0.owners import Owner, OwnMetadata
from memory.erasure.forgetting import forget_own
from memory.graph.queue import remove_mentions
from memory.models import Mention, Status
from memory.models.documents import PERSON_EXTRACTOR
from memory.reading import records
from memory.reading.listing import with_metadata
from memory.reading.records import Memory
from memory.text import fields
from memory.text.subjects import scope_of
from memory.writing import NewBatch, path

MAX_BATCH = 1000


class Update(Input):
    null_clears = frozenset({"expiration_date"})

    text: fields.Text | None = None
    metadata: OwnMetadata | None = None
    timestamp: Time | None = None
    expiration_date: EndInstant | None = None

    @model_validator(mode="after")
    def _require_a_change(self) -> Self:
        if self.model_fields_set.isdisjoint(Update.model_fields):
            raise Invalid("Give text, metadata, timestamp or expiration_date.", field="text")
        return self


class OneMemory(Input):
    memory_id: UUID


class OneUpdate(Update, OneMemory):
    pass


class Updates(Input):
    memories: Annotated[list[OneUpdate], Field(min_length=1, max_length=MAX_BATCH)]

    @model_validator(mode="after")
    def _check_size(self) -> Self:
        if sum(len(one.text or "") for one in self.memories) > fields.MAX_BATCH_TEXT:
            raise Invalid(f"Send at most {fields.MAX_BATCH_TEXT} characters.", field="memories")
        return self


class Deletions(Input):
    memories: Annotated[list[OneMemory], Field(min_length=1, max_length=MAX_BATCH)]


class Clearing(Owner):
    metadata: Annotated[OwnMetadata, Field(min_length=1)] | None = None


def store(principal: Principal, batch: NewBatch) -> tuple[UUID, list[Memory]]:
    """Returns the change too, by which Mem0's clients ask for an add's outcome."""
    drafts = path.draft_all(principal, batch.memories)
    with enter_team(principal.team_id):
        change_id = path.save(principal, drafts)
        return change_id, records.load(principal, [draft.engram.id for draft in drafts])


def update(principal: Principal, memory_id: UUID, new: Update) -> Memory:
    principal.require(Scope.WRITE, "change a memory")
    names = {"text": "text", "timestamp": "occurred_at", "expiration_date": "expires_at"}
    edit = {ours: getattr(new, one) for one, ours in names.items() if one in new.model_fields_set}
    with enter_team(principal.team_id):
        old = reading.get(principal, memory_id)
        if new.metadata is not None:
            edit["metadata"] = new.metadata | scope_of(old.metadata)
        owner = principal.about(old.subject)
        return editing.edit_memory(owner, memory_id, editing.MemoryEdit.parse(edit))


def update_all(principal: Principal, updates: Updates) -> int:
    """All or none."""
    with enter_team(principal.team_id):
        for one in sorted(updates.memories, key=lambda one: one.memory_id):
            update(principal, one.memory_id, one)
    return len(updates.memories)


def delete(principal: Principal, memory_ids: Sequence[UUID]) -> int:
    """All or none, in one change that can be undone."""
    principal.require(Scope.WRITE, "forget memories")
    with enter_team(principal.team_id), Change(principal, "forgotten") as change:
        for memory_id in sorted(set(memory_ids)):
            [engram] = access.lock(owners.owning(principal, memory_id), [memory_id])
            if engram.status in RETIRED:
                raise owners.no_memory(memory_id)
            change.set_state([engram], status=Status.FORGOTTEN)
    return len(set(memory_ids))


def clear(principal: Principal, which: Clearing) -> int:
    """The memories can be restored. Their conversations go, with any job that is still to come."""
    principal.require(Scope.WRITE, "forget memories")
    if not which.named:
        raise Invalid(owners.NAME_AN_OWNER, field="user_id")
    principal = owners.acting_for(principal, which.user_id)
    wanted: dict[str, Any] = (which.metadata or {}) | which.scope
    with enter_team(principal.team_id), Change(principal, "forgotten") as change:
        namespaces.hold_still(principal.team_id)
        sight = Sight.of(principal, reviewing=True)
        talks = with_metadata(sight.documents(), wanted).filter(extractor=PERSON_EXTRACTOR)
        ids = list(talks.order_by("id").select_for_update().values_list("id", flat=True))
        removal = forget_own(change, with_metadata(sight.engrams(), wanted))
        remove_mentions(Mention.objects.filter(document_id__in=ids))
        talks.filter(id__in=ids).delete()
    return removal.count

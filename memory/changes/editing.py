"""Edit, archive, forget and restore one memory."""

from typing import Annotated
from uuid import UUID

from pydantic import Field

from accounts.base.errors import Conflict
from accounts.base.inputs import EndInstant, Input, Instant
from accounts.principal import Principal, Scope
from accounts.tenancy import enter_team
from memory import access
from memory.changes import cues, proposing
from memory.changes.history import CONTENT_FIELDS, RETIRED, Change
from memory.kinds import Kind
from memory.models import Engram, Status
from memory.reading import records
from memory.reading.records import Memory
from memory.text import fields
from memory.text.redaction import Redaction, scrub


class MemoryEdit(Input):
    null_clears = frozenset({"expires_at", "standing"})

    text: fields.Text | None = None
    kind: Kind | None = None
    entity: fields.OptionalName | None = None
    heading: fields.Source | None = None
    tags: fields.Tags | None = None
    cues: fields.Cues | None = Field(None, description="Replaces all, learned ones too.")
    paths: fields.Globs | None = None
    standing: fields.Switch | None = Field(None, description="It applies to nearly every change.")
    confidence: fields.Share | None = None
    pinned: fields.Switch | None = None
    occurred_at: Instant | None = None
    expires_at: EndInstant | None = None
    source: fields.Source | None = None
    metadata: fields.Metadata | None = None
    version: Annotated[int, Field(ge=1), fields.Number] | None = Field(
        None, description="The version that you read. The edit is refused if it has changed since."
    )


class Edited(Memory):
    redactions: list[Redaction]


def edit_memory(principal: Principal, memory_id: UUID, edit: MemoryEdit) -> Edited:
    edit, redactions = scrub(edit)
    with enter_team(principal.team_id):
        [engram] = access.lock(principal, [memory_id])
        if engram.status in RETIRED:
            raise Conflict(f"This memory is {engram.status}; restore it first.", field="id")
        if edit.version not in (None, engram.version):
            raise Conflict(
                f"Someone has changed this memory; read version {engram.version} and edit that.",
                field="version",
            )
        if engram.mirror_digest is not None and edit.source not in (None, engram.source):
            raise Conflict("This memory mirrors a file, which is its source.", field="source")
        with Change(principal, "edited") as change:
            proposing.edit(
                change, engram, edit.model_dump(include={*CONTENT_FIELDS}, exclude_unset=True)
            )
            if edit.cues is not None:
                is_trusted = not proposing.needs_approval(principal, engram)
                cues.drop(engram, lambda cue: is_trusted or cue["actor"] == principal.actor)
            if "standing" in edit.model_fields_set and edit.standing != engram.standing:
                _set_standing(change, engram, edit.standing)
            if edit.pinned not in (None, engram.pinned):
                access.require_pinning(principal, engram.namespace, "pin for the team", "pinned")
                change.confirm([engram])
                change.set_state(
                    [engram], "pinned" if edit.pinned else "unpinned", pinned=edit.pinned
                )
        return Edited(
            **records.load_fields(principal, [engram.id])[engram.id], redactions=redactions
        )


def _set_standing(change: Change, engram: Engram, standing: bool | None) -> None:
    """None leaves it to be inferred again."""
    if proposing.needs_approval(change.principal, engram):
        change.principal.require(Scope.ADMIN, "change what leads a briefing", field="standing")
    change.confirm([engram])
    change.set_state([engram], standing=standing)


def forget_memory(principal: Principal, memory_id: UUID, *, strict: bool = False) -> Memory:
    """`strict` refuses one that was forgotten or superseded before."""
    with enter_team(principal.team_id):
        [engram] = access.lock(principal, [memory_id])
        if strict and engram.status in RETIRED:
            raise Conflict(f"This memory is {engram.status} already.", field="id")
        with Change(principal, "forgotten") as change:
            proposing.forget(change, engram)
        return records.load(principal, [engram.id])[0]


def archive_memory(principal: Principal, memory_id: UUID) -> Memory:
    with enter_team(principal.team_id), Change(principal, "archived") as change:
        [engram] = access.lock(principal, [memory_id])
        if proposing.needs_approval(principal, engram):
            principal.require(Scope.ADMIN, "archive an approved memory")
        if engram.status in RETIRED:
            raise Conflict(f"This memory is {engram.status}; restore it first.", field="id")
        change.set_state([engram], status=Status.ARCHIVED)
        return records.load(principal, [engram.id])[0]


def restore_memory(principal: Principal, memory_id: UUID, *, strict: bool = False) -> Memory:
    """Bring back a memory that was forgotten or archived, or, unless `strict`, superseded."""
    with enter_team(principal.team_id):
        [engram] = access.lock(principal, [memory_id])
        if strict and engram.status not in (Status.ARCHIVED, Status.FORGOTTEN):
            raise Conflict(f"This memory is {engram.status}, not archived.", field="id")
        with Change(principal, "restored") as change:
            proposing.restore(change, engram)
        return records.load(principal, [engram.id])[0]

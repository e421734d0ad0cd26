"""Memories as mnemo's records, and its labels as kinds."""

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Literal, TypeVar
from uuid import UUID

from pydantic import Field

from accounts.base.errors import Invalid
from accounts.base.inputs import Input, prose
from accounts.principal import Principal
from memory.dialects.particulars import Particulars, with_particulars
from memory.dialects.selection import Label
from memory.kinds import Kind
from memory.models import Status
from memory.reading import wording
from memory.reading.records import Memory
from memory.text import fields
from teamlore.mcp.arguments import clamped
from teamlore.mcp.tools import Json

T = TypeVar("T")

ContextType = Literal["conversation", "fact", "preference", "skill", "task", "decision"]
Content = Annotated[str, *prose(5000)]
Importance = Annotated[float, fields.Number, clamped(0.0, 1.0)]

DEFAULT_IMPORTANCE = 0.5
PREVIEW_CHARS = 200
CATEGORY = Label("category", "general")
CONTEXT_TYPE = Label(
    "context_type",
    "fact",
    {
        Kind.DECISION: "decision",
        Kind.PREFERENCE: "preference",
        Kind.CONVENTION: "preference",
        Kind.PROCEDURE: "skill",
        Kind.TASK: "task",
        Kind.EPISODE: "conversation",
    },
)
_KIND_OF_TYPE = {
    "decision": Kind.DECISION,
    "preference": Kind.PREFERENCE,
    "skill": Kind.PROCEDURE,
    "task": Kind.TASK,
    "fact": Kind.FACT,
}
# What the session-handoff skill puts in a category or a tag.
_KIND_OF_HANDOFF = {
    "decision": Kind.DECISION,
    "preference": Kind.PREFERENCE,
    "correction": Kind.CORRECTION,
    "convention": Kind.CONVENTION,
    "open-question": Kind.TASK,
}


class OneMemory(Input):
    memory_id: UUID | None = None
    id: UUID | None = Field(None, description="The same as memory_id.")

    @property
    def wanted(self) -> UUID:
        return either("memory_id", self.memory_id, "id", self.id)


class Labels(Input):
    context_type: ContextType | None = None
    category: fields.Name | None = None
    tags: fields.Tags | None = None
    source: fields.Source | None = None
    importance: Importance | None = None

    def as_fields(self) -> Json:
        """Of a new memory. Without a kind, it is inferred."""
        given = [self.category or "", *(self.tags or [])]
        labels = (label.lower().removesuffix("s") for label in given)
        named = next(filter(None, map(_KIND_OF_HANDOFF.get, labels)), None)
        kind = _KIND_OF_TYPE.get(self.context_type or "", named)
        shown = CONTEXT_TYPE.by_kind.get(kind, "fact") if kind else self.context_type
        metadata = {"category": self.category, "importance": self.importance, "context_type": shown}
        return {
            "kind": kind,
            "tags": self.tags,
            "source": self.source,
            "metadata": {name: value for name, value in metadata.items() if value is not None},
        }


def either(name: str, value: T | None, other_name: str, other: T | None) -> T:
    """One argument that goes by two names."""
    if value is not None and other is not None and value != other:
        raise Invalid(f"Give this or {other_name}, not both.", field=name)
    if (chosen := other if value is None else value) is None:
        raise Invalid("This field is required.", field=name)
    return chosen


def records(principal: Principal, memories: Sequence[Memory]) -> list[Json]:
    return [record(*pair) for pair in with_particulars(principal, memories)]


def record(memory: Memory, particulars: Particulars) -> Json:
    importance = memory.metadata.get("importance")
    is_archived = memory.status == Status.ARCHIVED
    return {
        "id": memory.id.hex,
        "content": wording.headed(memory),
        "category": CATEGORY.of(memory),
        "tags": memory.tags,
        "source": memory.source or None,
        "created_at": time(memory.occurred_at),
        "updated_at": time(memory.updated_at),
        "access_count": particulars.uses,
        "last_accessed": time(particulars.used_at or memory.recorded_at),
        "importance": importance if type(importance) in (int, float) else DEFAULT_IMPORTANCE,
        "context_type": CONTEXT_TYPE.of(memory),
        "archived_at": time(particulars.archived_at or memory.updated_at) if is_archived else None,
        "text_raw": None,
        "compressed": 0,
        "compression_provider": None,
        "commit_sha": None,
        "valid_from": time(memory.recorded_at) if particulars.replaces_another else None,
        "valid_to": time(memory.retired_at),
        "superseded_by": memory.superseded_by and memory.superseded_by.hex,
        "namespace": memory.namespace,
    }


def time(moment: datetime | None) -> str | None:
    """Always the same length, because mnemo's clients compare times as strings."""
    return moment.isoformat(timespec="microseconds") if moment else None


def listed(results: list[Json], suggestion: str) -> Json:
    listing = {"count": len(results), "results": results}
    return listing if results else listing | {"suggestion": suggestion}

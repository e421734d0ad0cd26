"""A memory as callers see it, in every door."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from pydantic import BaseModel, Field, computed_field

from accounts.base import sql
from accounts.principal import Principal
from memory.access.visibility import MEMORY, Viewer
from memory.kinds import Kind
from memory.models import Flag, Origin, Status
from memory.strength import curve
from memory.text.inference.generality import STANDING
from memory.text.paths import paths_in

UNCONFIRMED = "unconfirmed"
IS_STANDING = f"""coalesce(
    e.standing,
    e.generality >= {STANDING} AND NOT e.unconfirmed AND e.kind NOT IN ('task', 'episode'),
    false
)"""


class Doubt(BaseModel):
    reason: Flag.Reason | Literal["unconfirmed"]
    other: UUID | None = Field(description="The memory that it conflicts with or repeats.")
    waits: bool = Field(False, exclude=True)
    """A dispute that has no effect until an admin agrees."""


class Memory(BaseModel):
    id: UUID
    text: str
    namespace: str
    subject: str | None = Field(None, description="The end user that it is for.")
    kind: Kind
    entity: str
    heading: str
    tags: list[str]
    cues: list[str] = Field([], description="Questions for which it should come up.")
    learned_cues: list[str] = Field([], description="Your own queries that it was helpful for.")
    confidence: float
    strength: float = Field(description="From 0 to 1. It decays, and use renews it.")
    pinned: bool
    paths: list[str] = Field([], description="Where it applies. With none, everywhere.")
    standing: bool = Field(False, description="It applies to nearly every change. May be inferred.")
    mirrored: bool = Field(False, description="It is kept in step with the file in its source.")
    status: Status
    origin: Origin
    reviewed: bool
    flags: list[Doubt]
    author: str | None = Field(description="An email address; null for a service key.")
    client: str
    session: str | None
    source: str
    metadata: dict[str, Any]
    version: int
    occurred_at: datetime
    recorded_at: datetime
    updated_at: datetime
    expires_at: datetime | None
    retired_at: datetime | None
    superseded_by: UUID | None

    @computed_field(description="The file paths in its text.")  # type: ignore[prop-decorator]
    @property
    def anchors(self) -> list[str]:
        return paths_in(self.text)

    @property
    def is_unconfirmed(self) -> bool:
        return self.is_flagged(UNCONFIRMED)

    @property
    def is_withheld(self) -> bool:
        return any(flag.reason == Flag.Reason.DISPUTED and not flag.waits for flag in self.flags)

    def is_flagged(self, reason: str) -> bool:
        return any(flag.reason == reason for flag in self.flags)


# A doubt between two memories lasts only while both stand, and never shows another's pending one.
_MEMORIES = f"""
    SELECT e.id, e.uuid, e.text, n.name, nullif(n.subject, ''),
           e.kind, e.entity, e.heading, e.tags, e.cues,
           ARRAY(
               SELECT cue ->> 'text' FROM jsonb_array_elements(e.learned_cues) cue
               WHERE cue ->> 'actor' = %(actor)s
           ),
           e.confidence,
           coalesce((SELECT value FROM memory_strength WHERE engram_id = e.id), %(initial)s),
           e.pinned, e.paths, {IS_STANDING}, e.mirror_digest IS NOT NULL,
           e.status, e.origin, e.reviewed,
           ARRAY(
               SELECT json_build_object('reason', f.reason, 'other', o.uuid, 'waits', f.waits)
               FROM (
                   SELECT reason, other_id, details ? 'waits' AS waits FROM memory_flag
                   WHERE engram_id = e.id AND settled_at IS NULL
                   UNION ALL
                   SELECT reason, engram_id, false FROM memory_flag
                   WHERE other_id = e.id AND settled_at IS NULL
                   UNION ALL
                   SELECT 'unconfirmed', NULL, false WHERE e.unconfirmed
               ) f
               LEFT JOIN memory_engram o ON o.id = f.other_id
               WHERE e.status IN ('active', 'pending') AND (
                   f.other_id IS NULL OR o.namespace_id = e.namespace_id
                   AND o.status IN ('active', 'pending')
                   AND {MEMORY.sql("o")}
               )
           ),
           (SELECT email FROM accounts_user WHERE id = e.user_id), e.client,
           (SELECT key FROM memory_session WHERE id = e.session_id), e.source, e.metadata,
           e.version, e.occurred_at, e.recorded_at, e.updated_at, e.expires_at, e.retired_at,
           (SELECT uuid FROM memory_engram WHERE id = e.superseded_by_id)
    FROM unnest(%(ids)s::bigint[]) wanted(id)
    JOIN LATERAL (SELECT * FROM memory_engram WHERE id = wanted.id OFFSET 0) e ON true
    JOIN memory_namespace n ON n.id = e.namespace_id AND n.team_id = %(team)s
"""


def load_fields(principal: Principal, ids: Sequence[int]) -> dict[int, dict[str, Any]]:
    """The fields of memories that the caller has been found to have access to."""
    if not ids:
        return {}
    parameters = {"ids": sql.array(ids), "team": principal.team_id, "initial": curve.INITIAL}
    parameters |= Viewer.of(principal, reviewing=True).parameters
    rows = sql.fetch(_MEMORIES, parameters)
    return {row[0]: dict(zip(Memory.model_fields, row[1:], strict=True)) for row in rows}


def load(principal: Principal, ids: Sequence[int]) -> list[Memory]:
    fields = load_fields(principal, ids)
    return [Memory(**fields[engram_id]) for engram_id in ids if engram_id in fields]

"""A recall's filters, as one scope that every search path applies before its limit."""

import json
from collections.abc import Sequence
from typing import Annotated, Self

from django.utils import timezone
from pydantic import Field, model_validator

from accounts.base.errors import Invalid
from accounts.base.inputs import EndInstant, Input, Instant
from accounts.principal import Principal
from memory.access.namespaces import NamespaceNames
from memory.kinds import Kind
from memory.search.scope import Scope
from memory.text import fields
from memory.text.subjects import OptionalSubject

_UNEXPIRED = "(e.expires_at IS NULL OR e.expires_at > %(then)s)"
_BELIEVED = "e.recorded_at <= %(then)s AND (e.retired_at IS NULL OR e.retired_at > %(then)s)"
# A memory that was forgotten then, and restored later, shows that only in its events.
_NOT_RETIRED_THEN = """coalesce((
    SELECT after ->> 'status' FROM memory_event
    WHERE team_id = e.team_id AND memory = e.uuid AND at <= %(then)s AND after ? 'status'
    ORDER BY id DESC LIMIT 1
), 'active') NOT IN ('forgotten', 'superseded')"""
_CONDITIONS = {
    "tags": "e.tags && %(tags)s::text[]",
    "entity": "lower(e.entity) = lower(%(entity)s)",
    "session": "(SELECT key FROM memory_session WHERE id = e.session_id) = %(session)s",
    "since": "e.occurred_at >= %(since)s",
    "until": "e.occurred_at <= %(until)s",
}


class Filters(Input):
    namespaces: NamespaceNames | None = Field(None, description='["*"] is all that you may read.')
    subject: OptionalSubject = None
    kinds: Annotated[list[Kind], Field(max_length=50)] = []
    tags: fields.Tags = Field([], description="Any of these.")
    entity: fields.Name | None = None
    metadata: fields.Metadata = Field({}, description="Each of these keys has this value.")
    session: fields.SessionKey | None = Field(None, description="Only what this session wrote.")
    since: Instant | None = None
    until: EndInstant | None = None
    as_of: EndInstant | None = Field(None, description="Recall what was believed at this time.")
    include_archived: fields.Switch = False

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        if self.since and self.until and self.since > self.until:
            raise Invalid("Give a time that is not before since.", field="until")
        return self

    def scope(self, principal: Principal, namespace_ids: Sequence[int]) -> Scope:
        scope = self._by_status(principal, namespace_ids)
        for name, condition in _CONDITIONS.items():
            if value := getattr(self, name):
                scope = scope.where(condition, **{name: value})
        if self.metadata:
            wanted = json.dumps(self.metadata)
            scope = scope.where("e.metadata || %(metadata)s::jsonb = e.metadata", metadata=wanted)
        return scope.of_kinds(self.kinds) if self.kinds else scope

    def _by_status(self, principal: Principal, namespace_ids: Sequence[int]) -> Scope:
        if not (self.as_of or self.include_archived):
            return Scope.of_live(principal.team_id, namespace_ids, principal.actor)
        scope = Scope.seen_by(principal.team_id, namespace_ids, principal.actor).where_usually(
            _BELIEVED, then=self.as_of or timezone.now()
        )
        if self.as_of:
            scope = scope.where(_NOT_RETIRED_THEN)
        return scope if self.include_archived else scope.where_usually(_UNEXPIRED)

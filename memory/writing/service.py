"""Save what a caller sent, and say what became of it."""

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel, Field

from accounts.principal import Principal
from accounts.tenancy import enter_team
from memory.reading import records
from memory.reading.records import Memory
from memory.text.redaction import Redaction
from memory.writing import path
from memory.writing.drafts import Draft
from memory.writing.inputs import NewBatch, NewMemory


class Written(Memory):
    outcome: Literal["created", "duplicate"]
    conflicts: list[Memory] = Field(description="Stored memories that seem to say otherwise.")
    similar: list[Memory] = Field(description="Stored memories that seem to say the same.")
    redactions: list[Redaction] = Field(description="Secrets that were removed before storing.")


class WrittenBatch(BaseModel):
    results: list[Written]


def remember(principal: Principal, new: NewMemory) -> Written:
    return _remember(principal, [new], field="")[0]


def remember_batch(principal: Principal, batch: NewBatch) -> WrittenBatch:
    return WrittenBatch(results=_remember(principal, batch.memories, field="memories[{}]"))


def _remember(principal: Principal, news: Sequence[NewMemory], field: str) -> list[Written]:
    drafts = path.draft_all(principal, news, field)
    with enter_team(principal.team_id):
        path.save(principal, drafts, field=field)
        return _answers(principal, drafts)


def _answers(principal: Principal, drafts: Sequence[Draft]) -> list[Written]:
    ids = {one for draft in drafts for one in (draft.engram.id, *draft.conflicts, *draft.similar)}
    fields = records.load_fields(principal, list(ids))
    return [
        Written(
            **fields[draft.engram.id],
            outcome="created" if draft.created else "duplicate",
            conflicts=[Memory(**fields[other]) for other in draft.conflicts if other in fields],
            similar=[Memory(**fields[other]) for other in draft.similar if other in fields],
            redactions=draft.redactions,
        )
        for draft in drafts
    ]

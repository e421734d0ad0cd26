from typing import Annotated, Literal
from uuid import UUID

from pydantic import BaseModel, Field

from accounts.inputs import Input
from accounts.principal import Principal
from accounts.tenancy import enter_team
from memory import fields, namespaces
from memory.briefing import continuity, gathering
from memory.briefing.layout import LAYOUTS, count_tokens
from memory.namespaces import NamespaceNames
from memory.redaction import scrub

NOTHING_YET = "No memories yet."


class BriefingRequest(Input):
    task: fields.Text | None = Field(None, description="What you are about to do.")
    namespaces: NamespaceNames | None = None
    mode: Literal["summary", "full"] = Field("summary", description="full adds ids and dates.")
    max_tokens: Annotated[int, Field(ge=1, le=1_000_000), fields.Number] | None = None


class Briefing(BaseModel):
    text: str
    memory_ids: list[UUID]


def brief(principal: Principal, request: BriefingRequest) -> Briefing:
    request, _ = scrub(request)
    layout = LAYOUTS[request.mode]
    max_tokens = request.max_tokens or layout.default_tokens
    # Repeats are dropped later, so each group is gathered with some to spare.
    wanted = layout.per_group * 2
    with enter_team(principal.team_id):
        spaces = namespaces.readable(principal, request.namespaces)
        items = [
            *continuity.from_last_session(principal, spaces, request.task),
            *gathering.recent_sessions(principal, spaces, layout.per_group - 1),
            *gathering.memories(principal, spaces, request.task, wanted),
            *gathering.recent_concepts(principal, request.namespaces, wanted),
        ]
    if not items:
        return Briefing(text=NOTHING_YET * (count_tokens(NOTHING_YET) <= max_tokens), memory_ids=[])
    chosen = layout.choose(items, max_tokens)
    memory_ids = [item.memory.id for item in chosen if item.memory]
    return Briefing(text=layout.write(chosen), memory_ids=memory_ids)

import difflib
from collections.abc import Sequence
from typing import Annotated, Literal
from uuid import UUID

from pydantic import BaseModel, Field

from accounts.base.inputs import Input
from accounts.namespace_names import DEFAULT, EVERY, PRIVATE
from accounts.principal import Principal
from accounts.tenancy import enter_team
from memory.access import namespaces
from memory.access.namespaces import NamespaceNames, Space
from memory.briefing import continuity, gathering
from memory.briefing.groups import Item
from memory.briefing.layout import LAYOUTS, count_tokens
from memory.strength import uses
from memory.text import fields
from memory.text.redaction import scrub

NOTHING_YET = "No memories yet."
NOTHING_FITS = "Raise max_tokens."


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
    with enter_team(principal.team_id):
        spaces = namespaces.readable(principal, request.namespaces)
        items = _gather(principal, request, spaces, layout.per_group)
        notice = _if_it_fits(_unknown_namespace(principal, request.namespaces), max_tokens)
        chosen = layout.choose(items, max_tokens - count_tokens(notice))
        memory_ids = [item.memory.id for item in chosen if item.memory]
        uses.record_by_uuid(principal, [space.id for space in spaces], memory_ids)
    text = (layout.write(chosen) + notice).strip()
    text = text or _if_it_fits(NOTHING_FITS if items else NOTHING_YET, max_tokens)
    return Briefing(text=text, memory_ids=memory_ids)


def _gather(
    principal: Principal, request: BriefingRequest, spaces: Sequence[Space], per_group: int
) -> list[Item]:
    wanted = per_group * 2  # Repeats are dropped later, so there are some to spare.
    items = [
        *continuity.from_last_session(principal, spaces, request.task),
        *gathering.recent_sessions(principal, spaces, per_group - 1),
        *gathering.memories(principal, spaces, request.task, wanted),
        *gathering.recent_concepts(principal, request.namespaces, wanted),
    ]
    return [item for item in items if not item.is_disputed]


def _if_it_fits(text: str, max_tokens: int) -> str:
    return text if count_tokens(text) <= max_tokens else ""


def _unknown_namespace(principal: Principal, names: Sequence[str] | None) -> str:
    """A last line, since a misspelt project would otherwise look like one with nothing to know."""
    asked = set(names or filter(None, [principal.home_namespace])) - {DEFAULT, EVERY, PRIVATE}
    spaces = namespaces.readable(principal, [EVERY]) if asked else []
    present_name = {name: space.name for space in spaces for name in space.names}
    unknown = min(asked - present_name.keys(), default=None)
    if unknown is None:
        return ""
    by_ending = {name.rpartition("/")[2]: present for name, present in present_name.items()}
    near = difflib.get_close_matches(unknown.rpartition("/")[2], by_ending)
    suggestions = " or ".join(dict.fromkeys(by_ending[ending] for ending in near))
    return f"\nThere is no namespace {unknown} yet." + (
        f" Did you mean {suggestions}?" if near else ""
    )

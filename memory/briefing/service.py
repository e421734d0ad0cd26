import difflib
from collections.abc import Sequence
from typing import Annotated, Literal
from uuid import UUID

from pydantic import BaseModel, Field

from accounts.inputs import Input
from accounts.namespace_names import DEFAULT, EVERY, PRIVATE
from accounts.principal import Principal
from accounts.tenancy import enter_team
from memory import fields, namespaces
from memory.briefing import continuity, gathering
from memory.briefing.layout import LAYOUTS, count_tokens
from memory.lifecycle import uses
from memory.models import Flag
from memory.namespaces import NamespaceNames
from memory.redaction import scrub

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
        notice = _unknown_namespaces(principal, request.namespaces)
        notice *= count_tokens(notice + "\n") <= max_tokens
        undisputed = [
            i for i in items if not (i.memory and i.memory.is_flagged(Flag.Reason.DISPUTED))
        ]
        chosen = layout.choose(
            undisputed, max_tokens - (count_tokens(notice + "\n") if notice else 0)
        )
        memory_ids = [item.memory.id for item in chosen if item.memory]
        uses.record_by_uuid(principal, [space.id for space in spaces], memory_ids)
    text = "\n".join(filter(None, [layout.write(chosen), notice]))
    if not text:
        text = (NOTHING_FITS if undisputed else NOTHING_YET) * (
            count_tokens(NOTHING_FITS) <= max_tokens
        )
    return Briefing(text=text, memory_ids=memory_ids)


def _unknown_namespaces(principal: Principal, names: Sequence[str] | None) -> str:
    """A misspelt or renamed project would otherwise look like one with nothing to know."""
    asked = set(names or filter(None, [principal.home_namespace])) - {DEFAULT, EVERY, PRIVATE}
    known = (
        {n: s.name for s in namespaces.readable(principal, [EVERY]) for n in s.names}
        if asked
        else {}
    )
    unknown = sorted(asked - known.keys())
    if not unknown:
        return ""
    endings = {name.rpartition("/")[2]: present for name, present in known.items()}
    near = difflib.get_close_matches(unknown[0].rpartition("/")[2], endings)
    hint = (
        f" Did you mean {' or '.join(dict.fromkeys(endings[one] for one in near))}?" if near else ""
    )
    return f"There is no namespace {unknown[0]} yet.{hint}"

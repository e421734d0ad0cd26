"""The two profiles, and `plur_admin`, through which the lean one reaches the other tools."""

from dataclasses import replace
from typing import Any

from pydantic import Field

from accounts.base.errors import Invalid
from accounts.base.inputs import Input
from accounts.principal import Principal
from teamlore.mcp.plur import injection, learning, reading, sessions, tending
from teamlore.mcp.tools import Json, Tool

_FORGET = Tool(
    "plur_forget",
    "Retire one engram, by id or by a search that only it matches. A person can restore it.",
    tending.forget,
)
_CORE = (
    Tool(
        "plur_session_start",
        "Call first: opens a session, and gives the engrams that bear on the task.",
        sessions.start,
    ),
    Tool(
        "plur_session_end",
        "Call last, with a summary and the lasting lessons that are not saved yet.",
        sessions.end,
    ),
    Tool("plur_learn", "Save one lasting lesson. Secrets are refused.", learning.learn),
    Tool("plur_recall", "Search engrams by topic.", reading.search, read_only=True),
    Tool("plur_feedback", "Say whether engrams that you were given helped.", tending.feedback),
)
_STATUS = Tool("plur_status", "Count engrams and episodes.", reading.lean_status, read_only=True)
OTHERS = (
    Tool(
        "plur_recall_hybrid",
        "The older name of plur_recall.",
        reading.search_hybrid,
        read_only=True,
    ),
    Tool(
        "plur_inject", "The engrams for a task, within a budget.", injection.inject, read_only=True
    ),
    Tool("plur_inject_hybrid", "The same as plur_inject.", injection.inject_hybrid, read_only=True),
    Tool(
        "plur_similarity_search",
        "The engrams that are nearest to a text, with their cosines.",
        reading.similar,
        read_only=True,
    ),
    Tool("plur_learn_batch", "Save up to 100 lessons, each on its own.", learning.learn_batch),
    Tool("plur_pin", "Pin an engram so that it is always injected, or list those.", tending.pin),
    Tool("plur_capture", "Record an episode: something that happened.", sessions.capture),
    Tool("plur_timeline", "The latest episodes, oldest first.", reading.timeline, read_only=True),
    Tool("plur_history", "What was done to engrams.", reading.history, read_only=True),
    Tool("plur_session_scope", "Set, show or clear a session's default scope.", sessions.scope),
)


class AdminCall(Input):
    action: str = Field(description='A tool\'s full name, or "help".')
    args: dict[str, Any] = Field({}, description="That tool's arguments.")


def _dispatch(principal: Principal, call: AdminCall) -> Json:
    if call.action == _FORGET.name:
        raise Invalid(f"{_FORGET.name} retires an engram, so call it directly.", field="action")
    if call.action != "help":
        return ADMIN.action(call.action).call(principal, call.args)
    return {
        "calling_convention": 'plur_admin({"action": "<name>", "args": {<its arguments>}})',
        "actions": [
            {"action": tool.name, "description": tool.description, "args_schema": tool.schema}
            for tool in OTHERS
        ],
        "standalone_tools": [tool.name for tool in LEAN],
        "standalone_note": "These are listed as tools of their own; call them directly.",
    }


ADMIN = Tool(
    "plur_admin",
    f'Call one of {", ".join(tool.name for tool in OTHERS)}. "help" gives their arguments.',
    _dispatch,
    actions=(*OTHERS, *_CORE, _STATUS),
)
LEAN = (*_CORE, _FORGET, _STATUS, ADMIN)
FULL = (*_CORE, _FORGET, replace(_STATUS, run=reading.full_status), *OTHERS)

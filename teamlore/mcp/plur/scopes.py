"""PLUR's scopes as namespaces. The scope itself is kept as a label, for filters and results."""

import re
from contextlib import suppress
from typing import Annotated

from django.utils import timezone
from pydantic import AfterValidator, Field

from accounts.base.inputs import label
from accounts.namespace_names import DEFAULT, PRIVATE, normalise
from accounts.principal import Principal
from memory.dialects import browsing, sessions
from memory.dialects.selection import Label
from memory.kinds import Kind
from memory.reading.records import Memory
from teamlore.mcp.tools import Json

GLOBAL = "global"
SCOPE = Label("scope")
STATE = "default_scope"
"""In a session's state. Only the sessions that this dialect opened have it."""

_PROJECT = "project:"
_TEAM_WIDE = "(?:group|space|team|org):|public$"
_CHILD_SEPARATORS = ":/"
_LESSONS = [kind for kind in Kind if kind != Kind.EPISODE]


def _check(scope: str) -> str:
    if scope.startswith(_PROJECT) and not normalise(scope.removeprefix(_PROJECT)):
        raise ValueError("Name the project, as in project:acme")
    return scope


ScopeName = Annotated[
    str,
    *label(200),
    AfterValidator(_check),
    Field(description="project:NAME and team:NAME are shared; global is private to you."),
]


def namespace_of(principal: Principal, scope: str) -> str:
    if scope.startswith(_PROJECT):
        return normalise(scope.removeprefix(_PROJECT))
    return DEFAULT if re.match(_TEAM_WIDE, scope) or principal.user_id is None else PRIVATE


def scope_of(principal: Principal, memory: Memory) -> str:
    """As it was given, unless the memory has since moved to where that would mislead."""
    given = SCOPE.of(memory)
    with suppress(ValueError):
        if given and namespace_of(principal, given) == memory.namespace:
            return given
    return _named_after(memory.namespace)


def open_session(principal: Principal, session_id: str | None) -> sessions.OwnSession | None:
    return sessions.only_open(principal, session_id, having=STATE)


def default_scope(principal: Principal, session: sessions.OwnSession | None) -> tuple[str, str]:
    """Where a write goes that names no scope, and why."""
    if session and session.state[STATE]:
        return session.state[STATE], "session"
    if principal.home_namespace:
        return _named_after(principal.home_namespace), "url"
    return GLOBAL, "default"


def lessons(principal: Principal, scope: str | None, *, strictly: bool = False) -> Json:
    """The fields of a selection: a scope, its children and the caller's personal scopes.

    What other doors wrote has no scope, and is admitted wherever its namespace is.
    """
    selection: Json = {"kinds": _LESSONS, "begun_by": timezone.now().date(), "labels": []}
    if scope is None:
        return selection
    namespace, personal = namespace_of(principal, scope), namespace_of(principal, GLOBAL)
    if strictly and scope == GLOBAL:
        return selection | {"namespaces": [personal], "labels": [SCOPE.among([GLOBAL, ""])]}
    admitted = f"^(?!{_TEAM_WIDE})|^{re.escape(scope)}(?:$|[{_CHILD_SEPARATORS}])"
    is_shared = scope.startswith(_PROJECT) or re.match(_TEAM_WIDE, scope)
    names = (
        browsing.project_and_common(principal, namespace, _CHILD_SEPARATORS)
        if is_shared
        else [personal]
    )
    return selection | {"namespaces": names, "labels": [SCOPE.matching(admitted)]}


def _named_after(namespace: str) -> str:
    return {PRIVATE: GLOBAL, DEFAULT: f"team:{DEFAULT}"}.get(namespace, _PROJECT + namespace)

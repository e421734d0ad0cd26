"""What an adapter is. Most editors copied Claude Code's hooks, so its format is the default."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import Any, Literal, NamedTuple

Json = Any
Moment = Literal["start", "prompt", "tool", "stop", "forgetting", "summary", "end"]

HOOK_SECONDS = 3
"""The editor's own limit. A hook gives up by itself before that."""

_PATH_FIELDS = ("file_path", "filePath", "notebook_path", "path", "files")
_PATCHED = re.compile(r"(?m)^\*\*\* (?:Add|Update|Delete) File: (.+)$")
_SHELL_WORD = re.compile(r"""'([^']+)'|"([^"]+)"|([^\s;|&<>()'"]+)""")


class Event(NamedTuple):
    moment: Moment
    session: str
    directory: Path
    """The project's folder, which a `cd` does not change."""
    cwd: Path
    subagent: str = ""
    """It has a context of its own, and has seen nothing of its parent's."""
    text: str = ""
    """The prompt, or the summary."""
    paths: tuple[str, ...] = ()
    """Whatever may name a file that the tool touched."""
    edits: bool = False
    is_fresh: bool = True
    """At a start, the model has none of what it was shown before."""
    may_ask: bool = True
    transcript: str = ""


class Reply(NamedTuple):
    context: str = ""
    """For the model to read."""
    request: str = ""
    """For the model to act on before it stops."""
    notice: str = ""
    """For the person."""


class Editor:
    id: str
    name: str
    program: str
    moments: dict[str, Moment]
    """By the editor's name for each event."""
    shows: tuple[Moment, ...] = ("start", "prompt", "tool")
    """When its hooks can add to what the model reads."""
    tools = ""
    """A matcher for the tools that read, edit or run something."""
    editing = re.compile(r"(?i)edit|write|replace|patch|create_?file|delete")
    servers_key = "mcpServers"
    hooks_preamble: dict[str, Json] = {}
    switches: dict[tuple[str, ...], bool] = {}
    """Settings that turn all hooks off, with the value that does."""
    next_step = ""

    own_files: tuple[str, ...] = ()
    """Patterns of the instruction files that it loads from a repository's root."""
    nested_files: tuple[str, ...] = ()
    """Those that it loads from each folder on the way to where it works."""
    loads_on_the_way = True
    """It also loads them for a folder once it touches a file there."""
    follows_imports = False

    @property
    def folder(self) -> Path:
        raise NotImplementedError

    @property
    def servers_file(self) -> Path:
        raise NotImplementedError

    @property
    def hooks_file(self) -> Path:
        raise NotImplementedError

    def server(self, lore: str) -> Json:
        return {"type": "stdio", "command": lore, "args": ["mcp"]}

    def hook(self, command: str, moment: Moment) -> Json:
        matcher = {"matcher": self.tools} if moment == "tool" and self.tools else {}
        return {**matcher, "hooks": [self.command(command)]}

    def command(self, command: str) -> Json:
        return {"type": "command", "command": command, "timeout": HOOK_SECONDS}

    def read(self, payload: Json) -> Event | None:
        moment = self.moments.get(payload.get("hook_event_name", ""))
        if moment is None:
            return None
        cwd = Path(payload.get("cwd") or Path.cwd())
        return Event(
            moment,
            session=payload["session_id"],
            subagent=payload.get("agent_id") or "",
            directory=cwd,
            cwd=cwd,
            text=payload.get("prompt") or payload.get("compact_summary") or "",
            paths=_paths(payload.get("tool_input")),
            edits=bool(self.editing.search(payload.get("tool_name", ""))),
            is_fresh=payload.get("source") != "resume",
            may_ask=not payload.get("stop_hook_active"),
            transcript=payload.get("transcript_path") or "",
        )

    def write(self, payload: Json, reply: Reply) -> Json:
        output: Json = {"systemMessage": reply.notice} if reply.notice else {}
        if reply.context:
            name = payload["hook_event_name"]
            output["hookSpecificOutput"] = {
                "hookEventName": name,
                "additionalContext": reply.context,
            }
        if reply.request:
            output.update(decision="block", reason=reply.request)
        return output


def folder_from(variable: str, default: Path) -> Path:
    return Path(os.environ.get(variable) or default)


def _paths(given: Json) -> tuple[str, ...]:
    if not isinstance(given, dict):
        return ()
    named = [given[field] for field in _PATH_FIELDS if field in given]
    named = [one for value in named for one in (value if isinstance(value, list) else [value])]
    if isinstance(command := given.get("command"), str):
        words = ("".join(word) for word in _SHELL_WORD.findall(command[:2000]))
        named += _PATCHED.findall(command) or words
    return tuple(one for one in named if isinstance(one, str))

from __future__ import annotations

import sys
from pathlib import Path

from teamlore_client.editors.editor import Editor, Event, Json, Moment, Reply, folder_from


class VsCode(Editor):
    id, name, program = "vscode", "VS Code", "code"
    moments = {
        "SessionStart": "start",
        "PostToolUse": "tool",
        "Stop": "stop",
        "PreCompact": "forgetting",
    }
    shows = ("start", "tool")
    servers_key = "servers"
    own_files = (
        "AGENTS.md",
        "CLAUDE.md",
        ".github/copilot-instructions.md",
        ".github/instructions/**/*.instructions.md",
    )

    @property
    def folder(self) -> Path:
        if sys.platform == "darwin":
            return Path.home() / "Library/Application Support/Code/User"
        return folder_from("XDG_CONFIG_HOME", Path.home() / ".config") / "Code/User"

    @property
    def servers_file(self) -> Path:
        return self.folder / "mcp.json"

    @property
    def hooks_file(self) -> Path:
        return Path.home() / ".copilot/hooks/teamlore.json"

    def server(self, lore: str) -> Json:
        return {**super().server(lore), "args": ["mcp", "${workspaceFolder}"]}

    def hook(self, command: str, moment: Moment) -> Json:
        return self.command(command)

    def read(self, payload: Json) -> Event | None:
        return super().read(_in_one_spelling(payload))

    def write(self, payload: Json, reply: Reply) -> Json:
        if reply.request:
            request = {"hookEventName": "Stop", "decision": "block", "reason": reply.request}
            return {"hookSpecificOutput": request}
        return super().write(_in_one_spelling(payload), reply)


def _in_one_spelling(payload: Json) -> Json:
    """Its manual has had both."""
    other = {
        "session_id": payload.get("sessionId"),
        "hook_event_name": payload.get("hookEventName"),
    }
    return {**other, **payload}

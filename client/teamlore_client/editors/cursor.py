from __future__ import annotations

from pathlib import Path

from teamlore_client.editors.editor import HOOK_SECONDS, Editor, Event, Json, Moment, Reply


class Cursor(Editor):
    id, name, program = "cursor", "Cursor", "cursor"
    moments = {"sessionStart": "start", "postToolUse": "tool", "stop": "stop", "sessionEnd": "end"}
    shows = ("start", "tool")
    hooks_preamble = {"version": 1}
    own_files = ("CLAUDE.md", ".cursorrules", ".cursor/rules/**/*.mdc")
    nested_files = ("AGENTS.md",)

    @property
    def folder(self) -> Path:
        return Path.home() / ".cursor"

    @property
    def servers_file(self) -> Path:
        return self.folder / "mcp.json"

    @property
    def hooks_file(self) -> Path:
        return self.folder / "hooks.json"

    def server(self, lore: str) -> Json:
        return {**super().server(lore), "args": ["mcp", "${workspaceFolder}"]}

    def hook(self, command: str, moment: Moment) -> Json:
        return {"command": command, "timeout": HOOK_SECONDS}

    def read(self, payload: Json) -> Event | None:
        """A person's own hooks run in ~/.cursor, so the project is only in the payload."""
        root = (payload.get("workspace_roots") or [str(Path.home())])[0]
        usual = {"session_id": payload["conversation_id"], "cwd": payload.get("cwd") or root}
        event = super().read({**payload, **usual})
        may_ask = payload.get("status") == "completed" and not payload.get("loop_count")
        return event and event._replace(directory=Path(root), may_ask=may_ask)

    def write(self, payload: Json, reply: Reply) -> Json:
        """Its hooks cannot speak to the person, so the model is asked to."""
        notice = reply.notice and f"Tell the user this, once: {reply.notice}"
        context = "\n".join(filter(None, [notice, reply.context]))
        output = {"additional_context": context, "followup_message": reply.request}
        return {name: value for name, value in output.items() if value}

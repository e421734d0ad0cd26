from __future__ import annotations

import os
from pathlib import Path

from teamlore_client.editors.editor import Editor, Event, Json, folder_from


class ClaudeCode(Editor):
    id, name, program = "claude-code", "Claude Code", "claude"
    moments = {
        "SessionStart": "start",
        "UserPromptSubmit": "prompt",
        "PostToolUse": "tool",
        "Stop": "stop",
        "PostCompact": "summary",
        "SessionEnd": "end",
    }
    tools = "Read|Edit|MultiEdit|Write|NotebookEdit|Bash|Agent"
    switches = {("disableAllHooks",): True}
    own_files = (".claude/CLAUDE.md", ".claude/rules/**/*.md")
    nested_files = ("CLAUDE.md",)
    follows_imports = True

    @property
    def folder(self) -> Path:
        return folder_from("CLAUDE_CONFIG_DIR", Path.home() / ".claude")

    @property
    def servers_file(self) -> Path:
        return folder_from("CLAUDE_CONFIG_DIR", Path.home()) / ".claude.json"

    @property
    def hooks_file(self) -> Path:
        return self.folder / "settings.json"

    def read(self, payload: Json) -> Event | None:
        """Cursor and VS Code run Claude Code's hooks too, and must not be served twice."""
        project = os.environ.get("CLAUDE_PROJECT_DIR")
        if "cursor_version" in payload or ("timestamp" in payload and not project):
            return None
        event = super().read(payload)
        return event._replace(directory=Path(project)) if event and project else event

from __future__ import annotations

from pathlib import Path

from teamlore_client.editors.editor import HOOK_SECONDS, Editor, Event, Json, Moment, folder_from


class Gemini(Editor):
    id, name, program = "gemini", "Gemini CLI", "gemini"
    moments = {
        "SessionStart": "start",
        "BeforeAgent": "prompt",
        "AfterTool": "tool",
        "AfterAgent": "stop",
        "PreCompress": "forgetting",
        "SessionEnd": "end",
    }
    tools = "read_file|write_file|replace|run_shell_command"
    switches = {("hooksConfig", "enabled"): False}
    next_step = "Gemini CLI starts MCP servers only in folders that you have trusted."
    nested_files = ("GEMINI.md",)
    follows_imports = True

    @property
    def folder(self) -> Path:
        return folder_from("GEMINI_CLI_HOME", Path.home()) / ".gemini"

    @property
    def servers_file(self) -> Path:
        return self.folder / "settings.json"

    hooks_file = servers_file

    def read(self, payload: Json) -> Event | None:
        """With `-p`, it puts the briefing in front of the prompt, which would drown it."""
        prompt = payload.get("prompt") or ""
        if prompt.startswith("<hook_context>"):
            prompt = prompt.partition("</hook_context>")[2]
        return super().read({**payload, "prompt": prompt})

    def server(self, lore: str) -> Json:
        return {"command": lore, "args": ["mcp"]}

    def command(self, command: str) -> Json:
        return {**super().command(command), "name": "teamlore", "timeout": HOOK_SECONDS * 1000}

    def hook(self, command: str, moment: Moment) -> Json:
        """It announces an automatic compression before every turn, whether or not one is due."""
        matcher = {"matcher": "manual"} if moment == "forgetting" else {}
        return {**matcher, **super().hook(command, moment)}

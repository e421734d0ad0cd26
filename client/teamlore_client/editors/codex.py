from __future__ import annotations

from pathlib import Path

from teamlore_client.editors.editor import Editor, Json, folder_from


class Codex(Editor):
    id, name, program = "codex", "Codex", "codex"
    moments = {
        "SessionStart": "start",
        "UserPromptSubmit": "prompt",
        "PostToolUse": "tool",
        "Stop": "stop",
        "PostCompact": "summary",
        "SessionEnd": "end",
    }
    tools = "Bash|apply_patch"
    servers_key = "mcp_servers"
    switches = {("features", "hooks"): False}
    next_step = "Codex runs new hooks only once you have trusted them: start it, and open /hooks."
    nested_files = ("AGENTS.override.md|AGENTS.md",)
    loads_on_the_way = False

    @property
    def folder(self) -> Path:
        return folder_from("CODEX_HOME", Path.home() / ".codex")

    @property
    def servers_file(self) -> Path:
        return self.folder / "config.toml"

    @property
    def hooks_file(self) -> Path:
        return self.folder / "hooks.json"

    def server(self, lore: str) -> Json:
        """It passes a server only the variables that are listed, and its hooks all of them."""
        passed = ["TEAMLORE_URL", "TEAMLORE_KEY", "TEAMLORE_NAMESPACE", "HTTPS_PROXY", "NO_PROXY"]
        return {"command": lore, "args": ["mcp"], "env_vars": [*passed, "SSL_CERT_FILE"]}

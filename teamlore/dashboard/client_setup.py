"""Each client's set-up. None holds a key, so all are safe to commit."""

import json
import shlex
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from django.conf import settings

CLIENTS = {
    "claude-code": "Claude Code",
    "codex": "Codex",
    "gemini": "Gemini CLI",
    "cursor": "Cursor",
    "vscode": "VS Code",
    "claude-ai": "claude.ai",
}


@dataclass(frozen=True)
class Setup:
    file: str
    text: str
    note: str


def with_lore() -> dict[str, str]:
    return {
        "install": f"pipx install {shlex.quote(settings.CLIENT_PACKAGE)}",
        "connect": f"lore login {settings.PUBLIC_URL}\nlore connect",
    }


def for_client(client: str, namespace: str | None) -> Setup:
    query = {"output": "text"} | ({"namespace": namespace} if namespace else {})
    url = f"{settings.PUBLIC_URL}/mcp?{urlencode(query, safe='/')}"
    from_shell = "It reads TEAMLORE_KEY. Take that setting out to sign in with OAuth instead."
    prompt = {"type": "promptString", "id": "teamlore-key", "description": "Teamlore API key"}
    return {
        "claude-code": Setup(
            ".mcp.json", _json(mcpServers=_server(url, "${TEAMLORE_KEY}", type="http")), from_shell
        ),
        "codex": Setup(
            ".codex/config.toml",
            f'[mcp_servers.teamlore]\nurl = "{url}"\nbearer_token_env_var = "TEAMLORE_KEY"',
            from_shell,
        ),
        "gemini": Setup(
            ".gemini/settings.json",
            _json(mcpServers={"teamlore": {"httpUrl": url}}),
            "It needs no key: run /mcp auth teamlore, sign in and choose the team.",
        ),
        "cursor": Setup(
            ".cursor/mcp.json", _json(mcpServers=_server(url, "${env:TEAMLORE_KEY}")), from_shell
        ),
        "vscode": Setup(
            ".vscode/mcp.json",
            _json(
                servers=_server(url, "${input:teamlore-key}", type="http"),
                inputs=[prompt | {"password": True}],
            ),
            "VS Code asks for the key once, and keeps it outside the repository.",
        ),
        "claude-ai": Setup(
            "Settings, Connectors, Add custom connector",
            url,
            "It needs no key: you sign in and choose the team. The address must be public.",
        ),
    }[client]


def _server(url: str, key: str, **more: str) -> dict[str, Any]:
    return {"teamlore": {**more, "url": url, "headers": {"Authorization": f"Bearer {key}"}}}


def _json(**document: Any) -> str:
    return json.dumps(document, indent=2)

"""Writes that wait on the laptop until the service has taken them.

Each is a private file with its own idempotency key, which is removed only after the answer.
"""

from __future__ import annotations

import json
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from teamlore_client import home
from teamlore_client.accounts import Account
from teamlore_client.api import new_idempotency_key
from teamlore_client.errors import Conflict, Forbidden, Invalid, LoreError, NotFound, ServerFault

MAX_WRITES = 500
MAX_BYTES = 20 * 1024 * 1024
KEPT_SECONDS = 30 * 24 * 3600
TOOL_CALL = "/mcp"


class SpoolFull(LoreError):
    pass


def add(account: Account, namespace: str, path: str, body: Any, key: str | None = None) -> None:
    """When it is full the newest write is refused, so that its writer can be told."""
    write = {
        "namespace": namespace,
        "path": path,
        "body": body,
        "key": key or new_idempotency_key(),
    }
    with home.locked("spool"):
        for file in everything() + refused():
            with suppress(FileNotFoundError):
                if file.stat().st_mtime < time.time() - KEPT_SECONDS:
                    file.unlink()
        files = everything() + refused()
        size = sum(map(_size, files)) + len(json.dumps(write))
        if len(files) >= MAX_WRITES or size > MAX_BYTES:
            raise SpoolFull(f"Too many writes wait in {home.folder()}, so this one was not kept.")
        home.write(account.folder / f"{time.time_ns()}-{write['key']}.waiting", write)


def waiting(account: Account) -> list[Path]:
    """Also those from the same person's earlier keys to the same team, but never another team's."""
    own, whose = account.folder, _whose(account.folder)
    ours = [own, *(one for one in own.parent.glob("[0-9a-f]*") if whose and _whose(one) == whose)]
    return sorted(
        (file for file in everything() if file.parent in ours), key=lambda file: file.name
    )


def everything() -> list[Path]:
    return list(home.folder("accounts").glob("*/*.waiting"))


def refused() -> list[Path]:
    """Sending these again would not help. They are kept for a person to look at."""
    return list(home.folder("accounts").glob("*/*.refused"))


def send(account: Account, **options: Any) -> list[str]:
    """Oldest first. It raises at a failure that may pass, and gives the reasons for refusals."""
    reasons = []
    if everything() and not account.identity:
        account.identify(**options)
    for file in waiting(account):
        # One that the service fails at stays, and holds up no other.
        with home.locked("sending"), suppress(ServerFault):
            write = home.read(file)  # Empty if another process has just sent it.
            if write and (reason := _refusal_of(account, write, options)):
                home.write(file.with_suffix(".refused"), {**write, "reason": reason})
                reasons.append(reason)
            file.unlink(missing_ok=True)
    return reasons


def _refusal_of(account: Account, write: dict[str, Any], options: dict[str, Any]) -> str | None:
    client = account.client(write["namespace"], **options)
    try:
        if write["path"] != TOOL_CALL:
            client.request("POST", write["path"], write["body"], idempotency_key=write["key"])
            return None
        call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": write["body"]}
        answer = client.mcp(call)
    except (Invalid, Forbidden, NotFound, Conflict) as error:
        return str(error)
    if "error" in answer:
        raise ServerFault(answer["error"]["message"])
    return answer["result"]["content"][0]["text"] if answer["result"].get("isError") else None


def _whose(folder: Path) -> list[str] | None:
    identity = home.read(folder / "identity.json")
    return [identity[name] for name in ("url", "team", "user")] if identity else None


def _size(file: Path) -> int:
    try:
        return file.stat().st_size
    except FileNotFoundError:
        return 0

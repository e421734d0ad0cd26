"""`lore mcp`: the service's MCP endpoint, on standard input and output.

An editor that starts it needs no key in its own settings, gets each project's namespace from one
entry, and can go on saving while the service is down.
"""

from __future__ import annotations

import json
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any
from urllib.parse import quote

from teamlore_client import accounts, home, projects, spool
from teamlore_client.accounts import Account
from teamlore_client.errors import LoreError, RateLimited, Unauthenticated, Unreachable

_VERSION = "io.modelcontextprotocol/protocolVersion"
_INTRODUCTIONS = ("initialize", "server/discover", "tools/list", "prompts/list")
# The service merges a repeat of each of these, so one whose answer was lost does no harm.
_CAN_WAIT = ("remember", "ingest", "feedback")
_KEPT = "This is kept on the laptop and will be sent later. Do not send it again."

Json = Any


class Bridge:
    def __init__(self, directory: Path) -> None:
        self._directory, self._version = directory, ""
        self._writing = threading.Lock()

    def serve(self) -> None:
        with ThreadPoolExecutor(4) as pool:
            for line in sys.stdin.buffer:
                if line.strip():
                    pool.submit(self._answer_line, line)

    def _answer_line(self, line: bytes) -> None:
        message: Json = {"id": None}
        try:
            message = {**json.loads(line)}
            if "id" not in message or "method" not in message:
                return  # The service keeps no session, so a notification would tell it nothing.
            answer = self._answer(message)
        except LoreError as error:
            answer = _failure(message, str(error))
        except Exception as error:  # The editor would otherwise wait for an answer for ever.
            answer = {"error": {"code": -32600, "message": f"It could not be passed on: {error}"}}
        with self._writing:
            print(json.dumps({**answer, "jsonrpc": "2.0", "id": message["id"]}), flush=True)

    def _answer(self, message: Json) -> Json:
        """The account is read each time, so that a new sign-in needs no restart."""
        account, method, params = accounts.current(), message["method"], message.get("params") or {}
        namespace = projects.find(self._directory, account.namespace).namespace
        headers = self._headers(method, params)
        version = params.get("protocolVersion") or headers.get("MCP-Protocol-Version", "")
        last_time = account.folder / f"{home.digest(method, version)}.json"
        try:
            answer = account.client(namespace, timeout=20, retries=1).mcp(message, headers)
        except (Unreachable, RateLimited, Unauthenticated) as error:
            if method == "tools/call" and params.get("name") in _CAN_WAIT:
                return _kept(account, namespace, message, error)
            # An editor that is refused at the start has no tools for the whole session.
            if not (method in _INTRODUCTIONS and (answer := home.read(last_time))):
                raise
        if method in _INTRODUCTIONS and "result" in answer:
            home.write(last_time, answer)
            self._version = answer["result"].get("protocolVersion", self._version)
        return answer

    def _headers(self, method: str, params: Json) -> dict[str, str]:
        """Over HTTP, the protocol wants these parts of a message said again."""
        headers = {
            "MCP-Protocol-Version": (params.get("_meta") or {}).get(_VERSION, self._version),
            "Mcp-Method": method,
            "Mcp-Name": quote(params.get("name") or params.get("uri") or "", safe="/:"),
        }
        return {name: value for name, value in headers.items() if value}


def _kept(account: Account, namespace: str, message: Json, cause: LoreError) -> Json:
    call = {name: message["params"].get(name) for name in ("name", "arguments")}
    spool.add(account, namespace, spool.TOOL_CALL, call)
    return _tool_result(f"{cause} {_KEPT}", is_error=False)


def _failure(message: Json, said: str) -> Json:
    if message["method"] == "tools/call":
        return _tool_result(said, is_error=True)
    return {"error": {"code": -32603, "message": said}}


def _tool_result(text: str, *, is_error: bool) -> Json:
    content = [{"type": "text", "text": text}]
    return {"result": {"content": content, "isError": is_error, "resultType": "complete"}}

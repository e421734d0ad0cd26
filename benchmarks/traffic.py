"""A client light enough that hundreds of them take little from the service that they measure."""

import asyncio
import json
import re
import time
from dataclasses import dataclass
from typing import Any

NO_ANSWER = 0
PATIENCE_SECONDS = 30

ROUTES = {
    "remember": "/memories",
    "recall": "/recall",
    "briefing": "/briefing",
    "ingest": "/ingest",
}
_LENGTH = re.compile(rb"content-length: (\d+)")


@dataclass(frozen=True)
class Answer:
    status: int
    body: str
    seconds: float
    says_when_to_retry: bool = False

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    def json(self) -> Any:
        content = json.loads(self.body)
        return content["result"]["structuredContent"] if "jsonrpc" in content else content


class Client:
    """One kept-alive connection. It retries nothing."""

    def __init__(self, port: int) -> None:
        self._port = port
        self._streams: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None

    async def call(self, key: str, door: str, tool: str, arguments: dict[str, Any]) -> Answer:
        """MCP reports failure inside a 200, so that is given the status that REST would have."""
        if door == "REST":
            return await self.rest(key, "POST", ROUTES[tool], arguments)
        call = {"method": "tools/call", "params": {"name": tool, "arguments": arguments}}
        answer = await self._send(key, "POST /mcp", {"jsonrpc": "2.0", "id": 1, **call})
        if not answer.ok:
            return answer
        result = json.loads(answer.body).get("result")
        if result and not result.get("isError"):
            return answer
        status = 500 if not result else 503 if "try again" in answer.body else 400
        return Answer(status, answer.body, answer.seconds)

    async def rest(
        self, key: str, method: str, path: str, body: Any = None, idempotency_key: str = ""
    ) -> Answer:
        header = f"Idempotency-Key: {idempotency_key}\r\n" if idempotency_key else ""
        return await self._send(key, f"{method} /api/v1{path}", body, header)

    def close(self) -> None:
        if self._streams:
            self._streams[1].close()
        self._streams = None

    async def _send(self, key: str, target: str, body: Any, header: str = "") -> Answer:
        content = "" if body is None else json.dumps(body)
        request = (
            f"{target} HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer {key}\r\n{header}"
            "Accept: application/json, text/event-stream\r\nContent-Type: application/json\r\n"
            f"Content-Length: {len(content)}\r\n\r\n{content}"
        )
        started = time.perf_counter()
        try:
            async with asyncio.timeout(PATIENCE_SECONDS):
                head, text = await self._exchange(request.encode())
        except (OSError, EOFError):
            self.close()
            return Answer(NO_ANSWER, "", time.perf_counter() - started)
        return Answer(int(head[9:12]), text, time.perf_counter() - started, b"retry-after:" in head)

    async def _exchange(self, request: bytes) -> tuple[bytes, str]:
        if self._streams is None or self._streams[0].at_eof():
            self.close()
            self._streams = await asyncio.open_connection("127.0.0.1", self._port)
        reader, writer = self._streams
        writer.write(request)
        head = (await reader.readuntil(b"\r\n\r\n")).lower()
        return head, (await reader.readexactly(int(_LENGTH.search(head)[1]))).decode()

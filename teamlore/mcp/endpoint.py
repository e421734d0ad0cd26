"""The HTTP side of MCP: who is calling, and with what connection settings."""

import json
import re
from contextlib import AbstractAsyncContextManager
from dataclasses import replace

from django.conf import settings
from django.db import InterfaceError, OperationalError
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Message, Send

from accounts.admission import admit
from accounts.errors import Unavailable
from accounts.inputs import Input
from accounts.namespace_names import NamespaceName
from accounts.principal import Principal
from memory.redaction import scrub
from teamlore import threads
from teamlore.api import problems
from teamlore.mcp.server import PRINCIPAL, build_server

_ESCAPED_SURROGATE = re.compile(rb"\\u[dD][89a-fA-F]")


class Connection(Input):
    """The query of an MCP URL."""

    namespace: NamespaceName | None = None


class McpEndpoint:
    def __init__(self) -> None:
        self._manager = StreamableHTTPSessionManager(
            build_server(),
            stateless=True,
            json_response=True,
            security_settings=_allowed_hosts_and_origins(),
            max_request_body_size=settings.DATA_UPLOAD_MAX_MEMORY_SIZE,
        )

    def serves(self, path: str) -> bool:
        """With and without the slash, because clients lose their token on a redirect."""
        return path.removesuffix("/") == "/mcp"

    def running(self) -> AbstractAsyncContextManager[None]:
        return self._manager.run()

    async def handle(self, request: Request, body: bytes, send: Send) -> None:
        async def receive() -> Message:
            return unread.pop() if unread else await request.receive()

        unread: list[Message] = [{"type": "http.request", "body": _without_half_pairs(body)}]
        principal = await threads.run(_caller, request)
        if request.method != "POST":  # The SDK would open a stream that never carries anything.
            await Response(status_code=405, headers={"Allow": "POST"})(request.scope, receive, send)
        else:
            await self._manager.handle_request(
                {**request.scope, PRINCIPAL: principal}, receive, send
            )


def _caller(request: Request) -> Principal:
    try:
        principal = admit(request.headers.get("authorization", ""), request.scope["path"])
    except (OperationalError, InterfaceError):
        raise Unavailable(problems.DATABASE_AWAY) from None
    # A client's template leaves `?namespace=` behind when it has no value for it.
    given = {name: value for name, value in request.query_params.items() if value}
    connection, _ = scrub(Connection.parse(given))
    return replace(principal, home_namespace=connection.namespace)


def _without_half_pairs(body: bytes) -> bytes:
    """A client that cuts text inside an emoji sends half a surrogate pair. The SDK would refuse
    the whole call without saying where, so it becomes U+FFFD."""
    if not _ESCAPED_SURROGATE.search(body):
        return body
    try:
        text = json.dumps(json.loads(body), ensure_ascii=False)
    except (ValueError, RecursionError):
        return body
    return re.sub("[\ud800-\udfff]", "\ufffd", text).encode()


def _allowed_hosts_and_origins() -> TransportSecuritySettings:
    hosts = [f"{host}{port}" for host in settings.ALLOWED_HOSTS for port in ("", ":*")]
    origins = [f"{scheme}://{host}" for host in hosts for scheme in ("http", "https")]
    return TransportSecuritySettings(allowed_hosts=hosts, allowed_origins=origins)

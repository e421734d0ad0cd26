"""The HTTP side of MCP: who is calling, and with what connection settings."""

import json
import re
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from urllib.parse import unquote

from django.conf import settings
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Send

from accounts.admission import admit
from accounts.base import deadlines
from memory.text.redaction import scrub
from teamlore.mcp.dialect import Caller, Dialect
from teamlore.mcp.dialects import DIALECTS
from teamlore.mcp.server import CALLER, build_server
from teamlore.server import threads

HEADERS = {"namespace": "Teamlore-Namespace", "output": "Teamlore-Output"}
"""They stand for the URL's parameters, for a client that can set a header but not the URL."""

_ESCAPED_SURROGATE = re.compile(rb"\\u[dD][89a-fA-F]")


class McpEndpoint:
    def __init__(self) -> None:
        self._managers = {
            path: StreamableHTTPSessionManager(
                build_server(dialect),
                stateless=True,
                json_response=True,
                security_settings=_allowed_hosts_and_origins(),
                max_request_body_size=settings.DATA_UPLOAD_MAX_MEMORY_SIZE,
            )
            for path, dialect in DIALECTS.items()
        }

    def serves(self, path: str) -> bool:
        """With and without the slash, because clients lose their token on a redirect."""
        return path.removesuffix("/") in DIALECTS

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        async with AsyncExitStack() as stack:
            for manager in self._managers.values():
                await stack.enter_async_context(manager.run())
            yield

    async def handle(self, request: Request, body: bytes, send: Send) -> None:
        async def receive() -> Message:
            return unread.pop() if unread else await request.receive()

        unread: list[Message] = [{"type": "http.request", "body": _without_half_pairs(body)}]
        path = request.scope["path"].removesuffix("/")
        caller = await threads.run(_caller, request, DIALECTS[path])
        if request.method != "POST":  # The SDK would open a stream that never carries anything.
            await Response(status_code=405, headers={"Allow": "POST"})(request.scope, receive, send)
        else:
            scope = {**request.scope, CALLER: caller}
            await self._managers[path].handle_request(scope, receive, send)


def _caller(request: Request, dialect: Dialect) -> Caller:
    try:
        principal = admit(request.headers.get("authorization", ""), request.scope["path"])
    except deadlines.DATABASE_ERRORS as error:
        raise deadlines.refusal_for(error) from None
    from_headers = [(name, unquote(request.headers.get(one, ""))) for name, one in HEADERS.items()]
    # A client's template leaves `?namespace=` behind when it has no value for it.
    given = {name: value for name, value in [*from_headers, *request.query_params.items()] if value}
    if "subject" in request.query_params:  # Left empty, it must not turn into the whole team.
        given["subject"] = request.query_params["subject"]
    connection, _ = scrub(dialect.connection.parse(given))
    principal = principal.about(connection.subject)
    return Caller(replace(principal, home_namespace=connection.namespace), connection)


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
    origins += settings.ALLOWED_ORIGINS
    return TransportSecuritySettings(allowed_hosts=hosts, allowed_origins=origins)


def open_to_browsers(application: ASGIApp) -> ASGIApp:
    """It goes around the refusals too, since a page learns where to sign in from a 401."""
    return CORSMiddleware(
        application,
        allow_origins=settings.ALLOWED_ORIGINS,
        allow_methods=["GET", "POST", "DELETE"],
        allow_headers=["*"],
        expose_headers=["WWW-Authenticate", "Retry-After", "X-Request-Id"],
    )

"""The ASGI application: MCP paths go to the SDK, and all others to Django."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from django.conf import settings
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Router as StarletteRouter
from starlette.types import Receive, Scope, Send

from accounts.errors import ServiceError, TooLarge
from teamlore import startup, threads
from teamlore.api import problems
from teamlore.bridge import DjangoBridge
from teamlore.mcp.endpoint import McpEndpoint


class Router:
    def __init__(self) -> None:
        self._django = DjangoBridge()
        self._mcp = McpEndpoint()
        self._lifespan = StarletteRouter(lifespan=self._running).lifespan

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._lifespan(scope, receive, send)
        elif scope["type"] == "http":
            try:
                await self._route(Request(scope, receive), send)
            except ServiceError as error:
                await _refusal(error)(scope, receive, send)
            except ClientDisconnect:
                pass

    async def _route(self, request: Request, send: Send) -> None:
        body = await _read_body(request)
        door = self._mcp if self._mcp.serves(request.scope["path"]) else self._django
        await door.handle(request, body, send)

    @asynccontextmanager
    async def _running(self, _: object) -> AsyncIterator[None]:
        await threads.run(startup.check_ready)
        async with self._mcp.running():
            yield


async def _read_body(request: Request) -> bytes:
    """Here, and not in a thread, so that a slow upload occupies none."""
    limit = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
    too_large = TooLarge(f"Send at most {limit // 2**20} MiB in one request.", field="body")
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit:
            raise too_large
    return bytes(body)


def _refusal(error: ServiceError) -> Response:
    response = problems.from_error(error)
    return Response(response.content, response.status_code, dict(response.headers))

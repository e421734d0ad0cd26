"""The ASGI application: MCP paths go to the SDK, and all others to Django."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Router as StarletteRouter
from starlette.types import Receive, Scope, Send

from accounts.errors import ServiceError
from teamlore import bodies, startup, threads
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
        async with bodies.received(request) as body:
            if self._mcp.serves(request.scope["path"]):
                body.seek(0)
                await self._mcp.handle(request, body.read(), send)
            else:
                await self._django.handle(request, body, send)

    @asynccontextmanager
    async def _running(self, _: object) -> AsyncIterator[None]:
        await threads.run(startup.check_ready)
        async with self._mcp.running():
            yield


def _refusal(error: ServiceError) -> Response:
    response = problems.from_error(error)
    return Response(response.content, response.status_code, dict(response.headers))

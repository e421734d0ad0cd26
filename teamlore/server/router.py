"""The ASGI application: MCP paths go to the SDK, and all others to Django."""

import asyncio
import logging
import random
import re
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from django.conf import settings
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Router as StarletteRouter
from starlette.types import Message, Receive, Scope, Send

from accounts.base import deadlines, tracing
from accounts.base.errors import RateLimited, ServiceError, Unavailable
from accounts.base.shares import Shares
from teamlore.api import problems
from teamlore.mcp.endpoint import McpEndpoint, open_to_browsers
from teamlore.ops import logs, metrics, startup
from teamlore.server import bodies, health, threads
from teamlore.server.bridge import DjangoBridge
from teamlore.server.overload import senders

# A client that ignores Retry-After would otherwise keep the process busy with refusing it.
# The pause varies, or many such clients would return together and hold up everyone at once.
REFUSAL_PAUSE_SECONDS = (0.1, 0.3)
CLIENT_LEFT = 499

_REQUEST_ID = re.compile(r"[A-Za-z0-9-]{8,64}")

logger = logging.getLogger(__name__)


class Reply:
    """Sends a response with its request's id, and keeps its status."""

    def __init__(self, send: Send, request_id: str) -> None:
        self._send, self._header = send, (b"x-request-id", request_id.encode())
        self.status: int | None = None

    async def __call__(self, message: Message) -> None:
        if message["type"] == "http.response.start":
            self.status = message["status"]
            message["headers"] = [*message.get("headers", ()), self._header]
        await self._send(message)


class Router:
    def __init__(self) -> None:
        self._django = DjangoBridge()
        self._mcp = McpEndpoint()
        self._observe_for_browsers = open_to_browsers(self._observe)
        self._probes = health.Probes()
        self._lifespan = StarletteRouter(lifespan=self._running).lifespan
        self.places = Shares(settings.WEB_QUEUE, "requests")
        metrics.REQUESTS_IN_HAND.set_function(lambda: self.places.taken)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._lifespan(scope, receive, send)
        elif scope["type"] == "http" and scope["path"] in health.PATHS:
            await (await self._probes.answer(scope["path"]))(scope, receive, send)
        elif scope["type"] == "http" and self._mcp.serves(scope["path"]):
            await self._observe_for_browsers(scope, receive, send)
        elif scope["type"] == "http":
            await self._observe(scope, receive, send)

    async def _observe(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        credential = senders.credential_of(request)
        trace = tracing.Trace(_id_of(request), expected_team_id=senders.team_of(credential))
        tracing.current.set(trace)
        reply = Reply(send, trace.id)
        try:
            await self._answer(request, trace, reply)
        finally:
            if trace.team_id:
                senders.remember(credential, trace.team_id)
            metrics.record_request(trace, reply.status or CLIENT_LEFT)
            logs.record_request(trace, request.method, reply.status or CLIENT_LEFT)

    async def _answer(self, request: Request, trace: tracing.Trace, reply: Reply) -> None:
        try:
            await self._route(request, trace, reply)
        except ClientDisconnect:
            pass
        except Exception as error:
            if reply.status:  # Only a broken connection can tell the reader that more was to come.
                raise
            if isinstance(error, RateLimited | Unavailable):
                trace.team_id = trace.team_id or trace.expected_team_id
                await asyncio.sleep(random.uniform(*REFUSAL_PAUSE_SECONDS))
            await _refusal(error)(request.scope, request.receive, reply)

    async def _route(self, request: Request, trace: tracing.Trace, reply: Reply) -> None:
        """A place is taken once the body is here, so that slow senders cannot hold them all."""
        async with bodies.received(request, trace.expected_team_id) as body:
            self.places.take(trace.expected_team_id)
            try:
                if self._mcp.serves(request.scope["path"]):
                    trace.route = request.scope["path"].removesuffix("/")
                    body.seek(0)
                    await self._mcp.handle(request, body.read(), reply)
                else:
                    await self._django.handle(request, body, reply)
            finally:
                self.places.give_back(trace.expected_team_id)

    @asynccontextmanager
    async def _running(self, _: object) -> AsyncIterator[None]:
        await threads.run(startup.check_ready)
        async with self._mcp.running():
            yield


def _id_of(request: Request) -> str:
    """A proxy's id is kept, so that its logs and ours can be read together."""
    given = request.headers.get("x-request-id", "")
    return given if _REQUEST_ID.fullmatch(given) else secrets.token_hex(12)


def _refusal(error: Exception) -> Response:
    if isinstance(error, deadlines.DATABASE_ERRORS):
        error = deadlines.refusal_for(error)
    if isinstance(error, ServiceError):
        response = problems.from_error(error)
    else:
        logger.error("A request failed.", exc_info=error)
        response = problems.problem(500, problems.OUR_FAULT)
    return Response(response.content, response.status_code, dict(response.headers))

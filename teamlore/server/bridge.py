"""Serve a request with Django in a single visit to the thread pool.

Our views are synchronous. Django's own ASGI handler starts a thread for each request and crosses
to it for every middleware and signal, which takes as long as a recall's queries and has no bound.
"""

import logging
from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib import import_module
from io import SEEK_END
from typing import IO, Any

from django.conf import settings
from django.core.handlers.asgi import ASGIRequest
from django.core.handlers.base import BaseHandler
from django.core.handlers.exception import convert_exception_to_response
from django.http import HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.middleware.clickjacking import XFrameOptionsMiddleware
from django.middleware.common import CommonMiddleware
from django.middleware.security import SecurityMiddleware
from starlette.requests import Request
from starlette.types import Scope, Send

from accounts.base import deadlines, deadlocks, tracing
from accounts.base.errors import Invalid
from teamlore.dashboard import errors
from teamlore.server import threads

_DATABASE_ERROR = "teamlore.database_error"
_FOR_PROGRAMS = ("/api/", "/mem0/")

View = Callable[[HttpRequest], HttpResponseBase]

logger = logging.getLogger(__name__)


class DjangoBridge(BaseHandler):
    _middleware_chain: View

    def __init__(self) -> None:
        self.load_middleware(is_async=False)
        self._for_browsers, self._for_programs = self._middleware_chain, self._lean_chain()
        self._middleware_chain = self._through_middleware
        import_module(settings.ROOT_URLCONF)  # Or the first request would wait for the views.

    async def handle(self, request: Request, body: IO[bytes], send: Send) -> None:
        response = await threads.run(self._respond, request.scope, body)
        try:
            start = {"status": response.status_code, "headers": _headers(response)}
            await send({"type": "http.response.start", **start})
            if isinstance(response, StreamingHttpResponse):
                await _stream(iter(response), request, send)
            content = response.content if isinstance(response, HttpResponse) else b""
            await send({"type": "http.response.body", "body": content})
        finally:
            if response.streaming:
                await threads.run(response.close)

    def process_exception_by_middleware(
        self, exception: Exception, request: HttpRequest
    ) -> HttpResponse:
        """Django calls this with what a view raised, be it one of ours or a library's."""
        if not isinstance(exception, deadlines.DATABASE_ERRORS):
            return super().process_exception_by_middleware(exception, request)
        logger.warning("The database failed a request.", exc_info=exception)
        request.META[_DATABASE_ERROR] = exception
        return errors.refusal(request, deadlines.refusal_for(exception))

    def _lean_chain(self) -> View:
        """A bearer credential needs no session, cookie, CSRF token or static file."""
        chain: Any = convert_exception_to_response(self._get_response)  # type: ignore[attr-defined]
        for middleware in (XFrameOptionsMiddleware, CommonMiddleware, SecurityMiddleware):
            chain = convert_exception_to_response(middleware(chain))
        return chain

    def _through_middleware(self, request: HttpRequest) -> HttpResponseBase:
        is_program = request.path.startswith(_FOR_PROGRAMS) and "HTTP_AUTHORIZATION" in request.META
        return (self._for_programs if is_program else self._for_browsers)(request)

    def _respond(self, scope: Scope, body: IO[bytes]) -> HttpResponseBase:
        """After a deadlock the request is read anew, since the first try has used its body up."""
        responses = []

        def respond_once() -> None:
            request = _request(scope, body)
            responses.append(self.get_response(request))
            request.close()  # Its uploaded files.
            _describe(request)
            if _DATABASE_ERROR in request.META:
                raise request.META[_DATABASE_ERROR]

        with suppress(*deadlines.DATABASE_ERRORS):
            deadlocks.retrying(respond_once)
        return responses[-1]


class _KeptOpen:
    """Django closes a body once it has read it."""

    def __init__(self, body: IO[bytes]) -> None:
        self._body = body

    def __getattr__(self, name: str) -> Any:
        return getattr(self._body, name)

    def close(self) -> None:
        pass


def _request(scope: Scope, body: IO[bytes]) -> ASGIRequest:
    length = body.seek(0, SEEK_END)
    body.seek(0)
    try:
        request = ASGIRequest(scope, _KeptOpen(body))  # type: ignore[arg-type]
    except UnicodeDecodeError:
        raise Invalid("Percent-encode the query as UTF-8.", field="url") from None
    request.META["CONTENT_LENGTH"] = str(length)  # A chunked upload states none.
    return request


def _describe(request: ASGIRequest) -> None:
    if (trace := tracing.current.get()) and request.resolver_match:
        trace.route = f"/{request.resolver_match.route}"


async def _stream(parts: Iterator[bytes], request: Request, send: Send) -> None:
    """Each part is made in a visit of its own, so a slow reader holds no thread or transaction."""
    while (part := await threads.run(next, parts, None)) is not None:
        await send({"type": "http.response.body", "body": part, "more_body": True})
        if await request.is_disconnected():
            return


def _headers(response: HttpResponseBase) -> list[tuple[bytes, bytes]]:
    cookies = [("Set-Cookie", cookie.OutputString()) for cookie in response.cookies.values()]
    return [
        (name.encode("ascii"), value.encode("latin-1"))
        for name, value in [*response.items(), *cookies]
    ]

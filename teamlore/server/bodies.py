"""Read a request's body on the event loop, so that a slow upload occupies no thread."""

import asyncio
import tempfile
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager
from importlib import import_module
from io import BytesIO
from typing import IO

from django.conf import settings
from django.contrib.auth import SESSION_KEY
from starlette.requests import Request

from accounts.authentication import authenticate
from accounts.base.errors import ServiceError, TooLarge, Unauthenticated, Unavailable
from accounts.base.json_size import refuse_too_many_parts
from accounts.base.shares import Shares
from accounts.oauth import resources
from teamlore.server import threads

LONGEST_SILENCE_SECONDS = 30
# Bodies up to this size are not counted, so they get through whatever else is arriving.
SMALL_BYTES = 64 * 1024

memory = Shares(256 * 2**20, "large requests")
disk = Shares(4, "large imports")


class Stalled(ServiceError):
    status = 408


@asynccontextmanager
async def received(request: Request, team_id: int | None) -> AsyncIterator[IO[bytes]]:
    """In memory, unless it is an import too large for that. Only a known sender gets the disk."""
    in_memory = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
    is_import = request.method == "POST" and request.scope["path"].endswith("/import")
    chunks = _chunks(request, settings.IMPORT_MAX_BYTES if is_import else in_memory)
    body = BytesIO()
    with ExitStack() as held:
        async for chunk in chunks:
            body.write(chunk)
            if body.tell() > SMALL_BYTES:
                memory.take(team_id, len(chunk))
                held.callback(memory.give_back, team_id, len(chunk))
            if body.tell() > in_memory:
                break
        else:
            if not is_import and "json" in request.headers.get("content-type", "").lower():
                refuse_too_many_parts(body.getvalue(), "body")
            yield body
            return
        sender = await threads.run(_sender, request)
        disk.take(sender)
        held.callback(disk.give_back, sender)
        # The file has no name, so secrets that are not yet redacted go when the process does.
        file = held.enter_context(tempfile.TemporaryFile())
        await _write(file, body.getvalue())
        body.close()
        async for chunk in chunks:
            await _write(file, chunk)
        yield file


async def _chunks(request: Request, limit: int) -> AsyncIterator[bytes]:
    too_large = f"Send at most {limit // 2**20} MiB in one request."
    if int(request.headers.get("content-length", 0)) > limit:
        raise TooLarge(too_large, field="body")
    stream, size = request.stream(), 0
    while True:
        try:
            async with asyncio.timeout(LONGEST_SILENCE_SECONDS):
                chunk = await anext(stream)
        except TimeoutError:
            raise Stalled("The body stopped arriving; send it again.", field="body") from None
        if not chunk:
            return
        if (size := size + len(chunk)) > limit:
            raise TooLarge(too_large, field="body")
        yield chunk


def _sender(request: Request) -> str:
    """The view still decides whether they may import."""
    cookie = request.cookies.get(settings.SESSION_COOKIE_NAME)
    if "authorization" in request.headers or not cookie:
        resource = resources.at_path(request.scope["path"])
        return f"team {authenticate(request.headers.get('authorization', ''), resource).team_id}"
    if user_id := import_module(settings.SESSION_ENGINE).SessionStore(cookie).get(SESSION_KEY):
        return f"user {user_id}"
    raise Unauthenticated("Sign in again, and then send the file.")


async def _write(file: IO[bytes], data: bytes) -> None:
    try:
        await asyncio.to_thread(file.write, data)
    except OSError:
        raise Unavailable("The server has no room for this file now; try again later.") from None

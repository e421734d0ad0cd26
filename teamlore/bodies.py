"""Read a request's body on the event loop, so that a slow upload occupies no thread."""

import asyncio
import tempfile
from collections import Counter
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from importlib import import_module
from io import BytesIO
from typing import IO

from django.conf import settings
from django.contrib.auth import SESSION_KEY
from starlette.requests import Request

from accounts.authentication import authenticate
from accounts.errors import RateLimited, ServiceError, TooLarge, Unauthenticated, Unavailable
from teamlore import threads

# Together with the size limit, these bound the disk that one process uses.
FILES_AT_ONCE = 4
FILES_AT_ONCE_PER_SENDER = 2
LONGEST_SILENCE_SECONDS = 30

_files: Counter[str] = Counter()


class Stalled(ServiceError):
    status = 408


@asynccontextmanager
async def received(request: Request) -> AsyncIterator[IO[bytes]]:
    """In memory, unless it is an import too large for that. Only a known sender gets the disk."""
    in_memory = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
    is_import = request.method == "POST" and request.scope["path"].endswith("/import")
    chunks = _chunks(request, settings.IMPORT_MAX_BYTES if is_import else in_memory)
    body = BytesIO()
    async for chunk in chunks:
        if body.write(chunk) and body.tell() > in_memory:
            break
    else:
        yield body
        return
    # The file has no name, so secrets that are not yet redacted go when the process does.
    with _place_on_disk(await threads.run(_sender, request)), tempfile.TemporaryFile() as file:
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
        return f"team {authenticate(request.headers.get('authorization', '')).team_id}"
    if user_id := import_module(settings.SESSION_ENGINE).SessionStore(cookie).get(SESSION_KEY):
        return f"user {user_id}"
    raise Unauthenticated("Sign in again, and then send the file.")


@contextmanager
def _place_on_disk(sender: str) -> Iterator[None]:
    if _files[sender] >= FILES_AT_ONCE_PER_SENDER:
        raise RateLimited("Wait until your other large imports have been sent.", retry_after=10)
    if _files.total() >= FILES_AT_ONCE:
        raise Unavailable("Too many large imports are arriving; try again shortly.")
    _files[sender] += 1
    try:
        yield
    finally:
        _files.subtract([sender])
        if not _files[sender]:
            del _files[sender]


async def _write(file: IO[bytes], data: bytes) -> None:
    try:
        await asyncio.to_thread(file.write, data)
    except OSError:
        raise Unavailable("The server has no room for this file now; try again later.") from None

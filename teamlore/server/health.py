"""Probes. They need no known host, since an orchestrator calls by address, and they wait for none
of the threads that serve requests, since a busy process is not a dead one."""

import asyncio
import threading

from django.db import DatabaseError
from starlette.responses import JSONResponse

from accounts.base import background
from teamlore.ops import startup

PATHS = ("/healthz", "/readyz")
PATIENCE_SECONDS = 5

draining = threading.Event()


class Probes:
    def __init__(self) -> None:
        self._checking: asyncio.Future[dict[str, bool]] | None = None

    async def answer(self, path: str) -> JSONResponse:
        if path == "/healthz":
            return JSONResponse({"status": "alive"})
        if draining.is_set():
            return JSONResponse({"status": "draining"}, 503)
        if self._checking is None or self._checking.done():  # Callers at one time share a check.
            self._checking = asyncio.ensure_future(asyncio.to_thread(_check))
        try:
            checks = await asyncio.wait_for(asyncio.shield(self._checking), PATIENCE_SECONDS)
        except TimeoutError:  # A pooler takes a query, and holds it until Postgres is back.
            checks = {"database": False}
        if not checks["database"]:
            return JSONResponse({"status": "unavailable", **checks}, 503)
        # Without Redis jobs wait, but every request is still served.
        return JSONResponse({"status": "ready" if checks["redis"] else "degraded", **checks})


def _check() -> dict[str, bool]:
    return {"database": _database_serves(), "redis": background.redis_answers()}


def _database_serves() -> bool:
    try:
        return startup.database_fault() is None
    except DatabaseError:
        return False

"""Probes. They are answered before the host check, since an orchestrator calls by address."""

from collections.abc import Callable

import redis
from django.conf import settings
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse, JsonResponse

from teamlore.startup import check_connection

View = Callable[[HttpRequest], HttpResponse]


def answer_probes(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        if request.path == "/healthz":
            return JsonResponse({"status": "alive"})
        return _readiness() if request.path == "/readyz" else get_response(request)

    return middleware


def _readiness() -> HttpResponse:
    """Without Redis jobs wait, but every request is still served."""
    checks = {"database": _database_answers(), "redis": _redis_answers()}
    status = "unavailable" if not checks["database"] else "ready" if checks["redis"] else "degraded"
    return JsonResponse({"status": status, **checks}, status=200 if checks["database"] else 503)


def _database_answers() -> bool:
    try:
        check_connection()
    except DatabaseError:
        return False
    return True


def _redis_answers() -> bool:
    try:
        with redis.from_url(settings.REDIS_URL, socket_timeout=1, retry=None) as client:
            return bool(client.ping())
    except redis.RedisError:
        return False

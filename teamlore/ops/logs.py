"""Log lines never hold stored text or keys, which an exception or a library's message may quote."""

import json
import logging
import re
import traceback
from datetime import UTC, datetime
from http import HTTPMethod
from time import perf_counter
from typing import Any

from accounts.base import tracing

# Our own loggers, and those that speak only of connections and processes.
_TRUSTED = (
    *("teamlore", "ingest", "memory", "accounts"),
    *("psycopg.pool", "uvicorn.error", "celery.beat", "celery.worker", "kombu"),
)
_KEY = re.compile(r"\btl_\w+")

_requests = logging.getLogger("teamlore.requests")


class PlainFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = _entry(record)
        line = "{time} {level} {logger}: {message}".format_map(entry)
        ids = "".join(f" {name}={entry[name]}" for name in _ids())
        return f"{line}{ids}\n{entry.get('exception', '')}".rstrip()


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return json.dumps(_entry(record))


class OnlyExceptions(logging.Filter):
    def filter(self, record: logging.LogRecord) -> bool:
        return bool(record.exc_info)


def record_request(trace: tracing.Trace, method: str, status: int) -> None:
    if _requests.isEnabledFor(logging.INFO):
        fields = {
            "method": method if method in HTTPMethod.__members__ else "other",
            "route": trace.route,
            "status": status,
            "ms": round(1000 * (perf_counter() - trace.started), 1),
        }
        _requests.info("request", extra={"fields": fields})


def trace_without_messages(error: BaseException | None) -> str:
    lines: list[str] = []
    while error is not None and len(lines) < 200:
        sqlstate = getattr(error, "sqlstate", None)
        lines += traceback.format_tb(error.__traceback__)
        lines.append(f"{type(error).__name__}{f' (SQLSTATE {sqlstate})' if sqlstate else ''}\n")
        error = error.__cause__
    return "".join(lines).rstrip()


def _entry(record: logging.LogRecord) -> dict[str, Any]:
    entry = {
        "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
        "level": record.levelname,
        "logger": record.name,
        "message": _KEY.sub("tl_...", _message(record)),
        **_ids(),
        **getattr(record, "fields", {}),
    }
    if record.exc_info:
        entry["exception"] = trace_without_messages(record.exc_info[1])
    return entry


def _message(record: logging.LogRecord) -> str:
    """Of other libraries only the wording is kept: Django would fill in a path, and Celery an
    exception's message."""
    if record.name.startswith(_TRUSTED):
        return record.getMessage()
    if record.name == "django.request":
        return "A request failed."
    if record.name == "celery.app.trace" and record.exc_info and (trace := tracing.current.get()):
        return f"The task {trace.route} failed."
    wording = record.msg if isinstance(record.msg, str) else type(record.msg).__name__
    return re.sub(r"%(\(\w+\))?[sdr]", "_", wording.partition("\n")[0])


def _ids() -> dict[str, Any]:
    trace = tracing.current.get()
    return {"request_id": trace.id, "team_id": trace.team_id} if trace else {}

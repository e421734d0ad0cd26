"""HTTP with timeouts, retries and one kind of error.

It uses the standard library, since the plugin installs nothing and a hook must start quickly.
"""

from __future__ import annotations

import json
from contextlib import contextmanager, suppress
from time import sleep, time
from typing import IO, Any, Iterator, Mapping
from urllib.parse import urlsplit

from teamlore_client import errors
from teamlore_client.errors import LoreError, RateLimited, Refused, Unreachable

LONGEST_PAUSE = 60
FIRST_PAUSE = 0.25


def origin_of(url: str) -> str:
    """People paste the MCP URL, the API's or a page of the dashboard. They are all one service."""
    url = url.strip()
    with suppress(ValueError):
        if "://" not in url:
            is_local = urlsplit(f"//{url}").hostname in ("127.0.0.1", "localhost", "::1")
            url = f"{'http' if is_local else 'https'}://{url}"
        parts = urlsplit(url)
        is_plain = parts.hostname and parts.port != 0 and not parts.username
        if parts.scheme in ("http", "https") and is_plain and " " not in parts.netloc:
            return f"{parts.scheme}://{parts.netloc.lower()}"
    raise LoreError("The service's address must be a URL like https://lore.example.com.")


def fetch(
    method: str,
    url: str,
    body: bytes | IO[bytes] | None = None,
    headers: Mapping[str, str] | None = None,
    **options: Any,
) -> Any:
    """The answer's JSON, or None if it has no body."""
    content = b"".join(stream(method, url, body, headers or {}, **options))
    try:
        return json.loads(content) if content else None
    except ValueError:
        raise Unreachable(f"{origin_of(url)} did not answer as a Teamlore service does.") from None


def stream(
    method: str,
    url: str,
    body: bytes | IO[bytes] | None,
    headers: Mapping[str, str],
    *,
    timeout: float = 30,
    retries: int = 0,
    repeatable: bool = True,
) -> Iterator[bytes]:
    """A request that is not `repeatable` is sent again only if the service said when to."""
    for attempt in range(retries + 1):
        try:
            with _as_our_errors(url, timeout):
                response = _open(method, url, body, headers, timeout)
            break
        except (Unreachable, RateLimited) as error:
            pause = error.retry_after or FIRST_PAUSE * 2**attempt
            if attempt == retries or pause > LONGEST_PAUSE or not (repeatable or error.retry_after):
                raise
            sleep(pause)
    with _as_our_errors(url, timeout), response:
        yield from iter(lambda: response.read(1 << 16), b"")
        if response.length:
            raise OSError("the answer broke off")


def _open(
    method: str,
    url: str,
    body: bytes | IO[bytes] | None,
    headers: Mapping[str, str],
    timeout: float,
) -> Any:
    import urllib.request as urllib  # It is slow to load, and most hooks make no request.

    headers = {"User-Agent": "teamlore-client", **headers}
    if body is not None and not isinstance(body, bytes):
        headers["Content-Length"] = str(body.seek(0, 2))
        body.seek(0)
    # With no handler for redirects, a key never follows one to another host.
    opener = urllib.OpenerDirector()
    opener.add_handler(urllib.ProxyHandler())
    opener.add_handler(urllib.HTTPSHandler() if url.startswith("https:") else urllib.HTTPHandler())
    response = opener.open(urllib.Request(url, body, headers, method=method), timeout=timeout)
    if response.status < 300:
        return response
    with response:
        error = _failure(origin_of(url), response)
    error.retry_after = _seconds(response.headers.get("Retry-After", ""))
    raise error


@contextmanager
def _as_our_errors(url: str, timeout: float) -> Iterator[None]:
    import socket
    from http.client import HTTPException

    try:
        yield
    except (OSError, HTTPException) as error:
        cause = getattr(error, "reason", error)
        said = getattr(cause, "strerror", None) or str(cause) or "the answer broke off"
        said = f"no answer in {timeout:g} seconds" if isinstance(cause, socket.timeout) else said
        raise Unreachable(f"{origin_of(url)} cannot be reached: {said}.") from None


def _failure(origin: str, response: Any) -> LoreError:
    status, problem = response.status, _problem(response.read(1 << 20))
    detail = problem.get("detail") or problem.get("error_description") or problem.get("error")
    if status < 400:
        return Unreachable(
            f"{origin} redirects to {response.headers['Location']}; use that address."
        )
    # A proxy's page in place of our JSON says nothing about the request itself.
    if status >= 500 or not (problem or status in (413, 429)):
        failure = errors.ServerFault if status == 500 else Unreachable
        return failure(f"{origin} answered with status {status}. {detail or ''}".strip())
    if isinstance(detail, dict):
        detail = detail.get("message")
    fields = {one["field"]: one["message"] for one in problem.get("errors", ())}
    return errors.BY_STATUS.get(status, Refused)(detail or response.reason, status, fields)


def _problem(content: bytes) -> dict[str, Any]:
    with suppress(ValueError):
        if isinstance(problem := json.loads(content), dict):
            return problem
    return {}


def _seconds(retry_after: str) -> float | None:
    from email.utils import parsedate_to_datetime

    with suppress(TypeError, ValueError):
        if retry_after.isdigit():
            return float(retry_after)
        return max(parsedate_to_datetime(retry_after).timestamp() - time(), 0)
    return None

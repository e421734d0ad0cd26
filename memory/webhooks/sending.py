"""Post messages to one address, within one deadline however slowly the other side answers."""

import asyncio
import socket
import ssl
import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache

import httpx2
from django.utils import timezone
from pydantic import BaseModel, Field

from memory.webhooks import addresses

DEADLINE_SECONDS = 15.0
CONNECT_SECONDS = 5.0
_HEADERS = {"Content-Type": "application/json", "User-Agent": "Teamlore-Webhooks"}


@dataclass(frozen=True)
class Message:
    headers: dict[str, str]
    body: bytes


class Attempt(BaseModel):
    """An answer's body is never read, so the log shows nothing of what lies at an address."""

    at: datetime = Field(default_factory=timezone.now)
    milliseconds: int = 0
    status_code: int | None = None
    error: str | None = Field(None, description="Null if it was delivered.")
    retry_after: int = Field(0, description="Seconds for which the receiver asked to be spared.")


class _Unreachable(Exception):
    pass


def post_all(url: str, messages: Sequence[Message]) -> list[Attempt]:
    async def side_by_side() -> list[Attempt]:
        # A proxy from the environment would connect in our place, and past the check.
        timeout = httpx2.Timeout(None, connect=CONNECT_SECONDS)
        async with httpx2.AsyncClient(verify=_tls(), trust_env=False, timeout=timeout) as client:
            target = httpx2.URL(url)
            return await asyncio.gather(*(_attempt(client, target, one) for one in messages))

    return asyncio.run(side_by_side())


def resolve(host: str) -> list[str]:
    found = socket.getaddrinfo(host, None, proto=socket.IPPROTO_TCP)
    return list(dict.fromkeys(str(one[4][0]) for one in found))


async def _attempt(client: httpx2.AsyncClient, url: httpx2.URL, message: Message) -> Attempt:
    attempt, started = Attempt(), time.monotonic()
    try:
        async with asyncio.timeout(DEADLINE_SECONDS):
            _read(await _post(client, url, message), attempt)
    except TimeoutError:
        attempt.error = f"There was no answer within {DEADLINE_SECONDS:g} seconds."
    except _Unreachable as error:
        attempt.error = f"{error}."
    except (httpx2.HTTPError, httpx2.InvalidURL, OSError):
        attempt.error = "The connection broke off before a valid answer came."
    attempt.milliseconds = round(1000 * (time.monotonic() - started))
    return attempt


async def _post(client: httpx2.AsyncClient, url: httpx2.URL, message: Message) -> httpx2.Response:
    """To the very address that was checked, so that a second look-up cannot lead elsewhere."""
    name, cause = url.raw_host.decode(), ""
    for address in await _checked_addresses(url.scheme, name):
        try:
            async with client.stream(
                "POST",
                url.copy_with(host=address),
                content=message.body,
                headers=_HEADERS | message.headers | {"Host": url.netloc.decode()},
                extensions={"sni_hostname": name},
                follow_redirects=False,
            ) as response:
                return response
        except (httpx2.ConnectError, httpx2.ConnectTimeout) as error:
            cause = str(error)
    if "CERTIFICATE_VERIFY_FAILED" in cause:
        raise _Unreachable("Its certificate is expired, untrusted or for another name")
    raise _Unreachable("No connection could be made")


async def _checked_addresses(scheme: str, name: str) -> list[str]:
    try:
        found = await asyncio.to_thread(resolve, name)
    except socket.gaierror:
        raise _Unreachable("Its host name could not be found") from None
    for address in found:
        if reason := addresses.refusal(scheme, address):
            raise _Unreachable(reason)
    return found


def _read(response: httpx2.Response, attempt: Attempt) -> None:
    attempt.status_code = response.status_code
    if not response.is_success:
        redirect = ", and redirects are not followed" if response.is_redirect else ""
        attempt.error = f"It answered {response.status_code}{redirect}."
        wait = response.headers.get("Retry-After", "")[:9]
        attempt.retry_after = int(wait) if wait.isdecimal() else 0


@cache
def _tls() -> ssl.SSLContext:
    return ssl.create_default_context()

"""Where a webhook may lead. It is checked when it is saved, and again at each connection."""

import re
from ipaddress import ip_address
from typing import Annotated

import httpx2
from django.conf import settings
from oauth2_provider.cimd import _ip_is_public
from pydantic import AfterValidator

from accounts.base.inputs import label

NOT_PUBLIC = "The address is a private one, which this service's operator has not allowed"
NOT_ENCRYPTED = "Use an address that starts with https://"
_HOST = re.compile(rb"[\w.:-]+")


def refusal(scheme: str, address: str) -> str | None:
    """Beyond the operator's own networks, it is the rule by which OAuth documents are fetched."""
    if any(ip_address(address) in network for network in settings.WEBHOOK_NETWORKS):
        return None
    if not _ip_is_public(address):
        return NOT_PUBLIC
    return None if scheme == "https" else NOT_ENCRYPTED


def _usable(text: str) -> str:
    try:
        url = httpx2.URL(text)
        url.raw_host.decode().encode("idna")  # As the resolver will.
        is_whole = (
            _HOST.fullmatch(url.raw_host) and 0 <= (url.port or 0) < 2**16 and " " not in text
        )
    except (httpx2.InvalidURL, ValueError):
        is_whole = None
    if not is_whole:
        raise ValueError("Give a whole address, such as https://example.com/hooks/teamlore")
    if url.scheme != "https" and not (url.scheme == "http" and settings.WEBHOOK_NETWORKS):
        raise ValueError(NOT_ENCRYPTED)
    if url.userinfo:
        raise ValueError("Leave out the user and password; the signature shows who is calling")
    if _is_numeric(url.host) and (reason := refusal(url.scheme, url.host)):
        raise ValueError(reason)
    return text


def _is_numeric(host: str) -> bool:
    try:
        ip_address(host)
    except ValueError:
        return False
    return True


def host_of(url: str) -> str:
    return httpx2.URL(url).netloc.decode()


Address = Annotated[str, *label(2000), AfterValidator(_usable)]

"""Typed readers for settings. A malformed value stops start-up with the setting's name."""

import json
import os
import re
from collections.abc import Callable
from ipaddress import IPv4Network, IPv6Network, ip_network
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

import dj_database_url
from django.core.exceptions import ImproperlyConfigured

from teamlore.local.directory import DataDirectory

T = TypeVar("T")

LOOPBACK = ("127.0.0.1", "localhost", "::1")


class Environment:
    """The process's variables, over what `teamlore up` recorded in the data directory."""

    def __init__(self, directory: DataDirectory) -> None:
        try:
            self._recorded = json.loads(directory.recorded_settings.read_text())
        except (OSError, ValueError):
            self._recorded = {}

    def text(self, name: str, default: str = "") -> str:
        """`NAME_FILE` names a file that holds the value, as secret stores provide."""
        if path := os.environ.get(f"{name}_FILE"):
            try:
                return Path(path).read_text().strip()
            except (OSError, UnicodeError) as error:
                cause = getattr(error, "strerror", "it is not text")
                raise ImproperlyConfigured(f"{name}_FILE is unreadable: {cause}.") from None
        return os.environ.get(name) or self._recorded.get(name) or default

    def require(self, *names: str) -> None:
        if missing := [name for name in names if not self.text(name)]:
            raise ImproperlyConfigured(
                f"{', '.join(missing)} must be set, unless `teamlore up` runs the service."
            )

    def number(self, name: str, default: int) -> int:
        return self._read(name, str(default), _whole_number, "a whole number above 0")

    def choice(self, name: str, *choices: str) -> str:
        """The first choice is the default."""
        return self._read(
            name, choices[0], {c: c for c in choices}.__getitem__, " or ".join(choices)
        )

    def origin(self, name: str, default: str) -> str:
        return self._read(
            name, default, origin, "a URL like https://lore.example.com, with no path"
        )

    def origins(self, name: str) -> list[str]:
        def parse(text: str) -> list[str]:
            return [origin(url) for url in text.replace(",", " ").split()]

        return self._read(name, "", parse, "URLs like https://app.example.com, with no path")

    def networks(self, name: str) -> list[IPv4Network | IPv6Network]:
        def parse(text: str) -> list[IPv4Network | IPv6Network]:
            return [ip_network(one) for one in text.replace(",", " ").split()]

        return self._read(name, "", parse, "networks like 10.2.0.0/16, separated by commas")

    def url(self, name: str, *schemes: str, default: str = "") -> str:
        def check(url: str) -> str:
            parts = urlsplit(url)
            if url and (parts.scheme not in schemes or "://" not in url or parts.port == 0):
                raise ValueError
            return url

        return self._read(
            name, default, check, f"a well-formed URL that starts with {schemes[0]}://"
        )

    def database(self, name: str, default: str) -> dict[str, Any]:
        expected = "a well-formed URL that starts with postgresql://"
        return self._read(name, default, _database, expected)

    def database_url(self, name: str) -> str:
        if url := self.text(name):
            self.database(name, url)
        return url

    def _read(self, name: str, default: str, parse: Callable[[str], T], expected: str) -> T:
        try:
            return parse(self.text(name, default))
        except (ValueError, KeyError):
            # The value is left out, because it may hold a password.
            raise ImproperlyConfigured(f"{name} must be {expected}.") from None


def origin(url: str) -> str:
    parts = urlsplit(url.rstrip("/").lower())
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError(url)
    if parts.path or parts.query or parts.fragment or parts.username:
        raise ValueError(url)
    return parts.geturl()


def _database(url: str) -> dict[str, Any]:
    """As libpq does, it takes several hosts. Of those, only the primary will do."""
    parts = re.fullmatch(r"(postgres(?:ql)?://(?:[^/?#]*@)?)([^/?#]*)(.*)", url, re.IGNORECASE)
    if parts is None:
        raise ValueError(url)
    urls = [parts[1] + host + parts[3] for host in parts[2].split(",")]
    if any(urlsplit(one).port == 0 for one in urls):
        raise ValueError(url)
    servers: list[dict[str, Any]] = [dict(dj_database_url.parse(one)) for one in urls]
    if len(servers) == 1:
        return servers[0]
    return servers[0] | {
        "HOST": ",".join(one["HOST"] for one in servers),
        "PORT": ",".join(str(one["PORT"] or 5432) for one in servers),
        "OPTIONS": {"target_session_attrs": "read-write", **servers[0].get("OPTIONS", {})},
    }


def _whole_number(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)

"""Who this laptop is to the service: a key from the environment, or what `lore login` stored."""

from __future__ import annotations

import os
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any, Callable
from urllib.parse import parse_qsl, urlencode, urlsplit

from teamlore_client import home, transport
from teamlore_client.api import DEFAULT_URL, Client
from teamlore_client.errors import Invalid, LoreError, Unauthenticated, Unreachable

if TYPE_CHECKING:
    from teamlore_client import records

RENEW_SECONDS = 300


class NotSignedIn(LoreError):
    pass


class Account:
    """It has either a `key`, or the `client_id` of a sign-in whose tokens are stored."""

    def __init__(self, url: str, *, key: str = "", client_id: str = "") -> None:
        self.url, self.key, self.client_id = transport.origin_of(url), key.strip(), client_id
        self.namespace = dict(parse_qsl(urlsplit(url).query)).get("namespace")
        self.renew: Callable[[], object] = renew_tokens

    @property
    def folder(self) -> Path:
        return home.folder("accounts", home.digest(self.url, self.key, self.client_id))

    @property
    def identity(self) -> Any:
        """What the service last said of it, or nothing."""
        return home.read(self.folder / "identity.json")

    def client(self, namespace: str | None = None, **options: Any) -> Client:
        return Client(self.url, self.key or self._token, namespace=namespace, **options)

    def identify(self, **options: Any) -> records.Identity:
        identity = self.client(**options).me()
        home.write(self.folder / "identity.json", {**identity, "url": self.url})
        return identity

    def _token(self) -> str:
        if _is_due(stored()):
            self.renew()
        login = stored()
        if login.get("client_id") != self.client_id or not login.get("access_token"):
            raise Unauthenticated("This sign-in has ended.", 401)
        if _is_due(login):
            raise Unreachable(f"{self.url} cannot be reached to renew the sign-in.")
        return login["access_token"]


def current() -> Account:
    """What was stored goes only to the address that it was stored for."""
    login, url, key = stored(), os.environ.get("TEAMLORE_URL"), os.environ.get("TEAMLORE_KEY", "")
    url = url or login.get("url") or DEFAULT_URL
    if key.strip():
        return Account(url, key=key)
    if login.get("url") == transport.origin_of(url):
        return Account(url, key=login.get("key", ""), client_id=login.get("client_id", ""))
    raise NotSignedIn("Not signed in. Run `lore login URL`, or set TEAMLORE_URL and TEAMLORE_KEY.")


def login_file() -> Path:
    return Path.home() / ".teamlore" / "login.json"


def stored() -> dict[str, Any]:
    return home.read(login_file())


def store(login: dict[str, Any]) -> None:
    with home.locked("login"):
        home.write(login_file(), login)


def renew_tokens() -> None:
    """One process at a time, since a refresh token serves once."""
    with home.locked("login"):
        login = stored()
        if not _is_due(login):
            return
        grant = {"grant_type": "refresh_token", "refresh_token": login["refresh_token"]}
        try:
            tokens = ask_for_tokens(login["url"], client_id=login["client_id"], **grant)
        except (Invalid, Unauthenticated):
            tokens = {"access_token": "", "refresh_token": ""}
        home.write(login_file(), {**login, **tokens})


def ask_for_tokens(url: str, **form: str) -> dict[str, Any]:
    answer = post_form(f"{url}/oauth/token", form)
    tokens = {name: answer[name] for name in ("access_token", "refresh_token")}
    return {**tokens, "expires_at": time.time() + answer["expires_in"]}


def post_form(url: str, form: dict[str, str]) -> Any:
    headers = {"Content-Type": "application/x-www-form-urlencoded"}
    return transport.fetch("POST", url, urlencode(form).encode(), headers, timeout=10, retries=1)


def _is_due(login: dict[str, Any]) -> bool:
    return bool(login.get("refresh_token")) and login["expires_at"] < time.time() + RENEW_SECONDS

from __future__ import annotations

import getpass
import os
import sys
import webbrowser
from argparse import Namespace
from contextlib import suppress

from teamlore_client import accounts, oauth, records, spool, transport
from teamlore_client.accounts import Account
from teamlore_client.api import DEFAULT_URL
from teamlore_client.commands import console
from teamlore_client.commands.console import Outcome
from teamlore_client.errors import LoreError


def login(options: Namespace) -> Outcome:
    """Sign in, in the browser or with a key."""
    earlier = accounts.stored()
    given = options.url or os.environ.get("TEAMLORE_URL") or earlier.get("url") or DEFAULT_URL
    url = transport.origin_of(given)
    if options.key is not None:
        account = Account(url, key=_asked_for() if options.key == "-" else options.key)
        if not account.key:
            raise LoreError("The key is empty.")
        identity = account.identify()
        accounts.store({"url": url, "key": account.key})
    else:
        signed_in = oauth.sign_in(url, lambda address: _show(address, options.no_browser))
        accounts.store(signed_in)
        account = Account(url, client_id=signed_in["client_id"])
        identity = account.identify()
    with suppress(LoreError):
        if earlier.get("refresh_token"):
            oauth.sign_out(earlier)
        spool.send(account)
    lines = [f"Signed in to {url} as {in_words(identity)}. Next: lore connect"]
    if os.environ.get("TEAMLORE_KEY", "").strip() not in ("", account.key):
        lines.append("TEAMLORE_KEY is set in this shell, and is used instead while it is.")
    return Outcome({**identity, "url": url}, lines)


def logout(options: Namespace) -> Outcome:
    """End the sign-in, and forget it."""
    login = accounts.stored()
    accounts.login_file().unlink(missing_ok=True)
    if login.get("refresh_token"):
        try:
            oauth.sign_out(login)
        except LoreError as error:
            raise LoreError(f"Forgotten here, but end it under Settings too. {error}") from None
    return Outcome({"signed_out": bool(login)}, ["Signed out." if login else "Not signed in."])


def in_words(identity: records.Identity) -> str:
    who = identity["user"] or f"the service key {identity['client']}"
    limit = f", only in {', '.join(identity['namespaces'])}" if identity["namespaces"] else ""
    return f"{who}, in the team {identity['team']} ({identity['scope']}{limit})"


def _asked_for() -> str:
    return getpass.getpass("API key: ") if sys.stdin.isatty() else sys.stdin.readline()


def _show(address: str, only_print: bool) -> None:
    console.say(f"Sign in at this address, in a browser on this computer:\n\n  {address}\n")
    if not only_print:
        webbrowser.open(address)

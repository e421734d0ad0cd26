"""Work that a hook hands to a process of its own, since it must not be cut off."""

from __future__ import annotations

import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from teamlore_client import accounts, spool
from teamlore_client.accounts import Account
from teamlore_client.errors import LoreError
from teamlore_client.hooks.troubles import Troubles

if TYPE_CHECKING:
    import subprocess

# The folder that Python starts in is a repository, whose files must not be imported.
_START = (
    "import sys; sys.path[0] = sys.argv[1]; "
    "from teamlore_client.hooks import errands; errands.run(*sys.argv[2:])"
)


def start(*errand: str) -> subprocess.Popen[bytes]:
    import subprocess

    command = [sys.executable, "-c", _START, str(Path(__file__).parents[2]), *errand]
    nothing = subprocess.DEVNULL
    return subprocess.Popen(
        command,
        stdin=nothing,
        stdout=nothing,
        stderr=nothing,
        start_new_session=True,
        creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),  # The same, on Windows.
    )


def run(errand: str, *arguments: str) -> None:
    with suppress(LoreError):
        if errand == "renew":
            accounts.renew_tokens()
            return
        account = hook_account()
        troubles = troubles_of(account)
        try:
            if errand == "transcript":
                _keep_transcript(account, *arguments)
            send(account, troubles)
        except LoreError as error:
            troubles.note(error)


def in_plugin() -> bool:
    return "CLAUDE_PLUGIN_OPTION_URL" in os.environ


def hook_account() -> Account:
    if not in_plugin():
        return accounts.current()
    key = os.environ.get("CLAUDE_PLUGIN_OPTION_API_KEY", "").strip()
    if not key:
        raise LoreError("The plugin has no API key. Give it one under /plugin.")
    return Account(os.environ["CLAUDE_PLUGIN_OPTION_URL"], key=key)


def troubles_of(account: Account) -> Troubles:
    mend = "Give the plugin a key under /plugin." if in_plugin() else "Run `lore login`."
    return Troubles(account.folder, mend)


def send(account: Account, troubles: Troubles, **options: float) -> None:
    for reason in spool.send(account, **options):
        troubles.mention(f"A write was refused, and is kept in {account.folder}. {reason}")


def _keep_transcript(account: Account, namespace: str, session: str, path: str) -> None:
    from teamlore_client.hooks import transcripts

    if said := transcripts.messages(Path(path)):
        body = {
            "messages": said,
            "namespace": namespace,
            "session": session,
            "filename": "transcript",
        }
        spool.add(account, namespace, "/ingest", body)

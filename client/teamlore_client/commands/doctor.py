from __future__ import annotations

import json
from argparse import Namespace
from pathlib import Path
from typing import Iterator, Literal, NamedTuple

from teamlore_client import accounts, home, projects, spool, transport
from teamlore_client.accounts import Account
from teamlore_client.commands import console, login
from teamlore_client.commands.console import Outcome, count
from teamlore_client.connecting import plans
from teamlore_client.editors import EDITORS
from teamlore_client.editors.editor import Editor
from teamlore_client.errors import Forbidden, LoreError, NotFound, Unauthenticated

SECONDS = 5


class Check(NamedTuple):
    subject: str
    state: Literal["ok", "note", "wrong"]
    detail: str
    fix: str = ""


def doctor(options: Namespace) -> Outcome:
    """Check the address, the key, the namespace and each editor, and say how to mend them."""
    editors = [_editor(one) for one in EDITORS.values() if plans.is_installed(one)]
    none = Check("editors", "note", "None was found.", "Name yours: lore connect EDITOR")
    checks = [*_service(), *(editors or [none])]
    lines = []
    for check in checks:
        lines.append(f"{check.state:6}{check.subject:13}{check.detail}")
        lines += [f"{'':19}{check.fix}"] if check.fix else []
    is_sound = all(check.state != "wrong" for check in checks)
    data = {"ok": is_sound, "checks": [check._asdict() for check in checks]}
    return Outcome(data, lines, console.DONE if is_sound else console.FAILED)


def _service() -> Iterator[Check]:
    try:
        account = accounts.current()
    except LoreError as error:
        yield Check("key", "wrong", str(error))
        return
    checks = [_address(account)]
    for check in (_key, _namespace):
        if checks[-1].state != "wrong":
            checks.append(check(account))
    yield from checks
    yield from _spool(account, can_send=all(check.state != "wrong" for check in checks[:2]))


def _address(account: Account) -> Check:
    try:
        transport.fetch(
            "GET", f"{account.url}/.well-known/oauth-protected-resource", timeout=SECONDS
        )
    except LoreError as error:
        fix = "See that the service runs. For another address: lore login URL, or TEAMLORE_URL"
        return Check("address", "wrong", str(error), fix)
    return Check("address", "ok", account.url)


def _key(account: Account) -> Check:
    from_shell = account.key and account.key != accounts.stored().get("key")
    try:
        identity = account.identify(timeout=SECONDS, retries=0)
    except NotFound:
        return Check("key", "wrong", "The service is older than this client.", "Have it upgraded.")
    except Unauthenticated as error:
        fix = "Set TEAMLORE_KEY to a new key, or unset it." if from_shell else "Run: lore login"
        return Check("key", "wrong", str(error), fix)
    except LoreError as error:
        return Check("key", "wrong", str(error))
    said = login.in_words(identity) + (", from TEAMLORE_KEY" if from_shell else "")
    if identity["scope"] == "read":
        return Check(
            "key", "note", said, "It can save nothing. Sign in with write access for that."
        )
    return Check("key", "ok", said)


def _namespace(account: Account) -> Check:
    choose = "To choose another: git config teamlore.namespace NAME"
    try:
        project = projects.find(Path.cwd(), account.namespace)
        client = account.client(project.namespace, timeout=SECONDS, retries=0)
        name = client.me()["namespace"] or project.namespace
        is_empty = next(client.memories(namespace=name, limit=1), None) is None
    except Forbidden as error:
        return Check("namespace", "wrong", str(error), f"Use a key that reaches it. {choose}")
    except LoreError as error:
        return Check("namespace", "wrong", str(error), choose)
    said = f"{name} ({project.reason})"
    if is_empty and project.root:
        return Check(
            "namespace", "note", f"{said} is empty.", f"Start it with: lore sync. {choose}"
        )
    return Check("namespace", "ok", said)


def _spool(account: Account, *, can_send: bool) -> Iterator[Check]:
    waiting, cause = len(spool.waiting(account)), "They go once the above is mended."
    if waiting and can_send:
        try:
            refusals = spool.send(account, timeout=30, retries=0)
            sent = waiting - len(refusals) - len(spool.waiting(account))
            cause = "The service fails at them. Its log says why."
            yield Check("spool", "ok", f"Sent {count(sent, 'write')} that had waited.")
        except LoreError as error:
            cause = str(error)
    if left := len(spool.waiting(account)):
        yield Check("spool", "wrong", f"Waiting: {count(left, 'write')}.", cause)
    if others := len(spool.everything()) - left:
        said = f"Waiting for another team or key: {count(others, 'write')}."
        yield Check("spool", "note", said, "They go when that is used again.")
    for file in spool.refused():
        said = f"A write was refused: {home.read(file).get('reason')}"
        yield Check("spool", "note", said, f"Read it, then delete it: {file}")


def _editor(editor: Editor) -> Check:
    connect = f"Run: lore connect {editor.id}"
    try:
        missing, present = plans.to_connect(editor), plans.to_disconnect(editor)
        if plans.has_plugin(editor):
            if present:
                return Check(editor.name, "wrong", "The plugin and lore both serve it.", connect)
            return Check(editor.name, "ok", "The plugin serves it, with its own address and key.")
        if missing:
            said = "Its set-up is incomplete or out of date." if present else "It is not connected."
            return Check(editor.name, "wrong" if present else "note", said, connect)
        settings = plans.Change(editor.servers_file), plans.Change(editor.hooks_file)
    except LoreError as error:
        return Check(editor.name, "wrong", str(error), f"Mend that. {connect}")
    for path, off in editor.switches.items():
        for file in (one for one in settings if one.get(*path) is off):
            said = f"Its hooks are off: {'.'.join(path)} is {json.dumps(off)}."
            return Check(editor.name, "wrong", said, f"Remove that from {file.path}.")
    if not (home.folder("connected") / f"{editor.id}.ran").exists():
        return Check(editor.name, "note", "Connected, and no hook has run yet.", editor.next_step)
    return Check(editor.name, "ok", "Connected, and its hooks have run.")

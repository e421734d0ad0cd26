from __future__ import annotations

import sys
from argparse import Namespace
from pathlib import Path

from teamlore_client import accounts, bridge, preferences
from teamlore_client.accounts import Account
from teamlore_client.commands import console
from teamlore_client.commands.console import Outcome
from teamlore_client.connecting import plans
from teamlore_client.editors import EDITORS
from teamlore_client.editors.editor import Editor, Json
from teamlore_client.errors import LoreError


def connect(options: Namespace) -> Outcome:
    """Add the MCP server and the hooks to every editor that is installed."""
    found = [one for one in EDITORS.values() if options.undo or plans.is_installed(one)]
    editors = [EDITORS[name] for name in options.editors] or found
    if not editors:
        raise LoreError(f"No editor was found. Name one of {', '.join(EDITORS)}.")
    account = None if options.undo else accounts.current()
    if account and not options.dry_run:
        account.identify()
    chosen = {name: vars(options)[name] for name in preferences.CHOICES if vars(options)[name]}
    # An editor that is started from the desktop does not have this shell's variables.
    unstored = account if account and account.key and not _is_stored(account) else None
    own = [f"set {name} to {value}" for name, value in chosen.items()]
    own += [f"keep TEAMLORE_KEY in {accounts.login_file()}, for you alone"] if unstored else []

    reports = [_planned(editor, options.undo, apply=False) for editor in editors]
    lines = [line for report in reports for line in _in_words(report)]
    lines += ["Teamlore", *(f"  {step}" for step in own)] if own else []
    has_work = bool(own) or any(report["changes"] for report in reports)
    applies = has_work and not options.dry_run
    if applies:
        if not options.yes and sys.stdin.isatty():
            _confirm(lines)
            lines = []
        if unstored:
            accounts.store({"url": unstored.url, "key": unstored.key})
        preferences.store(chosen)
        # Planned anew, since an editor may have saved its settings while the person was reading.
        reports = [_planned(editor, options.undo, apply=True) for editor in editors]
        lines += _ending(reports, options.undo)
    else:
        lines.append("Nothing was changed.")
    code = console.FAILED if any(report["error"] for report in reports) else console.DONE
    return Outcome({"applied": applies, "editors": reports}, lines, code)


def serve(options: Namespace) -> Outcome:
    """Serve the MCP tools on standard input and output. Editors run this."""
    # With no folder open, an editor leaves its variable in the argument as it is.
    bridge.Bridge(options.directory if options.directory.is_dir() else Path()).serve()
    return Outcome(None, [])


def _is_stored(account: Account) -> bool:
    """A sign-in to the same service is not replaced."""
    login = accounts.stored()
    is_same = login.get("key") == account.key or login.get("refresh_token")
    return login.get("url") == account.url and bool(is_same)


def _planned(editor: Editor, undo: bool, *, apply: bool) -> Json:
    report: Json = {"editor": editor.id, "changes": [], "plugin": False, "error": None}
    try:
        report["plugin"] = plans.has_plugin(editor)
        for change in plans.to_disconnect(editor) if undo else plans.to_connect(editor):
            if apply:
                change.apply()
            report["changes"].append({"file": str(change.path), "steps": change.steps})
    except (LoreError, OSError) as error:
        report["error"] = str(error)
    return report


def _in_words(report: Json) -> list[str]:
    lines = [f"{one['file']}: {step}" for one in report["changes"] for step in one["steps"]]
    lines += ["The Teamlore plugin serves it, with its own settings."] if report["plugin"] else []
    lines += [report["error"]] if report["error"] else []
    return [EDITORS[report["editor"]].name, *(f"  {line}" for line in lines or ["No change."])]


def _confirm(lines: list[str]) -> None:
    console.say("\n".join([*lines, "", "Go ahead? [Y/n]"]))
    if sys.stdin.readline().lower() not in ("\n", "y\n", "yes\n"):
        raise LoreError("Nothing was changed.")


def _ending(reports: list[Json], undo: bool) -> list[str]:
    failures = [f"Not done: {report['error']}" for report in reports if report["error"]]
    changed = [EDITORS[report["editor"]] for report in reports if report["changes"]]
    if undo or not changed:
        return ["", *(failures or ["Done."])]
    return [
        "",
        f"Connected {', '.join(editor.name for editor in changed)}, from the next session.",
        *filter(None, (editor.next_step for editor in changed)),
        "To share a repository's instruction files: lore sync. To undo this: lore connect --undo",
        *failures,
    ]

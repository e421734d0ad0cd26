"""What connecting or disconnecting an editor would change. Nothing is written before `apply`."""

from __future__ import annotations

import re
import shlex
import shutil
import sys
import sysconfig
from pathlib import Path
from typing import Any

from teamlore_client import home
from teamlore_client.connecting.documents import Jsonc, Toml
from teamlore_client.editors.editor import Editor, Json
from teamlore_client.errors import LoreError

NAME = "teamlore"

_OUR_HOOK = re.compile(r"\blore'? hook [\w-]+$")


class Change:
    """To one file. What it adds around our entries, or pushes aside, is noted for undoing."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.steps: list[str] = []
        self._notes: Json = {"made": [], **home.read(self._notes_file)}
        try:
            text = path.read_bytes().decode() if path.exists() else ""
            self._document = Toml(text) if path.suffix == ".toml" else Jsonc(text)
        except (OSError, ValueError) as error:
            raise LoreError(f"{path} was left alone, since it cannot be read: {error}.") from None

    def get(self, *path: str) -> Json:
        value = self._document.value
        for name in path:
            value = value.get(name) if isinstance(value, dict) else None
        return value

    def set_server(self, key: str, server: Json) -> None:
        old = self.get(key, NAME)
        if _is_our_server(old):  # What the person added to it, such as approvals, stays.
            for name in (name for name in server if old.get(name) != server[name]):
                self._document.put([key, NAME, name], server[name])
                self.steps.append(f"update the MCP server's {name}")
            return
        if old is not None:
            self._notes["replaced"] = old
        self._make([key], {})
        self._document.put([key, NAME], server)
        verb = "add" if old is None else "replace"
        self.steps.append(f"{verb} the MCP server {NAME}: {shlex.join([server['command'], 'mcp'])}")

    def remove_server(self, key: str) -> None:
        if not _is_our_server(self.get(key, NAME)):
            return
        if "replaced" in self._notes:
            self._document.put([key, NAME], self._notes.pop("replaced"))
            self.steps.append(f"put back the earlier MCP server {NAME}")
        else:
            self._document.remove([key, NAME])
            self.steps.append(f"remove the MCP server {NAME}")

    def set_hooks(self, wanted: dict[str, Json]) -> None:
        present = self.get("hooks")
        events = {**(present if isinstance(present, dict) else {}), **wanted}
        changed = [event for event in events if self._set_hook(event, wanted.get(event))]
        if changed:
            self.steps.append(f"{'set' if wanted else 'remove'} hooks for {', '.join(changed)}")

    def set_default(self, name: str, value: Json) -> None:
        if self.get(name) is None:
            self._make([name], value)

    def tidy(self) -> None:
        """Remove what was made to hold our entries, if nothing else has come to live in it."""
        for path in reversed(self._notes.pop("made")):
            is_alone = list(self.get()) == path and isinstance(self.get(*path), int)
            if self.get(*path) in ({}, []) or is_alone:
                self._document.remove(path)

    def apply(self) -> None:
        path = self.path.resolve()  # It may be a link into a repository of dotfiles.
        self._notes.setdefault("is_new", not path.exists())
        home.write(self._notes_file, self._notes)
        if self._notes["is_new"] and self._document.text.strip() in ("", "{}"):
            path.unlink()
            self._notes_file.unlink()
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        with home.replacing(path, path.stat().st_mode & 0o777 if path.exists() else 0o600) as file:
            file.write(self._document.text.encode())

    def _set_hook(self, event: str, entry: Json) -> bool:
        entries = self.get("hooks", event)
        ours = _our_hooks(entries)
        if [entries[place[0]] for place in ours] == ([entry] if entry else []):
            return False
        for place in reversed(ours):
            self._document.remove(["hooks", event, *place])
        if entry:
            self._make(["hooks"], {})
            self._make(["hooks", event], [])
            self._document.put(["hooks", event, len(self.get("hooks", event))], entry)
        return True

    def _make(self, path: list[str], empty: Json) -> None:
        if self.get(*path) is None:
            self._document.put(path, empty)
            self._notes["made"].append(path)
        elif not isinstance(self.get(*path), type(empty)):
            raise LoreError(f"{self.path} was left alone, since its {path[-1]} has an odd form.")

    @property
    def _notes_file(self) -> Path:
        return home.folder("connected") / home.digest(str(self.path))


def is_installed(editor: Editor) -> bool:
    return editor.folder.is_dir() or shutil.which(editor.program) is not None


def has_plugin(editor: Editor) -> bool:
    plugins = Change(editor.hooks_file).get("enabledPlugins") or {}
    return any(name.startswith(f"{NAME}@") and is_on for name, is_on in plugins.items())


def to_connect(editor: Editor) -> list[Change]:
    if has_plugin(editor):  # It runs the same hooks, which would then run twice.
        return to_disconnect(editor)
    lore, (servers, hooks) = lore_path(), _changes(editor)
    servers.set_server(editor.servers_key, editor.server(lore))
    for name, value in editor.hooks_preamble.items():
        hooks.set_default(name, value)
    command = shlex.join([lore, "hook", editor.id])
    hooks.set_hooks({name: editor.hook(command, one) for name, one in editor.moments.items()})
    return [change for change in dict.fromkeys([servers, hooks]) if change.steps]


def to_disconnect(editor: Editor) -> list[Change]:
    servers, hooks = _changes(editor)
    servers.remove_server(editor.servers_key)
    hooks.set_hooks({})
    changes = [change for change in dict.fromkeys([servers, hooks]) if change.steps]
    for change in changes:
        change.tidy()
    return changes


def lore_path() -> str:
    """In full, since an editor that is started from the desktop has another PATH."""
    running = Path(sys.argv[0]).absolute()
    installed = Path(sysconfig.get_path("scripts")) / "lore"
    found = next((one for one in (running, installed) if one.name == "lore" and one.exists()), None)
    if found is None:
        raise LoreError("Install teamlore-client first, so that editors have a `lore` to run.")
    return str(found)


def _changes(editor: Editor) -> tuple[Change, Change]:
    servers = Change(editor.servers_file)
    return servers, servers if editor.hooks_file == servers.path else Change(editor.hooks_file)


def _is_our_server(server: Json) -> bool:
    is_lore = isinstance(server, dict) and Path(str(server.get("command"))).name == "lore"
    return is_lore and server.get("args", [])[:1] == ["mcp"]


def _our_hooks(entries: Json) -> list[list[Any]]:
    """Their places in an event's list. Of a group that a person has added to, only our part."""
    places: list[list[Any]] = []
    for number, entry in enumerate(entries if isinstance(entries, list) else []):
        group = entry.get("hooks", [entry]) if isinstance(entry, dict) else []
        ours = [n for n, one in enumerate(group) if _OUR_HOOK.search(str(one.get("command")))]
        if ours:
            places += (
                [[number]] if len(ours) == len(group) else [[number, "hooks", n] for n in ours]
            )
    return places

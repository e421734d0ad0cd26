"""Which namespace a folder belongs to: one for each project, the same in all its clones."""

from __future__ import annotations

import os
import re
import subprocess
from pathlib import Path
from typing import NamedTuple

from teamlore_client import home
from teamlore_client.errors import LoreError

PRIVATE = "@me"

_URL = re.compile(r"(?!file:)([\w+]+)://(?:[^/]*@)?([^/:]+)(?::\d*)?/+(.+)")
_SCP = re.compile(r"(?!file:)()(?:[^/]*@)?([^/\\:]{2,}):/*(.+)")
_ADDRESS = re.compile(r"localhost|[\d.]+|.*:.*")


class Project(NamedTuple):
    namespace: str
    root: Path | None
    reason: str


def find(directory: Path, given: str | None = None) -> Project:
    """It raises rather than guess, since a guess would put memories in the wrong place."""
    given = given or os.environ.get("TEAMLORE_NAMESPACE")
    try:
        root, common = _repository(directory)
    except LoreError:
        if not given:
            raise
        root = common = None
    if given:
        return Project(given, root, "it was given")
    if root is None or common is None:
        return Project(PRIVATE, None, "this folder is in no git repository")
    name, reason = _named(root, common, follow=True)
    return Project(name, root, reason)


def git(directory: Path, *arguments: str) -> bytes:
    command, english = ["git", "-C", str(directory), *arguments], {**os.environ, "LC_ALL": "C"}
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, env=english)
    except FileNotFoundError:
        raise LoreError("git is not installed, so the project cannot be told.") from None
    if done.returncode > 1:  # With 1, it only found nothing.
        raise LoreError(f"git failed: {os.fsdecode(done.stderr).strip().splitlines()[0]}")
    return done.stdout


def _text(directory: Path, *arguments: str) -> str:
    return os.fsdecode(git(directory, *arguments)).strip()


def _repository(directory: Path) -> tuple[Path | None, Path | None]:
    """Its root, and the folder that all its worktrees share."""
    try:
        root, common = _text(directory, "rev-parse", "--show-toplevel", "--git-common-dir").split(
            "\n"
        )
    except LoreError as error:
        if "not a git repository" in str(error):
            return None, None
        raise
    return Path(root), (directory / common).resolve()


def _named(root: Path, common: Path, *, follow: bool) -> tuple[str, str]:
    if chosen := _text(root, "config", "--get", "teamlore.namespace"):
        return chosen, "git config teamlore.namespace says so"
    remotes = dict(re.findall(r"(?m)^(.+)\t(.+) \(fetch\)", _text(root, "remote", "--verbose")))
    # A fork's `origin` is one person's, and its `upstream` is the project.
    ranked = sorted(remotes, key=lambda name: (name != "upstream", name != "origin"))
    for remote in ranked:
        if name := _on_a_host(remotes[remote]):
            return name, f"the remote {remote}"
    if not remotes:
        return _private_name(common), "it has no remote"
    source = root / re.sub("^file://", "", remotes[ranked[0]])
    if follow and source.is_dir() and (shared := _common_folder(source)):
        return _named(source, shared, follow=False)[0], f"the repository at {source}"
    return _private_name(common), f"its remote {ranked[0]} is not on a host, and was not found"


def _private_name(common: Path) -> str:
    folder = common.parent.name if common.name == ".git" else common.stem
    label = re.sub(r"[^\w.]+", "-", folder.lower())[:60]
    return f"{PRIVATE}/{label}-{home.digest(_laptop(), str(common))[:8]}"


def _common_folder(source: Path) -> Path | None:
    try:
        return (source / _text(source, "rev-parse", "--git-common-dir")).resolve()
    except LoreError:
        return None


def _on_a_host(url: str) -> str | None:
    """Without any user or password. The service makes one name of a host's other spellings."""
    remote = _URL.fullmatch(url) or _SCP.fullmatch(url)
    if remote is None:
        return None
    scheme, host, path = remote.groups()
    host = _behind_alias(host) if not scheme or "ssh" in scheme else host
    return f"{host}/{re.sub(r'([.]git)?/*$', '', path)}".lower()


def _behind_alias(host: str) -> str:
    """`work` may stand for github.com. But a real name's way in, by a gateway, is no new name."""
    config = Path.home() / ".ssh/config"
    if host.startswith("-") or not config.is_file():
        return host
    command = ["ssh", "-G", "-F", str(config), host]
    try:
        said = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True).stdout
    except FileNotFoundError:
        return host
    [real] = re.findall(r"(?m)^hostname (\S+)", os.fsdecode(said)) or [host]
    is_gateway = real.split(".")[-2:] == host.split(".")[-2:] and real not in host
    return host if is_gateway or _ADDRESS.fullmatch(real) else real


def _laptop() -> str:
    """So that one path on two machines is two projects. A host name changes with the network."""
    path = home.folder() / "laptop.json"
    with home.locked("laptop"):
        if not home.read(path):
            home.write(path, os.urandom(16).hex())
        return home.read(path)

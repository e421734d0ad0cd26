"""Notice when a file that a memory speaks of has changed or gone."""

import codecs
import re
from collections import defaultdict
from collections.abc import Mapping
from uuid import UUID

from pydantic import BaseModel, Field

from accounts.base.errors import Invalid
from accounts.base.inputs import Input
from accounts.namespace_names import NamespaceName
from accounts.principal import Principal
from accounts.tenancy import enter_team
from memory.access import namespaces
from memory.changes.history import Change
from memory.kinds import Kind
from memory.models import LIVE, Engram, FileTree, Flag
from memory.text.paths import paths_in
from memory.text.redaction import scrub

_ENTRY = re.compile(rb"\d{6} (?:blob|commit|tree) ([0-9a-f]{4,64})\t([^\t\0]+)")
_HOW = "send the output of `git ls-tree -r HEAD`, with curl's --data-binary"


class TreeTarget(Input):
    namespace: NamespaceName


class StaleMemory(BaseModel):
    id: UUID
    files: list[str]


class TreeReport(BaseModel):
    files: int
    stale: list[StaleMemory] = Field(description="The memories that this report marked.")


class Files:
    """A repository's files, found by the partial or absolute paths that people write."""

    def __init__(self, blobs: Mapping[str, str]) -> None:
        self.blobs = blobs
        self._by_name = defaultdict(list)
        self.folders: set[str] = set()
        for path in blobs:
            folder, _, name = path.rpartition("/")
            self._by_name[name].append(path)
            while folder and folder not in self.folders:
                self.folders.add(folder)
                folder = folder.rpartition("/")[0]

    def find(self, anchor: str) -> str | None:
        """None if several files fit, since a guess would mark the wrong memories."""
        if anchor in self.blobs:
            return anchor
        named = self._by_name.get(anchor.rpartition("/")[2], [])
        if anchor.startswith(("/", "~")) or ":/" in anchor:
            return max(
                (path for path in named if anchor.endswith(f"/{path}")), key=len, default=None
            )
        fitting = [path for path in named if path.endswith(f"/{anchor}")]
        return fitting[0] if len(fitting) == 1 else None


def report_tree(principal: Principal, target: TreeTarget, listing: bytes) -> TreeReport:
    """Compare with the tree that was reported before. The first report only sets the baseline."""
    now = Files(_parse(listing))
    with enter_team(principal.team_id), Change(principal, "flagged") as change:
        space = namespaces.writable(principal, scrub(target)[0].namespace)
        tree, _ = FileTree.objects.select_for_update().get_or_create(
            team_id=principal.team_id, namespace_id=space.id, defaults={"blobs": now.blobs}
        )
        stale = (
            _flag_stale(change, space.id, Files(tree.blobs), now) if tree.blobs != now.blobs else []
        )
        tree.blobs = now.blobs
        tree.save()
    return TreeReport(files=len(now.blobs), stale=stale)


def _flag_stale(change: Change, namespace_id: int, before: Files, now: Files) -> list[StaleMemory]:
    already = Flag.objects.filter(reason=Flag.Reason.STALE, settled_at=None).values("engram_id")
    engrams = Engram.objects.filter(namespace_id=namespace_id, status__in=LIVE)
    engrams = engrams.filter(text__regex=r"\w\.[a-zA-Z]|[/\\]|\wfile").exclude(kind=Kind.EPISODE)
    stale = []
    for engram in (
        engrams.exclude(id__in=already).only("uuid", "text", "held", "actor").order_by("id")
    ):
        if files := [path for path in paths_in(engram.text) if _has_changed(path, before, now)]:
            change.raise_flag(engram, Flag.Reason.STALE, details={"files": files})
            if not engram.held or engram.actor == change.principal.actor:
                stale.append(StaleMemory(id=engram.uuid, files=files))
    return stale


def _has_changed(anchor: str, before: Files, now: Files) -> bool:
    """A folder's contents change all the time, so for a folder only its removal counts."""
    if path := before.find(anchor):
        return before.blobs[path] != now.blobs.get(path)
    folder = anchor.rstrip("/")
    return folder in before.folders and folder not in now.folders


def _parse(listing: bytes) -> dict[str, str]:
    blobs = {}
    if listing.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):  # Windows PowerShell's.
        listing = listing.decode("utf-16", errors="replace").encode()
    lines = (
        listing.split(b"\0")
        if b"\0" in listing
        else listing.removeprefix(codecs.BOM_UTF8).splitlines()
    )
    for number, line in enumerate(lines, start=1):
        if entry := _ENTRY.fullmatch(line):
            blobs[_unquote(entry[2])] = entry[1][:12].decode()
        elif line.strip():
            raise Invalid(f"Line {number} is not a file's entry; {_HOW}.", field="body")
    if not blobs:  # A failed git command must not mark every file as gone.
        raise Invalid(f"No files are listed; {_HOW}.", field="body")
    return blobs


def _unquote(path: bytes) -> str:
    """git puts a path with unusual bytes in quotes, with C's escapes."""
    if path.startswith(b'"') and path.endswith(b'"'):
        path = re.sub(rb"\\([0-3][0-7]{2}|.)", _unescape, path[1:-1])
    return path.decode(errors="replace").replace("\0", "")


def _unescape(escape: re.Match[bytes]) -> bytes:
    code = escape[1]
    return bytes([int(code, 8)]) if len(code) == 3 else {b"t": b"\t", b"n": b"\n"}.get(code, code)

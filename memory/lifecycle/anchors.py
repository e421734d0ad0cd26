"""Notice when a file that a memory speaks of has changed or gone."""

from uuid import UUID

from pydantic import BaseModel, Field

from accounts.base.inputs import Input
from accounts.namespace_names import NamespaceName
from accounts.principal import Principal
from accounts.tenancy import enter_team
from memory.access import namespaces
from memory.access.visibility import MEMORY, Viewer
from memory.changes.history import Change
from memory.kinds import Kind
from memory.lifecycle import trees
from memory.lifecycle.trees import Files
from memory.models import LIVE, Engram, FileTree, Flag
from memory.text.paths import paths_in
from memory.text.redaction import scrub


class TreeTarget(Input):
    namespace: NamespaceName


class StaleMemory(BaseModel):
    id: UUID
    files: list[str]


class TreeReport(BaseModel):
    files: int
    stale: list[StaleMemory] = Field(description="The memories that this report marked.")


def report_tree(principal: Principal, target: TreeTarget, listing: bytes) -> TreeReport:
    """Compare with the tree that was reported before. The first report only sets the baseline."""
    now = Files(trees.parse(listing))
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
            if MEMORY.shows(Viewer(change.principal.actor), engram):
                stale.append(StaleMemory(id=engram.uuid, files=files))
    return stale


def _has_changed(anchor: str, before: Files, now: Files) -> bool:
    """A folder's contents change all the time, so for a folder only its removal counts."""
    if path := before.find(anchor):
        return before.blobs[path] != now.blobs.get(path)
    folder = anchor.rstrip("/")
    return before.has_folder(folder) and not now.has_folder(folder)

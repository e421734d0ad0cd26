"""One memory, and what can be done to it."""

from collections.abc import Callable
from uuid import UUID

from django.http import HttpResponse
from django.utils import timezone

from memory import writing
from memory.changes import editing
from memory.erasure import purging
from memory.kinds import Kind
from memory.reading import listing, timeline
from memory.reading.records import Memory
from memory.reports.provenance import get_provenance
from memory.review import decisions
from teamlore.dashboard import charts
from teamlore.dashboard.pages import Visit, counted, page
from teamlore.dashboard.views.memories import said_of

PROPOSED = "Proposed. The approved version stands until an admin agrees."


@page("GET")
def memory(visit: Visit, id: UUID) -> HttpResponse:
    provenance = get_provenance(visit.principal, id)
    return visit.show(
        "memory",
        memory=listing.get_memory(visit.principal, id),
        history=timeline.get_history(visit.principal, id),
        provenance=provenance,
        curve=charts.curve(provenance.strengths, timezone.now().date()),
    )


@page("GET")
def editor(visit: Visit, id: UUID) -> HttpResponse:
    memory = listing.get_memory(visit.principal, id)
    return visit.show("editor", memory=memory, cues="\n".join(memory.cues), kinds=Kind.values)


@page("POST")
def edit(visit: Visit, id: UUID) -> HttpResponse:
    labels: dict[str, object] = {"entity": visit.given.get("entity", "")}
    if visit.given.get("tags") != visit.given.get("tags_shown"):  # A tag may hold a comma.
        labels["tags"] = visit.listed("tags")
    cues, shown = (visit.given.get(name, "").splitlines() for name in ("cues", "cues_shown"))
    if cues != shown:  # Sending them drops the learned ones.
        labels["cues"] = [cue for cue in cues if cue.strip()]
    change = editing.MemoryEdit.parse(visit.fields("text", "kind", "version") | labels)
    return _changed(visit, id, "Saved.", lambda: editing.edit_memory(visit.principal, id, change))


@page("POST")
def pin(visit: Visit, id: UUID) -> HttpResponse:
    change = editing.MemoryEdit(pinned=visit.given.get("pinned") == "true")
    message = "Pinned." if change.pinned else "Unpinned."
    return _changed(visit, id, message, lambda: editing.edit_memory(visit.principal, id, change))


@page("POST")
def archive(visit: Visit, id: UUID) -> HttpResponse:
    return _changed(visit, id, "Archived.", lambda: editing.archive_memory(visit.principal, id))


@page("POST")
def forget(visit: Visit, id: UUID) -> HttpResponse:
    return _changed(visit, id, "Forgotten.", lambda: editing.forget_memory(visit.principal, id))


@page("POST")
def restore(visit: Visit, id: UUID) -> HttpResponse:
    return _changed(visit, id, "Restored.", lambda: editing.restore_memory(visit.principal, id))


@page("POST")
def supersede(visit: Visit, id: UUID) -> HttpResponse:
    old, began = listing.get_memory(visit.principal, id), timezone.now()
    kept = old.model_dump(include={"namespace", "kind", "entity", "tags", "cues"})
    new = writing.NewMemory.parse(visit.fields("text") | kept | {"supersedes": [id]})
    written = writing.remember(visit.principal, new)
    change = timeline.own_change_since(visit.principal, id, began)
    return visit.done(said_of(written), undo=change, to=visit.url("memory", written.id))


@page("POST")
def promote(visit: Visit, id: UUID) -> HttpResponse:
    request = decisions.Relocation.parse(visit.fields("namespace") | {"ids": [id]})
    changed = decisions.promote(visit.principal, request)
    shared = visit.url("memory", changed.results[0].id)
    return visit.done("Shared with the team.", undo=changed.change, to=shared)


@page("GET", "POST")
def purge(visit: Visit, id: UUID) -> HttpResponse:
    request = purging.Purge(dry_run=visit.request.method == "GET")
    purged = purging.purge_memory(visit.principal, id, request)
    if request.dry_run:
        return visit.show("purge", memory=listing.get_memory(visit.principal, id), purged=purged)
    return visit.done(f"Purged {counted(len(purged.purged))}.", to=visit.url("memories"))


def _changed(visit: Visit, id: UUID, message: str, act: Callable[[], Memory]) -> HttpResponse:
    began = timezone.now()
    after = act()
    if getattr(after, "redactions", None):
        message += " A secret was removed from it."
    change = timeline.own_change_since(visit.principal, id, began)
    only_proposed = change and timeline.is_proposal(visit.principal, change)
    return visit.done(PROPOSED if only_proposed else message, undo=change)

"""One memory, and what can be done to it."""

from collections.abc import Callable
from functools import partial
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils import timezone

from accounts.principal import Scope
from memory import writing
from memory.changes import editing
from memory.changes.holding import holding
from memory.erasure import purging
from memory.kinds import Kind
from memory.models import Status
from memory.organising import rearranging
from memory.reading import listing, timeline
from memory.reading.records import Memory
from memory.reports.provenance import get_provenance
from memory.review import decisions
from teamlore.dashboard import charts, confirming
from teamlore.dashboard.pages import Visit, counted, page, quoted, standing_of
from teamlore.dashboard.views.memories import WAITS, said_of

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
    if Scope.WRITE not in visit.principal.scopes:
        return redirect(visit.url("memory", id))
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
    if "heading" in visit.given:
        labels["heading"] = visit.given["heading"]
    if "paths" in visit.given:
        labels["paths"] = visit.lines("paths")
    if standing := visit.given.get("standing"):
        labels["standing"] = {"yes": True, "no": False}.get(standing)
    change = editing.MemoryEdit.parse(visit.fields("text", "kind", "version") | labels)
    return _changed(visit, id, "Saved", lambda: editing.edit_memory(visit.principal, id, change))


@page("POST")
def pin(visit: Visit, id: UUID) -> HttpResponse:
    change = editing.MemoryEdit(pinned=visit.given.get("pinned") == "true")
    message = "Pinned" if change.pinned else "Unpinned"
    return _changed(visit, id, message, lambda: editing.edit_memory(visit.principal, id, change))


@page("POST")
def archive(visit: Visit, id: UUID) -> HttpResponse:
    return _changed(visit, id, "Archived", lambda: editing.archive_memory(visit.principal, id))


@page("POST")
def forget(visit: Visit, id: UUID) -> HttpResponse:
    return _changed(visit, id, "Forgot", lambda: editing.forget_memory(visit.principal, id))


@page("POST")
def restore(visit: Visit, id: UUID) -> HttpResponse:
    return _changed(visit, id, "Restored", lambda: editing.restore_memory(visit.principal, id))


@page("POST")
def supersede(visit: Visit, id: UUID) -> HttpResponse:
    old, began = _as_shown(visit, id), timezone.now()
    kept = old.model_dump(
        include={"namespace", "kind", "entity", "tags", "cues", "heading", "paths"}
    )
    new = writing.NewMemory.parse(visit.fields("text") | kept | {"supersedes": [id]})
    written = writing.remember(visit.principal, new)
    change = timeline.own_change_since(visit.principal, id, began)
    return visit.done(said_of(written), undo=change, to=visit.url("memory", written.id))


@page("POST")
def promote(visit: Visit, id: UUID) -> HttpResponse:
    request = decisions.Relocation.parse(visit.fields("namespace") | {"ids": [id]})
    _as_shown(visit, id)
    changed = decisions.promote(visit.principal, request)
    [shared] = changed.results
    said = f"Shared. {WAITS}" if shared.status == Status.PENDING else "Shared with the team."
    return visit.done(said, undo=changed.change, to=visit.url("memory", shared.id))


@page("GET", "POST")
def move(visit: Visit, id: UUID) -> HttpResponse:
    request = decisions.Relocation.parse(visit.fields("namespace") | {"ids": [id]})
    preview = partial(rearranging.preview_move, visit.principal, request)
    if visit.request.method == "GET":
        return confirming.ask(
            visit, "move", preview(), memory=listing.get_memory(visit.principal, id)
        )
    with confirming.as_confirmed(visit, preview):
        _as_shown(visit, id, field="shown")
        changed = rearranging.move(visit.principal, request)
    message = f"Moved to {changed.results[0].namespace}."
    return visit.done(message, undo=changed.change, to=visit.url("memory", id))


@page("GET", "POST")
def purge(visit: Visit, id: UUID) -> HttpResponse:
    memory = listing.get_memory(visit.principal, id)
    preview = purging.purge_memory(visit.principal, id, purging.Purge(dry_run=True))
    at_stake = (memory.version, preview.purged)
    if visit.request.method == "GET":
        return visit.show("purge", memory=memory, purged=preview, at_stake=at_stake)
    visit.require_unchanged(at_stake, "What this would erase")
    purged = purging.purge_memory(visit.principal, id, purging.Purge())
    return visit.done(f"Purged {counted(len(purged.purged))}.", to=visit.url("memories"))


def _as_shown(visit: Visit, id: UUID, field: str = "seen") -> Memory:
    memory = listing.get_memory(visit.principal, id)
    visit.require_unchanged(standing_of(memory), "This memory", field)
    return memory


def _changed(visit: Visit, id: UUID, verb: str, act: Callable[[], Memory]) -> HttpResponse:
    began = timezone.now()
    with holding(visit.principal, id):
        _as_shown(visit, id)
        after = act()
    change = timeline.own_change_since(visit.principal, id, began)
    if change is None:
        return visit.done("Nothing was changed, since it was so already.")
    if timeline.is_proposal(visit.principal, change):
        return visit.done(PROPOSED, undo=change)
    notes = {
        " A secret was removed from it.": getattr(after, "redactions", None),
        " It may contradict another memory; both are in Review.": after.is_flagged("conflict"),
    }
    said = "".join(note for note, applies in notes.items() if applies)
    return visit.done(f"{verb} {quoted(after.text)}.{said}", undo=change)

"""Bring a namespace's copy of a file up to date, in one transaction and as one change.

A mirrored memory keeps a digest of what the file said. While the file still says that, the memory
is left alone, with whatever people have done to it here.
"""

from collections.abc import Sequence
from typing import Any

from django.db.models import Q
from pydantic_core import to_json

from accounts.base import sql
from ingest.importing.storing import matching, memories
from ingest.importing.storing.memories import Arrival
from ingest.importing.storing.step import Rows, Step
from ingest.interchange.records import MemoryRecord
from ingest.models import RETIRED_COUNT, Import, JobStatus, Outcome
from memory import access
from memory.access.namespaces import Space
from memory.access.visibility import Sight
from memory.changes import proposing
from memory.changes.history import CONTENT_FIELDS, FADED, IMPORT_UNDONE, SYNCED, Change, is_imported
from memory.models import LIVE, Engram, Event, Origin, Status
from memory.text.terms import term_id

UNCHANGED = "It is unchanged."
OVERTAKEN = "A later version of this file has been synced already."
_ALWAYS_THE_FILES = {"text", "heading", "paths", "metadata"}


def store(step: Step, rows: Rows[MemoryRecord]) -> None:
    space = step.space(step.imported.namespace)
    sql.lock(term_id(f"mirror {space.id} {step.document.filename}"))
    if _is_overtaken(step, space):
        for row, _ in rows:
            row.settle(Outcome.SKIPPED, OVERTAKEN)
        step.imported.job.notes.append(OVERTAKEN)
        return
    arrivals = _rules(step, rows, space)
    stored = _stored(step, space)
    judged = _judged(stored)
    matches = _match([one.engram for one in arrivals], stored, judged)
    kept = {old.id for old in matches.values()}
    with Change(step.sender, SYNCED, step.change_id) as change:
        for place, old in matches.items():
            _update(step, change, arrivals[place], old, is_judged=old.id in judged)
        _retire(step, change, [old for old in stored if old.id not in kept and old.status in LIVE])
    memories.write(step, [one for place, one in enumerate(arrivals) if place not in matches])
    if not step.dry_run:
        _reorder(matches)


def _is_overtaken(step: Step, space: Space) -> bool:
    return Import.objects.filter(
        job_id__gt=step.imported.pk,
        sync=True,
        dry_run=False,
        undone_at=None,
        job__status=JobStatus.COMPLETED,
        job__document__namespace=space.id,
        job__document__filename=step.document.filename,
    ).exists()


def _rules(step: Step, rows: Rows[MemoryRecord], space: Space) -> list[Arrival]:
    arrivals: list[Arrival] = []
    lines: dict[int | None, int] = {}
    for row, record in rows:
        if row.identity is not None and row.identity in lines:
            row.settle(Outcome.SKIPPED, f"It repeats line {lines[row.identity]}.")
            continue
        lines[row.identity] = row.line
        arrival = memories.arrival(step, row, record, space)
        said = to_json(record.model_dump(exclude_defaults=True, exclude={"namespace"})).decode()
        arrival.engram.mirror_digest, arrival.engram.place = term_id(said), len(arrivals)
        arrival.engram.source = step.document.filename
        arrivals.append(arrival)
    return arrivals


def _stored(step: Step, space: Space) -> list[Engram]:
    """With what a plain import of this file brought, which the first sync takes over."""
    engrams = (
        Sight(step.sender, [space], reviewing=True)
        .engrams()
        .filter(
            Q(mirror_digest__isnull=False) | Q(origin=Origin.IMPORTED),
            source=step.document.filename,
        )
    )
    return sorted(access.locked(engrams), key=lambda one: (one.status not in LIVE, one.held))


def _judged(stored: Sequence[Engram]) -> set[int]:
    """The ids of those that a person took out of use. Only a change in the file overrules that."""
    unused = {one.uuid: one.id for one in stored if one.status not in LIVE}
    events = Event.objects.filter(memory__in=unused, after__has_key="status").order_by("id")
    latest = {event.memory: event for event in events}
    return {
        unused[memory]
        for memory, event in latest.items()
        if event.action not in (SYNCED, IMPORT_UNDONE, FADED, "undone")
        and not is_imported(event.change)
    }


def _match(rules: Sequence[Engram], stored: Sequence[Engram], judged: set[int]) -> matching.Matches:
    matches: matching.Matches = {}
    matching.match_equal(matches, rules, stored, lambda one: one.mirror_digest)
    matching.match_equal(matches, rules, stored, lambda one: (one.fingerprint, one.heading))
    matching.match_equal(matches, rules, stored, lambda one: one.fingerprint)
    current = [old for old in stored if old.status != Status.FORGOTTEN and old.id not in judged]
    matching.match_reworded(matches, rules, current)
    return matches


def _update(step: Step, change: Change, new: Arrival, old: Engram, *, is_judged: bool) -> None:
    is_same = old.mirror_digest == new.engram.mirror_digest
    status = old.live_status if new.record.status == Status.ACTIVE else new.engram.status
    if is_judged:
        new.row.settle(Outcome.SKIPPED, f"It was {old.status} here.", old.id)
        return
    if is_same and (old.status in LIVE or old.status == status):
        new.row.settle(Outcome.SKIPPED, UNCHANGED, old.id)
        return
    if not _may_change(step, old):
        new.row.settle(Outcome.SKIPPED, "It is pinned, so only an admin changes it.", old.id)
        return
    given = _ALWAYS_THE_FILES | new.record.model_fields_set - {"source"}
    content = {name: getattr(new.record, name) for name in CONTENT_FIELDS if name in given}
    content = {} if is_same else {k: v for k, v in content.items() if getattr(old, k) != v}
    state = _state(new, old, status)
    waits = proposing.needs_approval(step.sender, old)
    if waits and old.status not in LIVE:
        new.row.settle(Outcome.SKIPPED, f"It is {old.status}, and an admin can restore it.", old.id)
        return
    reason = "The change awaits review." if waits else ""
    outcome = (Outcome.UPDATED, reason) if content or state else (Outcome.SKIPPED, UNCHANGED)
    new.row.settle(*outcome, old.id)
    if step.dry_run:
        return
    proposing.edit(change, old, content)
    if waits and status not in LIVE:
        proposing.forget(change, old)
    change.set_state([old], mirror_digest=new.engram.mirror_digest, **{} if waits else state)


def _state(new: Arrival, old: Engram, status: str) -> dict[str, Any]:
    """A record that is accepted in the file is no longer pending, unless the namespace reviews."""
    state: dict[str, Any] = {"status": status}
    if (
        new.record.status in LIVE
        and old.held != new.engram.held
        and not new.space.is_reviewed_first
    ):
        state = {"status": new.engram.status, "held": new.engram.held}
    if new.record.standing is not None or "alwaysApply" in old.metadata:
        state["standing"] = new.record.standing
    return {name: value for name, value in state.items() if getattr(old, name) != value}


def _may_change(step: Step, engram: Engram) -> bool:
    return not engram.pinned or step.imported.as_admin or engram.namespace.is_private


def _retire(step: Step, change: Change, gone: Sequence[Engram]) -> None:
    allowed = [one for one in gone if _may_change(step, one)]
    if pinned := len(gone) - len(allowed):
        note = f"Pinned rules that left the file stay until an admin syncs it: {pinned}."
        step.imported.job.notes.append(note)
    if allowed:
        step.imported.counts[RETIRED_COUNT] = {"memory": len(allowed)}
    for engram in [] if step.dry_run else allowed:
        proposing.forget(change, engram)
        if engram.status in LIVE:  # It was only proposed, which once is enough.
            change.set_state([engram], mirror_digest=None, origin=Origin.SAVED)


def _reorder(matches: matching.Matches) -> None:
    moved = [old for place, old in matches.items() if old.place != place]
    for place, old in matches.items():
        old.place = place
    Engram.objects.bulk_update(moved, ["place"])

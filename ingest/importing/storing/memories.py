"""Make drafts of a batch of imported memories, and send them down the write path.

They were redacted when the file was read, and bring a past of their own.
"""

from collections import defaultdict
from dataclasses import dataclass

from django.db.models.functions import Least
from django.utils import timezone

from accounts.base import sql
from ingest.importing.storing import pasts
from ingest.importing.storing.step import THERE_ALREADY, Rows, Step
from ingest.interchange.records import MemoryRecord
from ingest.models import ImportRow, Outcome
from memory.access.namespaces import Space
from memory.changes.history import CONTENT_FIELDS, RETIRED
from memory.models import LIVE, Document, Engram, LearnedCue, Origin, Reinforcement, Session, Status
from memory.text.comparison import fingerprint
from memory.text.inference import infer_generality
from memory.writing import Imported, NewMemory, save
from memory.writing.drafts import Draft

COMPARED_UP_TO_STEPS = 5
"""A larger import leaves the search for conflicts to consolidation alone."""

_STORED_EARLIER = """EXISTS (
    SELECT FROM ingest_importrow WHERE owner_id = %(import)s AND type = 'memory'
    AND outcome = 'created' AND target_id = e.id OFFSET 0
)"""
_EARLIER_LINES = """
    SELECT wanted.identity, r.line, r.target_id FROM unnest(%s::bigint[]) wanted(identity),
    LATERAL (
        SELECT line, target_id FROM ingest_importrow
        WHERE owner_id = %s AND identity = wanted.identity AND outcome || '' = 'created' LIMIT 1
    ) r
"""


@dataclass
class Arrival:
    row: ImportRow
    record: MemoryRecord
    space: Space
    engram: Engram


def store(step: Step, rows: Rows[MemoryRecord]) -> None:
    arrivals = [arrival(step, *placed) for placed in step.placed(rows)]
    identities = sql.array({one.row.identity for one in arrivals if one.row.identity is not None})
    found = sql.fetch(_EARLIER_LINES, [identities, step.imported.pk])
    created = {identity: (line, target_id) for identity, line, target_id in found}
    seen = set(created)
    first: list[Arrival] = []
    again: list[Arrival] = []
    for one in arrivals:
        (again if one.row.identity in seen else first).append(one)
        seen |= {one.row.identity} - {None}
    write(step, first)
    for row in (one.row for one in first if one.row.outcome == Outcome.CREATED):
        created[row.identity] = row.line, row.target_id
    for row in (one.row for one in again if one.row.identity in created):
        line, target_id = created[row.identity]
        row.settle(Outcome.SKIPPED, f"It repeats line {line}.", target_id)
    # Their first line was there already, and so are they.
    write(step, [one for one in again if one.row.outcome == Outcome.WAITING])


def arrival(step: Step, row: ImportRow, record: MemoryRecord, space: Space) -> Arrival:
    return Arrival(row, record, space, _engram(step, row, record, space))


def write(step: Step, arrivals: list[Arrival]) -> None:
    if not arrivals:
        return
    if not step.dry_run:
        _join_sources(step, arrivals)
    drafts = [_draft(step, one) for one in arrivals]
    way = Imported(
        change_id=step.change_id,
        dry_run=step.dry_run,
        is_mirror=step.imported.sync,
        flags_neighbours=step.imported.job.steps <= COMPARED_UP_TO_STEPS,
        stored_earlier=_STORED_EARLIER,
        parameters={"import": step.imported.pk},
    )
    save(step.sender, drafts, way)
    for one, draft in zip(arrivals, drafts, strict=True):
        _settle(one.row, draft)
    if not step.dry_run:
        _date_sessions([draft.engram for draft in drafts if draft.created and draft.new.session])
        new = [one for one in arrivals if one.row.outcome == Outcome.CREATED]
        pasts.store(step, [(one.record, one.engram) for one in new])


def _draft(step: Step, one: Arrival) -> Draft:
    record = one.record
    new = NewMemory.model_construct(
        text=record.text,
        session=None if one.engram.session_id else record.session_key,
        occurred_at=record.occurred_at or record.recorded_at,
    )
    past = list(pasts.events(step, record, one.engram))
    return Draft(new, one.engram, past=past, is_restored=record.events is not None)


def _settle(row: ImportRow, draft: Draft) -> None:
    stored = draft.engram
    if draft.created:
        row.settle(Outcome.CREATED, row.reason, stored.id)
    elif draft.suppressed:
        row.settle(Outcome.SKIPPED, "It was corrected or purged here before.")
    elif stored.status in LIVE:
        row.settle(Outcome.SKIPPED, THERE_ALREADY, stored.id)
    else:
        row.settle(Outcome.SKIPPED, f"It is there already, {stored.status}.", stored.id)


def _engram(step: Step, row: ImportRow, record: MemoryRecord, space: Space) -> Engram:
    now = timezone.now()
    recorded_at = min(record.recorded_at or now, now)
    content = {name: getattr(record, name) for name in CONTENT_FIELDS}
    content["occurred_at"] = record.occurred_at or recorded_at
    engram = Engram(
        **step.attribution(record.by),
        **content,
        namespace_id=space.id,
        actor=step.actor(record.by, record.own, space),
        fingerprint=fingerprint(record.text),
        standing=record.standing,
        generality=infer_generality(record.text, record.heading),
        mirror_digest=record.mirror_digest,
        place=record.place,
        version=len(record.versions) + 1,
        recorded_at=recorded_at,
        updated_at=record.updated_at or recorded_at,
        learned_at=min(record.learned_at or now, now),
    )
    if record.events is None:
        engram.source = engram.source or step.document.filename
    engram.learned_cues = [
        LearnedCue(text=text, actor=step.sender.actor, reinforcement=None)
        for text in record.learned_cues
    ]
    engram.origin, engram.unconfirmed = _origin(record)
    _set_status(step, engram, record, space)
    if record.pinned and not engram.pinned:
        row.reason = "It is not pinned, since only an admin pins for the team."
    return engram


def _origin(record: MemoryRecord) -> tuple[Origin, bool]:
    """With whether it is unconfirmed. Version 1 of our export says neither outright."""
    if record.origin:
        return record.origin, record.unconfirmed and record.origin == Origin.EXTRACTED
    if record.document is None:
        return Origin.IMPORTED if record.events is None else Origin.SAVED, False
    proved = any(one.cause != Reinforcement.Cause.IRRELEVANT for one in record.reinforcements)
    return Origin.EXTRACTED, not (record.reviewed or record.pinned or record.versions or proved)


def _set_status(step: Step, engram: Engram, record: MemoryRecord, space: Space) -> None:
    """Only an admin's import of our own export is taken at its word that something was approved."""
    is_trusted = step.has_authority(space) and record.events is not None
    engram.held = record.held or record.status == Status.PENDING
    engram.held |= space.is_reviewed_first and not is_trusted
    engram.status = engram.live_status if record.status in LIVE else record.status
    engram.reviewed = record.reviewed and is_trusted
    engram.pinned = record.pinned and step.has_authority(space)
    if engram.status in RETIRED:
        now = timezone.now()
        # What another server deleted long ago still gets its 30 days here.
        is_renewed = engram.status == Status.FORGOTTEN and record.events is None
        engram.retired_at = now if is_renewed else min(record.retired_at or now, now)


def _join_sources(step: Step, arrivals: list[Arrival]) -> None:
    in_session = step.present(Session, "session", (one.record.session for one in arrivals))
    from_document = step.present(Document, "document", (one.record.document for one in arrivals))
    for one in arrivals:
        record, engram = one.record, one.engram
        engram.session_id = in_session.get(record.session)
        engram.position = record.position if engram.session_id else None
        engram.document_id = from_document.get(record.document)


def _date_sessions(engrams: list[Engram]) -> None:
    """By their memories, or a briefing would take one for the sender's last session."""
    by_session = defaultdict(list)
    for engram in engrams:
        by_session[engram.session_id].append(engram.recorded_at)
    for session_id, times in by_session.items():
        Session.objects.filter(id=session_id or 0).update(
            started_at=Least("started_at", min(times)), active_at=max(times), ended_at=max(times)
        )

"""Take a batch of imported memories down the write path, while the model works ahead.

They were redacted when the file was read, and bring a past of their own.
"""

from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice

from django.db.models.functions import Least
from django.utils import timezone

from ingest.importing.storing import pasts, repeats
from ingest.importing.storing.step import Rows, Step
from ingest.interchange.records import MemoryRecord
from ingest.models import ImportRow, Outcome
from memory.access import quota
from memory.access.namespaces import Space
from memory.changes.history import CONTENT_FIELDS, RETIRED
from memory.models import LIVE, Document, Engram, LearnedCue, Origin, Reinforcement, Session, Status
from memory.search.passages import Passage
from memory.text.comparison import fingerprint
from memory.text.inference import infer_generality
from memory.writing import drafts, sessions, storing

AT_A_TIME = 20
COMPARED_UP_TO_STEPS = 5
"""A larger import leaves the search for conflicts to consolidation alone."""


@dataclass
class Arrival:
    row: ImportRow
    record: MemoryRecord
    space: Space
    engram: Engram


def store(step: Step, rows: Rows[MemoryRecord]) -> None:
    arrivals = [arrival(step, *placed) for placed in step.placed(rows)]
    repeats.skip(step, [(one.row, one.record, one.engram) for one in arrivals])
    create(step, [one for one in arrivals if one.row.outcome == Outcome.WAITING])


def arrival(step: Step, row: ImportRow, record: MemoryRecord, space: Space) -> Arrival:
    return Arrival(row, record, space, _engram(step, row, record, space))


def create(step: Step, new: list[Arrival]) -> None:
    if new and not step.dry_run:
        quota.require_room(step.team_id, len(new))
        _join_sources(step, new)
        _encode_and_insert(step, new)
    for one in new:
        one.row.settle(Outcome.CREATED, one.row.reason, one.engram.id)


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
    by_key = defaultdict(list)
    for one in arrivals:
        record, engram = one.record, one.engram
        engram.session_id = in_session.get(record.session)
        engram.position = record.position if engram.session_id else None
        engram.document_id = from_document.get(record.document)
        if record.session_key and not engram.session_id:
            by_key[engram.namespace_id, record.session_key].append(engram)
    for (namespace_id, key), engrams in sorted(by_key.items(), key=lambda item: item[0]):
        _join_past_session(step, namespace_id, key, engrams)


def _join_past_session(step: Step, namespace_id: int, key: str, engrams: list[Engram]) -> None:
    """It is dated by its memories, or a briefing would take it for the sender's last session."""
    sessions.join(step.sender, namespace_id, key, engrams)
    times = [engram.recorded_at for engram in engrams]
    Session.objects.filter(id=engrams[0].session_id or 0).update(
        started_at=Least("started_at", min(times)), active_at=max(times), ended_at=max(times)
    )


def _encode_and_insert(step: Step, arrivals: list[Arrival]) -> None:
    engrams = [one.engram for one in arrivals]
    encoding = ThreadPoolExecutor(1, thread_name_prefix="import")
    try:
        encoded = zip(arrivals, encoding.map(drafts.encode, engrams), strict=True)
        while some := list(islice(encoded, AT_A_TIME)):
            _insert(step, some)
    finally:
        encoding.shutdown(cancel_futures=True)
    pasts.store(step, [(one.record, one.engram) for one in arrivals])


def _insert(step: Step, encoded: list[tuple[Arrival, list[Passage]]]) -> None:
    storing.insert([(one.engram, passages) for one, passages in encoded])
    if step.imported.job.steps <= COMPARED_UP_TO_STEPS:
        for one, passages in encoded:
            if one.record.events is None:  # Our own export brings its flags with it.
                storing.flag_neighbours(one.engram, passages)

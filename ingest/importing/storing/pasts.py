"""What imported memories bring of their past: versions, events and strength."""

import math
from collections.abc import Iterator, Sequence

from django.utils import timezone

from ingest.importing.storing.step import Step
from ingest.interchange.records import MemoryRecord, ReinforcementRecord
from memory.changes.history import CONTENT_FIELDS, RETIRED, imported_change, plain
from memory.models import Engram, Event, Reinforcement, Strength, Version
from memory.strength import curve

_WEAKEST = 0.15  # Any less, and the next sweep would archive what was in use there.


def store(step: Step, memories: Sequence[tuple[MemoryRecord, Engram]]) -> None:
    Version.objects.bulk_create(version for one in memories for version in _versions(*one))
    Reinforcement.objects.bulk_create(
        Reinforcement(**step.sender.attribution, **dict(one), engram=engram, occasion=number)
        for record, engram in memories
        for number, one in enumerate(_reinforcements(record))
    )
    Strength.objects.bulk_create(
        Strength(
            team_id=step.team_id,
            engram=engram,
            namespace_id=engram.namespace_id,
            kind=engram.kind,
            value=record.strength,
            used_on=record.used_on,
            examined_version=engram.version if record.examined else 0,
        )
        for record, engram in memories
        if record.strength is not None
    )


def events(step: Step, record: MemoryRecord, engram: Engram) -> Iterator[Event]:
    job_id = step.document.uuid
    for event in record.events or ():
        yield Event(
            **step.attribution(event.by),
            change=imported_change(job_id, str(event.change)),
            action=event.action,
            memory=engram.uuid,
            before=event.before.model_dump(exclude_none=True),
            after=event.after.model_dump(exclude_none=True),
            at=event.at,
        )
    if record.events is None and engram.status in RETIRED:  # For recall as of an earlier time.
        yield Event(
            **step.sender.attribution,
            change=imported_change(job_id, str(engram.uuid)),
            action=engram.status,
            memory=engram.uuid,
            after={"status": engram.status},
            at=record.retired_at or engram.recorded_at,
        )


def _versions(record: MemoryRecord, engram: Engram) -> Iterator[Version]:
    for number, version in enumerate(record.versions, 1):
        yield Version(
            team_id=engram.team_id,
            engram=engram,
            number=number,
            content=plain({name: getattr(version, name) for name in CONTENT_FIELDS}),
            replaced_at=version.replaced_at,
        )


def _reinforcements(record: MemoryRecord) -> list[ReinforcementRecord]:
    """Strength is worked out from these, so another server's becomes as many as add up to it."""
    if record.events is not None or record.strength is None:
        return record.reinforcements
    gap, gain = max(record.strength, _WEAKEST) - curve.INITIAL, curve.HELPFUL * curve.UNSPACED_SHARE
    gains = max(math.ceil(round(gap / gain, 1)), 0)
    losses = round((gap - gains * gain) / curve.IRRELEVANT)
    causes = [Reinforcement.Cause.HELPFUL] * gains + [Reinforcement.Cause.IRRELEVANT] * losses
    return [ReinforcementRecord(cause=cause, day=timezone.now().date()) for cause in causes]

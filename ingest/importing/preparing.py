"""Read a whole file into batches of rows that only need inserting. It needs no database."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from typing import IO, Any

from pydantic_core import to_json

from ingest.importing import formats, limits
from ingest.importing.staging import Staging, mirrorable, spooled, surveyed
from ingest.interchange import records

BATCH_BYTES = 2**19
LIGHT_RECORDS = 2000
LIGHT_SPELT_OUT_BYTES = 2**21


class Heavy(Exception):
    """The file is more work than a request's thread may do."""


@dataclass(frozen=True)
class Prepared:
    format: str
    notes: list[str]
    words: int
    steps: int
    first_steps: dict[str, int]
    """For each type of record, what must be added to the `step` of its rows."""
    refused: dict[str, int]


def prepare(
    file: formats.Readable,
    reading: formats.Reading,
    staging: Staging,
    batches: IO[bytes],
    *,
    only_if_light: bool = False,
) -> Prepared:
    """Writes to `batches` a line for each batch: the fields of its `ImportRow`s, as a JSON list."""
    entries = surveyed(formats.read(file, reading), staging.dates)
    entries = mirrorable(entries) if staging.sync else entries
    with ExitStack() as cleanup:
        if only_if_light:
            entries = spooled(_few(entries), cleanup, LIGHT_SPELT_OUT_BYTES, Heavy())
        else:
            most = limits.MAX_SPELT_OUT_BYTES
            excess = limits.too_large(f"{most // 2**20:,} MiB when its records are spelt out")
            entries = spooled(entries, cleanup, most, excess)
        if not (reading.format or staging.sync):
            raise limits.unreadable("There is nothing in it to import.")
        _write(staging.rows(entries), batches)
    secrets = ", ".join(f"{count} {kind}" for kind, count in sorted(staging.redacted.items()))
    return Prepared(
        format=reading.format or "markdown",
        notes=[*reading.notes, *([f"Secrets were redacted: {secrets}."] if secrets else [])],
        words=staging.words,
        steps=staging.steps,
        first_steps={name: staging.first_step(name) for name in records.TYPES},
        refused=dict(staging.refused),
    )


def _few(entries: Iterator[formats.Entry]) -> Iterator[formats.Entry]:
    for number, entry in enumerate(entries):
        if number == LIGHT_RECORDS:
            raise Heavy
        yield entry


def _write(rows: Iterator[dict[str, Any]], batches: IO[bytes]) -> None:
    size = 0
    for row in rows:
        size += batches.write((b"," if size else b"[") + to_json(row))
        if size > BATCH_BYTES:
            batches.write(b"]\n")
            size = 0
    batches.write(b"]\n" if size else b"")
    batches.flush()

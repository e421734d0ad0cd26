"""Find the imported memories that are there already, or that a person took out before."""

from collections import defaultdict
from collections.abc import Sequence

from accounts.base import sql
from ingest.importing.storing.step import THERE_ALREADY, Step
from ingest.interchange.records import MemoryRecord
from ingest.models import ImportRow, Outcome
from memory import access
from memory.access.visibility import MEMORY, Viewer
from memory.changes.history import Change, taken_back
from memory.kinds import Kind
from memory.models import LIVE, Engram, Origin
from memory.writing import repeating
from memory.writing.duplicates import about_the_same, lock_texts

Arrivals = Sequence[tuple[ImportRow, MemoryRecord, Engram]]

# Events recur, so an episode repeats only one of the same time. Nothing of this import counts.
_SAME_TEXT = f"""
    SELECT new.number, e.id
    FROM unnest(%(namespaces)s::bigint[], %(texts)s::bigint[], %(times)s::timestamptz[],
                %(episodes)s::bool[]) WITH ORDINALITY new(namespace, text, at, is_episode, number),
    LATERAL (
        SELECT id FROM memory_engram e
        WHERE team_id = %(team)s AND namespace_id = new.namespace AND fingerprint = new.text
        AND (kind = 'episode') = new.is_episode AND coalesce(occurred_at = new.at, true)
        AND {MEMORY.sql("e")}
        AND NOT EXISTS (
            SELECT FROM ingest_importrow WHERE owner_id = %(import)s AND type = 'memory'
            AND outcome = 'created' AND target_id = e.id OFFSET 0
        )
        ORDER BY id + 0 DESC LIMIT 100
    ) e
"""
_BURIED = """
    SELECT new.number
    FROM unnest(%(namespaces)s::bigint[], %(texts)s::bigint[])
    WITH ORDINALITY new(namespace, text, number)
    WHERE EXISTS (
        SELECT FROM memory_tombstone
        WHERE team_id = %(team)s AND namespace_id = new.namespace AND fingerprint = new.text
        OFFSET 0
    )
"""
_EARLIER_IN_FILE = """
    SELECT wanted.identity, r.line, r.target_id FROM unnest(%s::bigint[]) wanted(identity),
    LATERAL (
        SELECT line, target_id FROM ingest_importrow
        WHERE owner_id = %s AND identity = wanted.identity AND outcome || '' = 'created' LIMIT 1
    ) r
"""


def skip(step: Step, arrivals: Arrivals) -> None:
    """Also makes other writers of these texts wait, so that a race leaves one memory."""
    engrams = [engram for _, _, engram in arrivals]
    if not step.dry_run:
        lock_texts(engrams)
    place = {
        "team": step.team_id,
        "namespaces": sql.array(engram.namespace_id for engram in engrams),
        "texts": sql.array(engram.fingerprint for engram in engrams),
    }
    stored = _stored(step, arrivals, place)
    buried = {number for (number,) in sql.fetch(_BURIED, place)}
    for number, (row, _, engram) in enumerate(arrivals, 1):
        same = [old for old in stored[number] if about_the_same(old, engram)]
        if old := min(same, key=lambda old: old.status not in LIVE, default=None):
            reason = THERE_ALREADY if old.status in LIVE else f"It is there already, {old.status}."
            row.settle(Outcome.SKIPPED, reason, old.id)
            if engram.origin == Origin.IMPORTED and not step.dry_run:
                _repeat(step, old, engram)
        elif number in buried:
            row.settle(Outcome.SKIPPED, "It was corrected or purged here before.")
    _skip_within_file(step, [row for row, _, _ in arrivals if row.outcome == Outcome.WAITING])


def _repeat(step: Step, stored: Engram, new: Engram) -> None:
    """It is confirmed, and lasts as long as the file says."""
    if stored.unconfirmed or stored.expires_at:
        with Change(step.sender, "edited") as change:
            for old in access.locked(Engram.objects.filter(id=stored.id)):
                change.confirm([old])
                if old.status in LIVE and new.status in LIVE:
                    repeating.add_to(change, old, repeating.longer_life(old, new.expires_at))


def _stored(step: Step, arrivals: Arrivals, place: dict[str, object]) -> dict[int, list[Engram]]:
    """For each arrival, counted from 1, the memories with its text."""
    episodes = [record.kind == Kind.EPISODE for _, record, _ in arrivals]
    times = [record.occurred_at or record.recorded_at for _, record, _ in arrivals]
    parameters = place | {
        "episodes": episodes,
        "times": [
            at if is_episode else None for at, is_episode in zip(times, episodes, strict=True)
        ],
        **Viewer.of(step.sender, reviewing=True).parameters,
        "import": step.imported.pk,
    }
    pairs = sql.fetch(_SAME_TEXT, parameters)
    engrams = Engram.objects.defer("text", "metadata").in_bulk({one for _, one in pairs})
    standing = engrams.keys() - taken_back(engrams.values())
    stored = defaultdict(list)
    for number, engram_id in pairs:
        if engram_id in standing:
            stored[number].append(engrams[engram_id])
    return stored


def _skip_within_file(step: Step, rows: list[ImportRow]) -> None:
    identities = sql.array({row.identity for row in rows if row.identity is not None})
    found = sql.fetch(_EARLIER_IN_FILE, [identities, step.imported.pk])
    first = {identity: (line, target_id) for identity, line, target_id in found}
    for row in rows:
        if row.identity in first:
            line, target_id = first[row.identity]
            row.settle(Outcome.SKIPPED, f"It repeats line {line}.", target_id)
        elif row.identity is not None:
            first[row.identity] = row.line, None

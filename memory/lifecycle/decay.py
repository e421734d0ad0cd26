"""Age every memory, and archive those that have faded.

A batch takes in many namespaces, so that the cost follows the memories however they are spread.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import partial

from django.db.models import Exists, OuterRef

from accounts import setbacks
from accounts.base import sql
from accounts.base.batches import ids_of, in_batches
from accounts.principal import Principal
from accounts.tenancy import enter_team
from memory import access, strength
from memory.changes.history import FADED, Change
from memory.lifecycle.runs import Done
from memory.models import LIVE, Engram, Flag, Status
from memory.strength import curve

BATCH = 5000

_NOTE_DAYS_OF_WRITING = """
    INSERT INTO memory_activeday (team_id, namespace_id, day)
    SELECT DISTINCT team_id, namespace_id, unnest(ARRAY[learned_at::date, recorded_at::date])
    FROM memory_engram WHERE team_id = %(team)s AND namespace_id = ANY(%(namespaces)s::bigint[])
    ON CONFLICT DO NOTHING
"""
_WEAK = f"""
    SELECT s.engram_id FROM unnest(%s::bigint[]) wanted(id),
    LATERAL (SELECT engram_id, value FROM memory_strength WHERE engram_id = wanted.id OFFSET 0) s
    WHERE s.value < {curve.FADED}
"""


def run(team_id: int, namespace_ids: Sequence[int]) -> Done:
    place = {"team": team_id, "namespaces": sql.array(namespace_ids)}
    with enter_team(team_id):
        sql.execute(_NOTE_DAYS_OF_WRITING, place)
        live = Engram.objects.filter(
            sql.among("namespace_id", namespace_ids), team_id=team_id, status__in=LIVE
        )
        ids = ids_of(live.order_by("namespace_id", "id"))
    done: Done = defaultdict(Counter)
    rows = setbacks.Rows("decay", team_id)
    for batch in in_batches(ids, BATCH):
        rows.each(batch, partial(_age, team_id, done))
    return done


def _age(team_id: int, done: Done, ids: Sequence[int]) -> None:
    with enter_team(team_id):
        changed = strength.recompute(team_id, ids)
    for namespace_id in changed:
        done[namespace_id]["strengths_changed"] += 1
    with enter_team(team_id):
        archived = _archive_faded(team_id, ids)
    for engram in archived:
        done[engram.namespace_id]["archived"] += 1


def _archive_faded(team_id: int, ids: Sequence[int]) -> list[Engram]:
    """A disputed memory stays in the queue until a person has looked at it."""
    disputed = Flag.objects.filter(
        engram=OuterRef("pk"), reason=Flag.Reason.DISPUTED, settled_at=None
    )
    faded = Engram.objects.filter(
        ~Exists(disputed),
        id__in=[row[0] for row in sql.fetch(_WEAK, [sql.array(ids)])],
        strength__value__lt=curve.FADED,
        status=Status.ACTIVE,
        pinned=False,
    )
    with Change(Principal.operator(team_id), FADED) as change:
        engrams = list(access.locked(faded))
        change.set_state(engrams, status=Status.ARCHIVED)
    return engrams

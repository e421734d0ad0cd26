"""Age every memory, and archive those that have faded."""

from collections import Counter
from collections.abc import Iterator

from django.db.models import Exists, OuterRef

from accounts.base import sql
from accounts.principal import Principal
from accounts.tenancy import enter_team
from memory import access, strength
from memory.changes.history import FADED, Change
from memory.models import Engram, Flag, Namespace, Status
from memory.strength import curve

BATCH = 5000

_NOTE_DAYS_OF_WRITING = """
    INSERT INTO memory_activeday (team_id, namespace_id, day)
    SELECT DISTINCT team_id, namespace_id, learned_at::date FROM memory_engram
    WHERE team_id = %(team)s AND namespace_id = %(namespace)s
    UNION
    SELECT team_id, namespace_id, recorded_at::date FROM memory_engram
    WHERE team_id = %(team)s AND namespace_id = %(namespace)s
    ON CONFLICT DO NOTHING
"""
_LIVE_IDS = """
    SELECT ARRAY(
        SELECT id FROM memory_engram WHERE team_id = %(team)s AND namespace_id = %(namespace)s
        AND status IN ('active', 'pending') ORDER BY id
    )
"""


def run(namespace: Namespace) -> Counter[str]:
    done: Counter[str] = Counter()
    for ids in _batches(namespace):
        with enter_team(namespace.team_id):
            done["strengths_changed"] += strength.recompute(namespace, ids)
        with enter_team(namespace.team_id):
            done["archived"] += _archive_faded(namespace, ids)
    return done


def _batches(namespace: Namespace) -> Iterator[list[int]]:
    place = {"team": namespace.team_id, "namespace": namespace.id}
    with enter_team(namespace.team_id):
        sql.execute(_NOTE_DAYS_OF_WRITING, place)
        [(ids,)] = sql.fetch(_LIVE_IDS, place)
    return (ids[start : start + BATCH] for start in range(0, len(ids), BATCH))


def _archive_faded(namespace: Namespace, ids: list[int]) -> int:
    """A disputed memory stays in the queue until a person has looked at it."""
    disputed = Flag.objects.filter(
        engram=OuterRef("pk"), reason=Flag.Reason.DISPUTED, settled_at=None
    )
    faded = Engram.objects.filter(
        ~Exists(disputed),
        id__range=(ids[0], ids[-1]),
        strength__namespace=namespace,
        strength__value__lt=curve.FADED,
        status=Status.ACTIVE,
        pinned=False,
    )
    with Change(Principal.operator(namespace.team_id), FADED) as change:
        return change.set_state(access.locked(faded), status=Status.ARCHIVED)

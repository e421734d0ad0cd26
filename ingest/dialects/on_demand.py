"""Run now, in the namespaces that a connection covers, what the schedule would run later.

A request does so only while it is little. Otherwise a worker does it, within a minute.
"""

from collections import Counter

from accounts.principal import Principal, Scope
from accounts.tenancy import enter_team
from ingest.workers import consolidation, maintenance
from memory.access import namespaces
from memory.lifecycle import decay
from memory.models import Engram, Use
from memory.strength import uses

MOST_AGED = decay.BATCH
MOST_EXAMINED = 2 * consolidation.BATCH
DEFERRED = "There is too much for one call. A worker starts on the rest within a minute."


def age(principal: Principal) -> Counter[str]:
    """With `deferred` in the result, the worker's counts will be those of `GET /maintenance`."""
    principal.require(Scope.WRITE, "run maintenance")
    team_id = principal.team_id
    with enter_team(team_id):
        covered = namespaces.readable_ids(principal)
        engrams = Engram.objects.filter(team_id=team_id, namespace_id__in=covered)
        served = Use.objects.filter(team_id=team_id, applied=False)
        is_much = engrams[MOST_AGED:].exists() or served[uses.BATCH :].exists()
    if is_much:
        return _defer(team_id)
    uses.apply(team_id)  # Or a memory that was just served could be archived.
    return sum(decay.run(team_id, covered).values(), Counter())


def age_and_consolidate(principal: Principal) -> Counter[str]:
    done, team_id = age(principal), principal.team_id
    if done["deferred"]:
        return done
    with enter_team(team_id):
        covered = namespaces.readable_ids(principal)
        is_much = consolidation.waiting(team_id, covered)[MOST_EXAMINED:].exists()
    if is_much:
        return done + _defer(team_id)
    return sum(consolidation.run(team_id, covered).values(), done)


def _defer(team_id: int) -> Counter[str]:
    maintenance.bring_forward(team_id)
    return Counter(deferred=1)

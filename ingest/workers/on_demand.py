"""Run now, in the namespaces that a connection covers, what the schedule would run later."""

from collections import Counter
from collections.abc import Callable

from accounts.principal import Principal, Scope
from accounts.tenancy import enter_team
from ingest.workers import consolidation
from memory.access import namespaces
from memory.lifecycle import decay
from memory.models import Namespace
from memory.strength import uses


def age(principal: Principal) -> Counter[str]:
    return _run(principal, decay.run)


def age_and_consolidate(principal: Principal) -> Counter[str]:
    return _run(principal, decay.run, consolidation.run)


def _run(principal: Principal, *tasks: Callable[[Namespace], Counter[str]]) -> Counter[str]:
    principal.require(Scope.WRITE, "run maintenance")
    uses.apply(principal.team_id)  # Or a memory that was just served could be archived.
    with enter_team(principal.team_id):
        covered = list(Namespace.objects.filter(id__in=namespaces.readable_ids(principal)))
    return sum((task(namespace) for task in tasks for namespace in covered), Counter())

from collections.abc import Mapping
from typing import Any

from accounts.models import AuditEntry
from accounts.principal import Principal
from accounts.tenancy import enter_team

Changes = dict[str, tuple[Any, Any]]
"""For each thing that changed, what it was and what it became."""


def record(
    principal: Principal,
    action: str,
    target: object = "",
    target_name: str = "",
    **changes: tuple[Any, Any],
) -> None:
    """Call this in the transaction that makes the change. Names are kept as they are now."""
    with enter_team(principal.team_id):
        AuditEntry.objects.create(
            action=action,
            target=str(target),
            target_name=target_name,
            author_name=principal.email,
            changes={name: pair for name, pair in changes.items() if pair[0] != pair[1]},
            **principal.attribution,
        )


def between(before: Mapping[str, Any], after: Mapping[str, Any]) -> Changes:
    return {name: (before.get(name), after.get(name)) for name in {**before, **after}}

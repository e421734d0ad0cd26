from accounts.models import AuditEntry
from accounts.principal import Principal
from accounts.tenancy import enter_team


def record(principal: Principal, action: str, target: object = "") -> None:
    """Call this in the transaction that makes the change."""
    with enter_team(principal.team_id):
        AuditEntry.objects.create(action=action, target=str(target), **principal.attribution)

"""Settings that are held for one client of one caller, since a remote server has no file."""

from collections.abc import Mapping
from typing import Any

from accounts.principal import Principal
from accounts.tenancy import enter_team
from memory.models import ClientSettings


def updated(principal: Principal, changes: Mapping[str, Any]) -> dict[str, Any]:
    """The settings after these changes. They are the caller's own, so a reader may set them."""
    whose: dict[str, Any] = {
        "team_id": principal.team_id,
        "actor": principal.actor,
        "client": principal.client,
    }
    with enter_team(principal.team_id):
        held = ClientSettings.objects.filter(**whose).values_list("values", flat=True).first() or {}
        values = {**held, **changes}
        if values != held:
            ClientSettings.objects.update_or_create(**whose, defaults={"values": values})
    return values

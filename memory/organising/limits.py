"""Keys that are limited to namespaces. A limit holds present names, so an alias is looked up."""

from typing import TypeVar
from uuid import UUID

from accounts import keys
from accounts.namespace_names import EVERY
from accounts.principal import Principal
from accounts.tenancy import enter_team
from memory.access import namespaces

Limited = TypeVar("Limited", keys.NewKey, keys.KeyLimits)


def create_key(principal: Principal, new: keys.NewKey) -> keys.IssuedKey:
    with enter_team(principal.team_id):
        return keys.create_key(principal, _by_present_names(principal, new))


def limit_key(principal: Principal, key_id: UUID, limits: keys.KeyLimits) -> keys.KeyDetails:
    with enter_team(principal.team_id):
        return keys.limit_key(principal, key_id, _by_present_names(principal, limits))


def _by_present_names(principal: Principal, given: Limited) -> Limited:
    if not given.namespaces:
        return given
    namespaces.hold_still(principal.team_id)
    spaces = namespaces.readable(principal, [EVERY])
    present = {name: space.name for space in spaces for name in space.names}
    names = dict.fromkeys(present.get(name, name) for name in given.namespaces)
    return given.model_copy(update={"namespaces": list(names)})

"""Let a door check what it showed and then act, in one transaction."""

from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from accounts.principal import Principal
from accounts.tenancy import enter_team
from memory import access


@contextmanager
def holding(principal: Principal, *memory_ids: UUID) -> Iterator[None]:
    """Nobody else changes these memories meanwhile."""
    with enter_team(principal.team_id):
        if memory_ids:
            access.lock(principal, memory_ids)
        yield

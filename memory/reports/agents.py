"""Who is connected, with which client, and when each last had a briefing and taught something."""

from collections.abc import Iterable, Mapping
from datetime import datetime

from pydantic import BaseModel

from accounts import keys
from accounts.models import User
from accounts.oauth import connections
from accounts.principal import Principal

MOST_LISTED = 30

Latest = Mapping[tuple[int | None, str], datetime]
"""By user id and client."""


class Agent(BaseModel):
    user: str | None
    client: str
    called_at: datetime | None
    briefed_at: datetime | None
    learned_at: datetime | None


def list_agents(principal: Principal, briefed: Latest, learned: Latest) -> list[Agent]:
    """Those of the credentials that the caller may list: for an admin all, else their own."""
    active = [key for key in keys.list_keys(principal).results if key.state == "active"]
    called: dict[tuple[str | None, str], list[datetime | None]] = {}
    for key in active:
        called.setdefault((key.user, key.name), []).append(key.last_used_at)
    for one in connections.list_connections(principal).results:
        called.setdefault((one.user, one.client), []).append(one.last_used_at)
    users = User.objects.filter(email__in={email for email, _ in called})
    ids: dict[str | None, int] = dict(users.values_list("email", "id"))
    agents = [
        Agent(
            user=email,
            client=client,
            called_at=_latest([*calls, briefed.get((ids.get(email), client))]),
            briefed_at=briefed.get((ids.get(email), client)),
            learned_at=learned.get((ids.get(email), client)),
        )
        for (email, client), calls in called.items()
    ]
    agents.sort(key=lambda one: -one.called_at.timestamp() if one.called_at else 0)
    return agents[:MOST_LISTED]


def _latest(moments: Iterable[datetime | None]) -> datetime | None:
    return max(filter(None, moments), default=None)

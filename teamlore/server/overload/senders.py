"""Tell whose request this is before any query is made, from the credential's earlier requests."""

from collections import OrderedDict

from django.conf import settings
from starlette.requests import Request

REMEMBERED = 50_000

_teams: OrderedDict[int, int] = OrderedDict()


def credential_of(request: Request) -> int:
    """A hash that Python salts for each process, so that no key is kept."""
    return hash(
        request.headers.get("authorization") or request.cookies.get(settings.SESSION_COOKIE_NAME)
    )


def team_of(credential: int) -> int | None:
    return _teams.get(credential)


def remember(credential: int, team_id: int) -> None:
    if credential != hash(None):
        _teams[credential] = team_id
        _teams.move_to_end(credential)
        if len(_teams) > REMEMBERED:
            _teams.popitem(last=False)

"""The way in for every request that carries a bearer credential."""

from accounts.authentication import authenticate
from accounts.base import tracing
from accounts.base.errors import Unauthenticated
from accounts.oauth import resources
from accounts.plans import throttling
from accounts.principal import Principal


def admit(authorization: str, path: str) -> Principal:
    """Who is calling, if their credential is good here and their team has requests left."""
    try:
        principal = authenticate(authorization, resources.at_path(path))
    except Unauthenticated as error:
        error.challenge = resources.challenge(path, refused=bool(authorization))
        raise
    tracing.note_team(principal.team_id)
    throttling.count_request(principal)
    return principal

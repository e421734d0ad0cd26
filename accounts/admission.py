"""The way in for every request that carries a bearer credential."""

from accounts.authentication import authenticate
from accounts.principal import Principal


def admit(authorization: str, path: str) -> Principal:
    return authenticate(authorization)

"""The laptop's side of Teamlore: a REST library, the `lore` command and editor hooks."""

from teamlore_client.api import Client
from teamlore_client.errors import (
    Conflict,
    Forbidden,
    Invalid,
    JobFailed,
    LoreError,
    NotFound,
    QuotaFull,
    RateLimited,
    Refused,
    Unauthenticated,
    Unreachable,
)

__version__ = "0.2.0"
__all__ = [
    "Client",
    "Conflict",
    "Forbidden",
    "Invalid",
    "JobFailed",
    "LoreError",
    "NotFound",
    "QuotaFull",
    "RateLimited",
    "Refused",
    "Unauthenticated",
    "Unreachable",
]

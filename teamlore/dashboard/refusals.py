"""A service's refusal in a person's words. Services word theirs for programs and agents."""

import re
from collections.abc import Callable
from typing import NamedTuple

from accounts.base.errors import ServiceError

_ID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_ROLE_OF_SCOPE = {"read": "a viewer", "write": "a member", "admin": "an admin"}
_REWORDINGS: dict[str, str | Callable[[re.Match[str]], str]] = {
    r"^To (.+) you need the (\w+) scope.*": lambda found: (
        f"To {found[1]} you need to be {_ROLE_OF_SCOPE[found[2]]}; ask an admin."
    ),
    rf"^There is no (\w+) (?:{_ID}|with this id)": r"This \1 is no longer there",
    r"^The team has no member with this id": "This person is not in the team",
    rf"^{_ID}": "This memory",
    _ID: "this memory",
    r"; read version \d+ and edit that": " since you opened it; copy your text, and reload",
    r"; read it again": ", so nothing was done; reload the page",
    r"send its name": "type its name",
    r"^String should have at most (\d+) characters?": r"Use at most \1 characters",
    r"^String should have at least 1 character|^Must not be blank": "Fill this in",
    r"^This field is required": "Fill this in",
    r"^List should have at least.*": "Choose at least one.",
    r"^List should have at most (\d+).*": r"Give at most \1.",
    r"^Input should be less than or equal to (\d+)": r"Use \1 or less",
    r"^Input should be greater than or equal to (\d+)": r"Use \1 or more",
    r"^Input should be a valid integer.*": "Use a whole number.",
    r"^Input should be .*": "This is none of the choices; reload the page.",
    r"^Use an ISO 8601 time.*": "Give a date, such as 2026-03-01.",
    r"\bawaiting_approval\b": "waiting for approval",
    r"\bdate_order\b": "the order of day and month",
    r"\bthe (read|write|admin) scope\b": r"\1 access",
}


class Refusal(NamedTuple):
    message: str
    field: str = ""
    """The name of the form's field, beside which the page's script shows the message."""


def for_people(error: ServiceError) -> Refusal:
    """Of several faults only the first, since each is shown beside its own field."""
    if not error.problems:
        return Refusal(reworded(str(error)))
    first = error.problems[0]
    return Refusal(reworded(first.message), re.sub(r"\[\d+\]", "", first.field).split(".")[-1])


def reworded(message: str) -> str:
    for pattern, replacement in _REWORDINGS.items():
        message = re.sub(pattern, replacement, message)
    return message

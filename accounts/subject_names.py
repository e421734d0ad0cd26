"""What an application may call one of its end users. Keys are bound by this name."""

from typing import Annotated

from pydantic import AfterValidator

from accounts.base.inputs import prose

MAX_LENGTH = 200


def _check(subject: str) -> str:
    if not subject.isprintable():
        raise ValueError("Must be one line of printable characters")
    if subject in (".", "..") or subject.endswith("/export"):
        raise ValueError("A subject is part of a URL, so it cannot be . or .. or end in /export")
    return subject


SubjectName = Annotated[str, *prose(MAX_LENGTH), AfterValidator(_check)]
"""It is kept exactly as it was sent: nothing is trimmed or folded."""

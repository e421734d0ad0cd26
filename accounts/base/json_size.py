"""Refuse JSON with too many parts before parsing it, which would stop every thread for seconds."""

import re

from accounts.base.errors import TooLarge

MAX_PARTS = 1_000_000
"""Strings, lists, objects and commas."""

_PART = rb"""[^"\[{,]*+(?:[\[{,]|"[^"]*+")"""
_TOO_MANY = re.compile(rb"(?:%b){%d}+" % (_PART, MAX_PARTS + 1))


def refuse_too_many_parts(json: bytes, field: str) -> None:
    if len(json) <= MAX_PARTS:
        return
    if _TOO_MANY.match(json.replace(rb"\\", b"").replace(rb"\"", b"")):
        message = f"Send JSON with at most {MAX_PARTS:,} strings, lists, objects and commas."
        raise TooLarge(message, field=field)

"""Recognise our own output when an agent hands it back, so that nothing is learned from it."""

import regex

from memory import wording
from memory.briefing.groups import Group

# A quoting client may indent our lines, or put a speaker's name before the first.
_LEAD = r"^[ \t>]*+(?:[\w ]{1,30}: )?"
_GROUP = "|".join(Group)
_ITEM = rf"{wording.BULLET} .*"
_ECHO = regex.compile(
    rf"{_LEAD}(?:(?:\[(?:{_GROUP})\] |## (?:{_GROUP})\r?\n[ \t>]*+)?{_ITEM})", regex.MULTILINE
)


def without_echo(text: str) -> str:
    return _ECHO.sub("", text) if wording.BULLET in text else text

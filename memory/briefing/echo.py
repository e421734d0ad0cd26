"""Recognise our own output when an agent hands it back, so that nothing is learned from it."""

import regex

from memory.briefing.items import Group
from memory.reading import wording

# A quoting client may indent our lines, or put a speaker's name before the first.
_LEAD = r"^[ \t>]*+(?:[\w ]{1,30}: )?"
_GROUP = "|".join(Group)
_ITEM = rf"{wording.BULLET} .*"
_ECHO = regex.compile(
    rf"{_LEAD}(?:(?:\[(?:{_GROUP})\] |## (?:{_GROUP})\r?\n[ \t>]*+)?{_ITEM})", regex.MULTILINE
)
# The dialects' layouts have no room for our bullet: PLUR's injections, and Kappa's context.
_ID = r"[0-9a-f]{8}-[0-9a-f]{4}-[47][0-9a-f]{3}-[0-9a-f]{4}-[0-9a-f]{12}"
_INJECTED = (
    r"## (?:DIRECTIVES|CONSTRAINTS|ALSO CONSIDER)\r?\n"
    rf"(?:[ \t>]*+(?:\[{_ID}\]|Rationale:|Domain:|Commitment:) .*\n?)++"
)
_CONTEXT = rf"Recent concepts \(\d+\): .*|- .{{1,300}} \({_ID}\) \[.*\]\r?$"
_DIALECT_ECHO = regex.compile(rf"{_LEAD}(?:{_INJECTED}|{_CONTEXT})", regex.MULTILINE)


def without_echo(text: str) -> str:
    if "Recent concepts (" in text or "## " in text:
        text = _DIALECT_ECHO.sub("", text)
    return _ECHO.sub("", text) if wording.BULLET in text else text

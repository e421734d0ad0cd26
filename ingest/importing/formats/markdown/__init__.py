"""Read instruction files, decision records and other Markdown or text, as whole rules."""

from typing import IO

import regex

from ingest.importing import limits
from ingest.importing.formats.decoding import lines_of
from ingest.importing.formats.entries import Entries, Entry, Reading
from ingest.importing.formats.markdown import front_matter, scoping
from ingest.importing.formats.markdown.rules import rules_of
from memory.text import headings

MAX_CHARS = 2**25

# Code is passed over, since a comment or an import in it is only an example.
_CODE = r"^[ \t]*+(`{3,}+|~{3,}+)[^`\n]*+$(?s:.*?)(?:^[ \t]*+\1|\Z)|`[^`\n]{1,500}+`"
_UNSEEN = regex.compile(
    rf"(?:{_CODE})(*SKIP)(*FAIL)|(?<=^|\s)<!--(?s:.*?)(?:-->|\Z)"
    r"|^[ \t]*+(?:[-*] )?(?P<included>@[\w/.~-]{1,300}\.md)[ \t]*+$",
    regex.MULTILINE,
)
_COLOUR = regex.compile(r"\x1b\[[\d;]{0,20}m")
_INCLUDES = "Files that it includes with @ were not read; import each of them too."


def read(file: IO[str], reading: Reading) -> Entries:
    settings, text = front_matter.split(_whole(file))
    scope = scoping.scope_of(reading.filename, settings)
    text = _without_unseen(text, reading)
    line, counted = 1, 0
    for rule in rules_of(text, settings):
        reading.found("markdown")
        line, counted = line + text.count("\n", counted, rule.start), rule.start
        fields = {"text": rule.text, "heading": headings.join(rule.path), "metadata": settings}
        yield Entry(line, fields | scope | rule.fields)


def _whole(file: IO[str]) -> str:
    lines, size = [], 0
    for line in lines_of(file):
        lines.append(line)
        size += len(line)
        if size > MAX_CHARS:
            raise limits.too_large(f"{MAX_CHARS:,} characters of Markdown")
    return _COLOUR.sub("", "\n".join(line.rstrip() for line in lines) + "\n")


def _without_unseen(text: str, reading: Reading) -> str:
    """Comments and includes go, and every other line keeps its number."""

    def blank(found: regex.Match[str]) -> str:
        if found["included"] and _INCLUDES not in reading.notes:
            reading.found("markdown")
            reading.notes.append(_INCLUDES)
        return "\n" * found[0].count("\n")

    return _UNSEEN.sub(blank, text) if "<!--" in text or "@" in text else text

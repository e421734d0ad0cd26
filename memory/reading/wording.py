"""How a memory is shown to a model, in briefings and in tool results."""

import re

from memory.models import Flag
from memory.reading.records import UNCONFIRMED, Memory
from memory.text import headings
from memory.text.terms import terms

# People do not type this bullet, so it marks a line as ours when an agent hands it back.
BULLET = "▸"
MAX_PATHS_CHARS = 80
SUBJECT_WITHIN_CHARS = 300

_CONTROL = re.compile(r"[\x00-\x1f\x7f]")
_WARNINGS = {
    UNCONFIRMED: "unconfirmed",
    Flag.Reason.CONFLICT: "conflicts with another memory",
    Flag.Reason.DISPUTED: "disputed",
    Flag.Reason.PROPOSED: "a change awaits review",
    Flag.Reason.STALE: "its file has changed",
}


def one_line(text: str, limit: int) -> str:
    """Stored text cannot start a line or an item of its own, and so cannot pose as ours."""
    line = " ".join(text[: limit * 4].replace(BULLET, "-").split())
    line = _CONTROL.sub("", line)
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"


def statement(memory: Memory, heading: str | None = None) -> str:
    """Without its heading, a rule from under "Don't" would say the opposite.

    `heading` is the part of its own that is enough here.
    """
    titles = headings.split(memory.heading if heading is None else heading)
    if titles and memory.text.startswith(titles[-1]):
        titles.pop()
    subject = [headings.SEPARATOR.join(titles), _unsaid_entity(memory)]
    return "".join(f"{part}: " for part in subject if part) + memory.text


def headed(memory: Memory) -> str:
    """For a dialect, whose records have a place for an entity and none for a heading."""
    return statement(memory.model_copy(update={"entity": ""})) if memory.heading else memory.text


def _unsaid_entity(memory: Memory) -> str:
    if not memory.entity:
        return ""
    said = f"{memory.heading} {memory.text[:SUBJECT_WITHIN_CHARS]}"
    return "" if set(terms(memory.entity.replace("-", " "))) <= set(terms(said)) else memory.entity


def warnings(memory: Memory) -> str:
    reasons = {flag.reason for flag in memory.flags}
    return "".join(f" ({warning})" for reason, warning in _WARNINGS.items() if reason in reasons)


def caveats(memory: Memory) -> str:
    """For a line that has no footnote."""
    until = f" (until {memory.expires_at.date()})" if memory.expires_at else ""
    where = f" (in {one_line(', '.join(memory.paths), MAX_PATHS_CHARS)})" if memory.paths else ""
    return where + until + warnings(memory)


def footnote(memory: Memory, score: float | None = None) -> str:
    parts = [
        f"id {memory.id}",
        *([] if score is None else [f"score {score:.2f}"]),
        f"confidence {memory.confidence:g}",
        memory.occurred_at.date().isoformat(),
        memory.namespace,
    ]
    return f"({', '.join(parts)}){caveats(memory)}"

"""How a memory is shown to a model, in briefings and in tool results."""

from memory.models import Flag
from memory.reading.records import UNCONFIRMED, Memory

# People do not type this bullet, so it marks a line as ours when an agent hands it back.
BULLET = "▸"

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
    line = "".join(character for character in line if character >= " " and character != "\x7f")
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"


def statement(memory: Memory) -> str:
    """Without its heading, a rule from under "Don't" would say the opposite."""
    return f"{memory.heading}: {memory.text}" if memory.heading else memory.text


def warnings(memory: Memory) -> str:
    reasons = {flag.reason for flag in memory.flags}
    return "".join(f" ({warning})" for reason, warning in _WARNINGS.items() if reason in reasons)


def caveats(memory: Memory) -> str:
    """For a line that has no footnote."""
    until = f" (until {memory.expires_at.date()})" if memory.expires_at else ""
    return until + warnings(memory)


def footnote(memory: Memory, score: float | None = None) -> str:
    parts = [
        f"id {memory.id}",
        *([] if score is None else [f"score {score:.2f}"]),
        f"confidence {memory.confidence:g}",
        memory.occurred_at.date().isoformat(),
        memory.namespace,
    ]
    return f"({', '.join(parts)}){caveats(memory)}"

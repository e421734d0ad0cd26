"""A memory on one line, and text without its private passages."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from teamlore_client import records

# The service learns nothing from a line with this bullet, should an agent hand it back.
BULLET = "▸"

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_PRIVATE_TAG = re.compile(r"<(/?)private(?:\s[^<>]*)?>", re.IGNORECASE)
_WARNINGS = {
    "unconfirmed": "unconfirmed",
    "conflict": "conflicts with another memory",
    "disputed": "disputed",
    "stale": "its file has changed",
}


def printable(text: str) -> str:
    """Stored text must not steer a terminal, and the service refuses half a surrogate pair."""
    return _CONTROL.sub("", text)


def one_line(text: str, limit: int) -> str:
    line = " ".join(printable(text).replace(BULLET, "-").split())
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"


def item(memory: records.Recalled, limit: int) -> str:
    text = memory["text"]
    if len(text) > limit and memory["excerpt"]:
        text = f"… {memory['excerpt']} …"
    entity = "" if memory["entity"].lower() in text.lower() else memory["entity"]
    said = ": ".join(filter(None, [memory["heading"], entity, text]))
    warnings = [
        _WARNINGS[flag["reason"]] for flag in memory["flags"] if flag["reason"] in _WARNINGS
    ]
    facts = [f"id {memory['id']}", memory["occurred_at"][:10], *dict.fromkeys(warnings)]
    return f"{BULLET} {one_line(said, limit)} ({', '.join(facts)})"


def without_private(text: str) -> str:
    """A passage that is never closed runs to the end."""
    kept, position, depth = [], 0, 0
    for tag in _PRIVATE_TAG.finditer(text):
        if depth == 0:
            kept.append(text[position : tag.start()])
        depth, position = max(depth + (-1 if tag[1] else 1), 0), tag.end()
    return printable("".join(kept) + ("" if depth else text[position:]))

"""Keeping a result within what a model should be asked to read."""

import json
from collections.abc import Iterator
from typing import Any

LISTED_TEXT = 14_000
"""The characters that the long texts of a result's lists share."""
SHORTEST = 300
MAX_CHARS = 60_000
"""A result's ceiling. One memory fits whole, and so do a hundred short ones."""

_ADVICE = "to keep this short. Ask for fewer, or narrow the search."


def lines_within(text: str) -> str:
    if len(text) <= MAX_CHARS:
        return text
    room = text[: MAX_CHARS - 200]
    kept = room.rpartition("\n")[0] or room
    return f"{kept}\n{len(text) - len(kept):,} more characters were left out, {_ADVICE}"


def json_within(value: Any, indent: int | None) -> tuple[Any, str]:
    """Long texts are shortened first, and only then are items dropped. Also gives a notice."""
    value = _shortened(value, _fair_share(sorted(_listed_lengths(value))), listed=False)
    dropped = 0
    while (excess := _size(value, indent) - MAX_CHARS + 200) > 0:
        longest = max(_lists(value), key=_size, default=[])
        if len(longest) < 2:
            value = _shortened(value, SHORTEST * 10, listed=True)
            break
        count = min(max(1, excess * len(longest) // _size(value, indent)), len(longest) - 1)
        del longest[-count:]
        dropped += count
    return value, f"The last {dropped} items were left out, {_ADVICE}" if dropped else ""


def _fair_share(lengths: list[int]) -> int:
    """What the shorter texts leave unused goes to the longer."""
    room = LISTED_TEXT
    for place, length in enumerate(lengths):
        if length > (share := room // (len(lengths) - place)):
            return max(share, SHORTEST)
        room -= length
    return LISTED_TEXT


def _listed_lengths(value: Any, listed: bool = False) -> Iterator[int]:
    if isinstance(value, dict | list):
        for one in value.values() if isinstance(value, dict) else value:
            yield from _listed_lengths(one, listed or isinstance(value, list))
    elif listed and isinstance(value, str) and len(value) > SHORTEST:
        yield len(value)


def _shortened(value: Any, limit: int, listed: bool) -> Any:
    if isinstance(value, dict):
        return {name: _shortened(one, limit, listed) for name, one in value.items()}
    if isinstance(value, list):
        return [_shortened(one, limit, listed=True) for one in value]
    if listed and isinstance(value, str) and len(value) > limit + 30:
        return f"{value[:limit]}… [{len(value) - limit:,} more characters]"
    return value


def _lists(value: Any) -> Iterator[list[Any]]:
    if isinstance(value, list) and len(value) > 1:
        yield value
    elif isinstance(value, dict | list):
        for one in value.values() if isinstance(value, dict) else value:
            yield from _lists(one)


def _size(value: Any, indent: int | None = None) -> int:
    separators = (",", ": " if indent else ":")
    return len(json.dumps(value, ensure_ascii=False, indent=indent, separators=separators))

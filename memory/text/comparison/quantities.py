"""Compare the numbers of two claims, knowing that two weeks are 14 days."""

import math
import re
from typing import NamedTuple

from memory.text.comparison import lexicon
from memory.text.comparison.claim import Claim, Role

_AMOUNT = re.compile(r"\d+(?:\.\d+)?")
# Months differ in length and a kilobyte may have 1,024 bytes.
_CONVERSION_TOLERANCE = 0.03


class Quantity(NamedTuple):
    dimension: str
    value: float | str
    unit: str = ""


def changes_quantity(old: Claim, new: Claim) -> bool:
    """Whether one quantity gave way to another that measures the same thing."""
    before, after = _quantities(old), _quantities(new)
    dropped, added = _dimensions_missing(before, after), _dimensions_missing(after, before)
    return bool(dropped & added or (dropped and added and "unlimited" in dropped | added))


def _dimensions_missing(quantities: list[Quantity], others: list[Quantity]) -> set[str]:
    return {q.dimension for q in quantities if not any(_are_equal(q, other) for other in others)}


def _are_equal(first: Quantity, second: Quantity) -> bool:
    if first.dimension != second.dimension:
        return False
    if isinstance(first.value, str) or isinstance(second.value, str) or first.unit == second.unit:
        return first.value == second.value
    return math.isclose(first.value, second.value, rel_tol=_CONVERSION_TOLERANCE)


def _quantities(claim: Claim) -> list[Quantity]:
    found: list[Quantity] = []
    previous = ""
    for word in claim.upheld:
        if word.role is Role.VALUE and word.key in lexicon.UNITS:
            dimension, size = lexicon.UNITS[word.key]
            amount = float(found.pop().value) if _AMOUNT.fullmatch(previous) else 1
            found.append(Quantity(dimension, amount * size, word.key))
        elif word.role is Role.VALUE:
            found.append(Quantity(_dimension(word.key), word.key))
        previous = word.key if word.role is Role.VALUE else ""
    return found


def _dimension(value: str) -> str:
    if value == "unlimited":
        return value
    if value.endswith("day"):
        return "duration"  # "Every Sunday" answers the same question as "every hour".
    return "clock" if ":" in value else "number"

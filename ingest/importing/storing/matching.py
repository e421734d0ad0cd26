"""Tell which of a file's rules are the ones that it had before, perhaps moved or reworded."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence

import regex

from memory.models import Engram

ALIKE_IN_SECTION = 0.5
ALIKE_ELSEWHERE = 0.7
"""The share of their words that two wordings of one rule have in common."""

_WORD = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]|\w++")

Matches = dict[int, Engram]
"""For a rule's place in the file, the memory that it was."""


def match_equal(
    matches: Matches,
    rules: Sequence[Engram],
    stored: Sequence[Engram],
    key: Callable[[Engram], Hashable],
) -> None:
    """Of several that are equal, the first is taken."""
    waiting: dict[Hashable, deque[Engram]] = defaultdict(deque)
    for old in _unmatched(matches, stored):
        waiting[key(old)].append(old)
    for place, rule in enumerate(rules):
        if place not in matches and (equal := waiting.get(key(rule))):
            matches[place] = equal.popleft()


def match_reworded(matches: Matches, rules: Sequence[Engram], stored: Sequence[Engram]) -> None:
    left = [(old, _words(old)) for old in _unmatched(matches, stored)]
    new = [(place, rule, _words(rule)) for place, rule in enumerate(rules) if place not in matches]
    pairs = []
    for place, rule, words in new:
        for number, (old, earlier) in enumerate(left):
            likeness = 2 * len(words & earlier) / (len(words) + len(earlier) or 1)
            margin = likeness - (
                ALIKE_IN_SECTION if old.heading == rule.heading else ALIKE_ELSEWHERE
            )
            if margin >= 0:
                pairs.append((-margin, place, number))
    taken = set()
    for _, place, number in sorted(pairs):
        if place not in matches and number not in taken:
            matches[place] = left[number][0]
            taken.add(number)


def _unmatched(matches: Matches, stored: Sequence[Engram]) -> list[Engram]:
    taken = {old.id for old in matches.values()}
    return [old for old in stored if old.id not in taken]


def _words(engram: Engram) -> frozenset[str]:
    return frozenset(_WORD.findall(engram.text.casefold()))

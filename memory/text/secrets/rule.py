"""What every way of finding a secret has in common."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from memory.text.secrets.values import is_filled_in


@dataclass(frozen=True)
class Rule:
    """A pattern must take linear time: where it can fail late, its repeats are bounded."""

    kind: str
    pattern: re.Pattern[str]
    """The secret is the group named `secret`, or else the whole match."""
    hints: tuple[str, ...] = ("",)
    """Every match holds one of these, in lower case, so most texts never meet the pattern."""
    accepts: Callable[[str], bool] = is_filled_in

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        for match in self.pattern.finditer(text):
            group = "secret" if "secret" in self.pattern.groupindex else 0
            if self.accepts(match[group]):
                yield match.span(group)

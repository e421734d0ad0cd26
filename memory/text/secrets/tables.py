"""Secrets in a Markdown table, named by the cell before them or by their column's title."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from memory.text.secrets.contexts import KEY_NAME, PASSWORD_NAME
from memory.text.secrets.rule import Rule
from memory.text.secrets.translations import KEY_WORDS, PASSWORD_WORDS
from memory.text.secrets.values import looks_generated, looks_like_password

MAX_NAME_CHARS = 60

_ROW = re.compile(r"^[^\n|]*+\|.*", re.MULTILINE)
_CELL = re.compile(r"[^|]+")
_RULER = re.compile(r"[\s|:-]+")
_DECORATION = " \t\r`*\"'"


@dataclass(frozen=True)
class TableRule(Rule):
    """Its pattern is the end of a cell that names the secret."""

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        above: set[int] = set()
        titles: set[int] = set()
        end = 0
        for row in _ROW.finditer(text):
            if row.start() > end + 1:
                above, titles = set(), set()
            end = row.end()
            if _RULER.fullmatch(row[0]):
                titles = above
                continue
            above = set()
            for column, cell in enumerate(_CELL.finditer(text, *row.span())):
                value = cell[0].strip(_DECORATION)
                is_named = column in titles or column - 1 in above
                if is_named and " " not in value and self.accepts(value):
                    start = cell.start() + cell[0].index(value)
                    yield start, start + len(value)
                elif not is_named and self._is_name(value):
                    above.add(column)

    def _is_name(self, value: str) -> bool:
        return len(value) <= MAX_NAME_CHARS and bool(self.pattern.search(value.rstrip(":")))


def _rule(kind: str, names: list[str], accepts: Callable[[str], bool]) -> Rule:
    return TableRule(kind, re.compile(rf"(?:{'|'.join(names)})$", re.I), ("|",), accepts)


TABLE_RULES = [
    _rule("password", [PASSWORD_NAME, *PASSWORD_WORDS], looks_like_password),
    _rule(
        "secret",
        [KEY_NAME, *(word for word in KEY_WORDS if word != "key")],
        lambda value: len(value) >= 16 and looks_generated(value),
    ),
]

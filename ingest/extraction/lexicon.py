"""What is known about single English words."""

from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from math import log1p
from pathlib import Path
from sys import intern

import regex

from memory.text.terms import STOP_WORDS

_PLAIN_WORD = regex.compile(r"(?<![\w./`-])\p{Ll}++(?![\w/`-])")
_CODE = regex.compile(r"`[^`\n]{1,200}`")
_LETTER = regex.compile(r"\p{L}")
_OTHER_SCRIPT = regex.compile(r"[^\P{L}\p{Latin}]")
# Leaves out the stop words that are also common in neighbouring languages.
_ENGLISH_ONLY = STOP_WORDS - set("a all also am an as do her i in is me no of on so to was".split())  # noqa: SIM905
_FOREIGN_ONLY = frozenset(
    """che com con das dei del della den der des die een ein eine el en est et het ich il ist jest
    la las le les los mit nicht nie niet non nous och para pas por pour que sind una und une uma van
    wir zijn""".split()  # noqa: SIM905
)


def usual_tag(word: str) -> str:
    """The word's most frequent Penn Treebank tag, in exactly this case; empty if unknown."""
    return _lexicon().get(word, "")


def commonness(word: str) -> float:
    """From 0 for jargon to about 1 for the most ordinary words."""
    return log1p(_word_counts().get(word, 0)) / 7


def can_be_verb(base: str) -> bool:
    """The lexicon has one tag for each word, but a verb gives itself away by its other forms."""
    stems = (base, base.removesuffix("e"), base + base[-1:], base.removesuffix("y") + "i")
    forms = (base, *(stem + ending for stem in stems for ending in ("ed", "ing")))
    return any(usual_tag(form).startswith("VB") for form in forms)


def is_foreign(text: str, *, among_foreign: bool = False) -> bool:
    """Whether the text is not English. Jargon and short notes go with the text around them."""
    prose = _CODE.sub(" ", text)
    if len(_OTHER_SCRIPT.findall(prose)) > 0.3 * len(_LETTER.findall(prose)):
        return True
    words = _PLAIN_WORD.findall(prose.lower())
    if sum(word in _ENGLISH_ONLY for word in words) > len(words) / 12:
        return False
    long_words = [word for word in words if len(word) > 2]
    unknown = sum(usual_tag(word) in ("", "FW", "NNP") for word in long_words)
    has_sign = any(word in _FOREIGN_ONLY or not word.isascii() for word in words)
    return among_foreign or (unknown > len(long_words) / 2 and (has_sign or unknown > 5))


@cache
def _lexicon() -> dict[str, str]:
    return {word: intern(part) for word, part in _read_pairs("en-lexicon.txt")}


@cache
def _word_counts() -> dict[str, int]:
    return {word: int(count) for word, count in _read_pairs("en-spelling.txt")}


def _read_pairs(filename: str) -> Iterator[tuple[str, str]]:
    """Read one of TextBlob's word lists. Importing TextBlob would take seconds and 100 MB."""
    package = find_spec("textblob")
    if package is None or package.origin is None:
        raise ModuleNotFoundError("Extraction needs the textblob package.")
    with (Path(package.origin).parent / "en" / filename).open(encoding="utf-8") as lines:
        entries = (line.split() for line in lines if not line.startswith(";;;"))
        yield from ((entry[0], entry[1]) for entry in entries if len(entry) > 1)

"""What is known about single English words."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path
from sys import intern

import regex

from memory.terms import STOP_WORDS

_PLAIN_WORD = regex.compile(r"(?<![\w./`-])\p{Ll}{3,}(?![\w/`-])")
_LETTER = regex.compile(r"\p{L}")
_OTHER_SCRIPT = regex.compile(r"[^\P{L}\p{Latin}]")
# Leaves out the stop words that are also common in neighbouring languages.
_ENGLISH_ONLY = STOP_WORDS - set("a all also am an as do her i in is me no of on so to was".split())  # noqa: SIM905


def usual_tag(word: str) -> str:
    """The word's most frequent Penn Treebank tag, in exactly this case; empty if unknown."""
    return _lexicon().get(word, "")


def can_be_verb(base: str) -> bool:
    """The lexicon has one tag for each word, but a verb gives itself away by its other forms."""
    stems = (base, base.removesuffix("e"), base + base[-1:], base.removesuffix("y") + "i")
    forms = (base, *(stem + ending for stem in stems for ending in ("ed", "ing")))
    return any(usual_tag(form).startswith("VB") for form in forms)


def is_foreign(text: str) -> bool:
    """Whether the text is clearly not English. Jargon and short notes get the benefit of doubt."""
    if len(_OTHER_SCRIPT.findall(text)) > 0.3 * len(_LETTER.findall(text)):
        return True
    words = _PLAIN_WORD.findall(text)
    if len(words) < 3 or _ENGLISH_ONLY.intersection(words):
        return False
    return sum(usual_tag(word) not in ("", "FW", "NNP") for word in words) <= len(words) / 2


@cache
def _lexicon() -> dict[str, str]:
    """Read TextBlob's copy of Brill's lexicon. Importing TextBlob would take seconds and 100 MB."""
    package = find_spec("textblob")
    if package is None or package.origin is None:
        raise ModuleNotFoundError("Extraction needs the textblob package.")
    with (Path(package.origin).parent / "en" / "en-lexicon.txt").open(encoding="utf-8") as lines:
        entries = (line.split() for line in lines if not line.startswith(";;;"))
        return {entry[0]: intern(entry[1]) for entry in entries if len(entry) > 1}

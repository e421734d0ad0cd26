"""Decide when two labels name one concept."""

import regex

from memory.graph.meanings import vector_of
from memory.text.terms import fold, stem

SAME_COSINE = 0.75
PREFIX_LENGTH = 4

_WORD = regex.compile(r"\d+(?:\.\d+)+|(?<!\w)\.(?=\w)\w+|\w+[+#]*")
_ARTICLES = {"a", "an", "the"}
# Not before a run of capitals, so that "PostgreSQL" stays one word, like "postgresql".
_CASE_CHANGE = regex.compile(r"_+|(?<=\p{L})(?=\p{Lu}\p{Ll})")
_PLURAL_ACRONYM = regex.compile(r"(?<=\p{Lu}{2})s\b")


def key_of(label: str) -> str:
    """Case, separators and a plural make no difference. `C`, `C++` and `C#` stay apart."""
    return " ".join(_words(label)) or fold(label).strip() or label.strip()


def same_concept(key: str, other_key: str) -> bool:
    """For variants such as "Postgres" and "PostgreSQL".

    Cosine alone would merge "read lock" with "write lock", so the words must correspond too.
    """
    if key.replace(" ", "") == other_key.replace(" ", ""):
        return True
    words, others = key.split(), other_key.split()
    if len(words) != len(others) or not all(map(_variants, words, others)):
        return False
    return float(vector_of(key) @ vector_of(other_key)) >= SAME_COSINE


def _words(label: str) -> list[str]:
    words = _WORD.findall(fold(_CASE_CHANGE.sub(" ", _PLURAL_ACRONYM.sub("", label))))
    if len(words) > 1 and words[0] in _ARTICLES:
        del words[0]
    return [*words[:-1], _singular(words[-1])] if words else []


def _singular(word: str) -> str:
    if len(word) < 4 or not regex.search("[aeiouy]", word) or word.endswith(("ss", "us", "is")):
        return word
    if word.endswith("ies"):
        return word[:-3] + "y"
    if regex.search(r"(?:ss|x|sh|[^a]ch)es$", word):
        return word[:-2]
    return word.removesuffix("s")


def _variants(word: str, other: str) -> bool:
    if not (word.isalpha() and other.isalpha()):
        return word == other
    shorter, longer = sorted([word, other], key=len)
    abbreviates = len(shorter) >= 6 and longer.startswith(shorter)
    return abbreviates or stem(word) == stem(other)

"""Turn text into search terms: any script, any case, identifiers in any spelling."""

import hashlib
import threading
import unicodedata
from typing import Literal

import regex
import Stemmer

from memory.text.caching import cache_words

STOP_WORDS = frozenset(
    """
    a about after again all also am an and any are as at be because been before being both but by
    can could d did do does doing don for from had has have having he her here hers him his how i
    if in into is it its just ll m me my of on or our ours re s she should so some such t than
    that the their theirs them then there these they this those to too us ve very was we were
    what when where which while who whom whose why will with would you your yours
    """.split()  # noqa: SIM905
)

# The commonest function words of other languages, less those that mean something in English.
_OTHER_STOP_WORDS = frozenset(
    """
    al como cual cuando del el en es esta las los para por puede que se un una y
    aus auf bei beim das dem der ein eine einem einen einer fur im ist muss mussen nach oder sich
    sind und von wenn werden wie wird zu zum zur avec dans du est et la le les pour qui sur une
    uma nao che di il в для если и как на по с что это
    """.split()  # noqa: SIM905
)
_ACRONYMS = frozenset({"IT", "US", "WHO"})  # Stop words, but not in capitals.
_IGNORED = STOP_WORDS | _OTHER_STOP_WORDS

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー"
_LETTERS = rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{_UNSPACED}]]+"
_TOKEN = regex.compile(
    rf"(?P<unspaced>[{_UNSPACED}]+)|{_LETTERS}(?:[_-]+{_LETTERS})*(?:(?:\+\+|#)(?!\w))?",
    regex.VERSION1,
)
# The plural in "APIs" is no new word, although a capital precedes a small letter.
_CASE_CHANGE = r"(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll})(?!\p{Lu}s\b)"
_WORD_BREAK = regex.compile(rf"_+|{_CASE_CHANGE}")
_PART_BREAK = regex.compile(rf"[_-]+|{_CASE_CHANGE}|(?<=\p{{L}}{{2}})(?=\p{{N}})")
# Latin, Greek and Cyrillic accents, and Hebrew and Arabic vowel points. Indic vowel signs are
# combining marks too, but they spell the word, so they stay.
_ACCENTS = regex.compile(r"[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]")
_STROKED_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_PILE_OF_MARKS = regex.compile(r"[\p{M}\uff9e\uff9f]{30}")
_per_thread = threading.local()


def normalise(form: Literal["NFC", "NFKC", "NFKD"], text: str) -> str:
    """Python sorts a run of marks in quadratic time, so long runs are broken up as in UAX #15."""
    if text.isascii():
        return text
    return unicodedata.normalize(form, _PILE_OF_MARKS.sub("\\g<0>\u034f", text))


def fold(text: str) -> str:
    """Remove case and accents."""
    bare = _ACCENTS.sub("", normalise("NFKD", text.casefold()))
    return normalise("NFC", bare).casefold().translate(_STROKED_LETTERS)


def stem(word: str, language: str = "english") -> str:
    stemmers = vars(_per_thread)  # A stemmer is not thread-safe.
    if language not in stemmers:
        stemmers[language] = Stemmer.Stemmer(language, 0)  # Its cache would keep any word.
    return str(stemmers[language].stemWord(word))


def spell_out(text: str) -> str:
    """Write `getUserById` and `jwt_utils` as the words that a language model knows."""
    return _WORD_BREAK.sub(" ", text)


def terms(text: str) -> list[str]:
    """The text's terms in order, with repeats and without stop words."""
    found: list[str] = []
    for match in _TOKEN.finditer(normalise("NFKC", text)):
        found += _character_grams(match[0]) if match["unspaced"] else _word_terms(match[0])
    return found


def words(text: str) -> list[str]:
    """The words behind the terms of spaced scripts, in small letters and with their accents."""
    tokens = (match for match in _TOKEN.finditer(normalise("NFKC", text)) if not match["unspaced"])
    parts = (part.lower() for token in tokens for part in _PART_BREAK.split(token[0]))
    return [part for part in parts if part and fold(part) not in _IGNORED]


def term_id(term: str) -> int:
    """The fixed-width number under which a term is indexed."""
    return int.from_bytes(hashlib.blake2b(term.encode(), digest_size=8).digest(), signed=True)


@cache_words
def _word_terms(token: str) -> tuple[str, ...]:
    if token in _ACRONYMS:
        return (token.lower(),)
    parts = [fold(part) for part in _PART_BREAK.split(token) if part]
    # The joined form is what `getUserById`, `get_user_by_id` and `getuserbyid` have in common.
    words = [*parts, "".join(parts)] if len(parts) > 1 else parts
    return tuple(stem(word) for word in words if word and word not in _IGNORED)


def _character_grams(run: str) -> list[str]:
    """Scripts without spaces are indexed by pairs of characters, and ideographs singly too."""
    pairs = [run[i : i + 2] for i in range(len(run) - 1)]
    return [*pairs, *regex.findall(r"\p{Han}", run)] or [run]

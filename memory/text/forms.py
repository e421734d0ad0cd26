"""The forms under which a text is indexed, and those under which a query looks for its words.

They add to `terms`, so an index that lacks them still answers. A memory is long enough to show
its language, and a query often is not: so a word is indexed by its stem in the memory's language,
and sought by its stem in any that the query may be in.
"""

from collections.abc import Iterator, Sequence
from functools import cache

import regex

from memory.text import languages
from memory.text.exact import exact_things, with_parts
from memory.text.languages import ENGLISH, GERMAN, LATIN_LANGUAGES
from memory.text.terms import fold, stem, terms, words

Forms = dict[str, float]
"""Each with the share of a match that it earns."""

EXACT = "="
IN_LANGUAGE = "@"
PART_OF_A_COMPOUND = 0.5
_FEW_WORDS = 3
_SHORTEST_PART = 4
_LONGEST_WORD = 40

# A compound is cut wherever a German word could end and another begin. That takes no dictionary,
# and the many cuts that are wrong leave pieces that nobody asks for.
_GERMAN_BEGINNING = regex.compile(
    r"(?:sch[lmnrw]?|s[ptk]r?|pf[lr]?|[bfgkpc][lr]?|[dt]r?|ch|kn|qu|zw|[tps]h|[hjlmnrsvwz])?"
    r"[aeiouäöüy]"
)
_VOWEL = regex.compile(r"[aeiouäöüy]")
_HIRAGANA = regex.compile(r"\p{Hiragana}")
_LATIN = regex.compile(r"\p{Latin}")


def indexed(text: str) -> list[str]:
    """The text's terms, and the other forms of its words and exact things."""
    spoken = [name for name in languages.languages_of(text) if name != ENGLISH]
    found = terms(text) + [IN_LANGUAGE + name for name in spoken[:1]]
    if spoken or not text.isascii():
        for word in words(text):
            found += _stems(word, spoken)
            if GERMAN in spoken:
                found += (f"+{part}" for part in _compound_parts(word))
    return found + [EXACT + part for thing in exact_things(text) for part in with_parts(thing)]


def sought(text: str) -> dict[str, Forms]:
    """The query's terms in order, each with the forms that stand for it."""
    evident = languages.languages_of(text)
    is_unclear = not evident or (ENGLISH not in evident and len(text.split()) <= _FEW_WORDS)
    spoken = [name for name in (LATIN_LANGUAGES if is_unclear else evident) if name != ENGLISH]
    found = {term: {term: 1.0} for term in _telling(terms(text), evident)}
    if spoken or not text.isascii():
        for word in dict.fromkeys(words(text)):
            if (term := stem(fold(word))) in found:
                found[term] = _other_forms(word, spoken) | found[term]  # The best last.
    return found | {EXACT + thing: {EXACT + thing: 1.0} for thing in exact_things(text)}


def _telling(found: list[str], evident: Sequence[str]) -> list[str]:
    """Without the function words of the query's language, and without Japanese inflections."""
    idle = _function_terms("russian").union(*map(_function_terms, evident[:1]))
    kept = [term for term in found if term not in idle and not _HIRAGANA.search(term)]
    return kept or found


@cache
def _function_terms(language: str) -> frozenset[str]:
    idle = [] if language == ENGLISH else languages.function_words(language)
    return frozenset(terms(" ".join(idle)))


def _other_forms(word: str, spoken: Sequence[str]) -> Forms:
    forms = dict.fromkeys(_stems(word, spoken), 1.0)
    if "turkish" in spoken:  # Its stemmer takes the last vowel of a bare noun for an ending.
        forms[f"turkish:{fold(word)}"] = 1.0
    if GERMAN in spoken and _is_stemmed(word) and _LATIN.match(word):
        forms = dict.fromkeys(_compound_parts(word), PART_OF_A_COMPOUND) | forms
        forms[f"+{_stem(word, GERMAN)}"] = 1.0
    return forms


def _stems(word: str, spoken: Sequence[str]) -> list[str]:
    if not _is_stemmed(word):
        return []
    if own := languages.language_by_script(word):
        return [_stem(word, own)]
    return [_stem(word, language) for language in spoken] if _LATIN.match(word) else []


def _is_stemmed(word: str) -> bool:
    return 2 < len(word) <= _LONGEST_WORD and not any(map(str.isdigit, word))


def _stem(word: str, language: str) -> str:
    """Named for its language, since one's stem may be another's word."""
    return f"{language}:{fold(stem(word, language))}"


def _compound_parts(word: str) -> Iterator[str]:
    if not (_is_stemmed(word) and _LATIN.match(word)):
        return
    for cut in range(_SHORTEST_PART, len(word) - _SHORTEST_PART + 1):
        if _GERMAN_BEGINNING.match(word, cut) and _VOWEL.search(word, 0, cut):
            yield _stem(word[:cut], GERMAN)
            yield _stem(word[cut:], GERMAN)

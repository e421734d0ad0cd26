"""Read a statement into the parts that a change of mind would touch."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from memory.text.caching import cache_words
from memory.text.comparison import lexicon, translations
from memory.text.comparison.equivalence import plain_typography
from memory.text.languages import language_by_script
from memory.text.terms import fold, stem

_MAX_WORDS = 120
_OPENING_CHARS = 600
_IDEOGRAPHS = r"\u3040-\u30ff\u3400-\u9fff"
_TOKEN = re.compile(
    rf"""
    (?P<number>(?:(?<![\w.])-)?v?\d+(?:[.:,]\d+)*)(?:st|nd|rd|th)?
    | (?P<code>(?<![\w-])--?[A-Za-z][\w-]* | [A-Za-z]+(?:\+\+|\#) | [<>]=? | [!=]=
        | [A-Za-z_]+(?:[./_\d][A-Za-z\d_]+|\d)+)
    | 禁止 | [{_IDEOGRAPHS}] | [^\W\d{_IDEOGRAPHS}]+ | [,;:.](?=\s)
    """,
    re.VERBOSE,
)
_REWRITES = [
    (re.compile(pattern, re.IGNORECASE), replacement)
    for pattern, replacement in (
        (r"(?<![=>-])(?:>=?|≥) ?(?=v?\d)", " above "),
        (r"(?<!<)(?:<=?|≤) ?(?=v?\d)", " below "),
        (r"\bcan't", "can not"),
        (r"\bwon't|n't\b", " not"),
        (r"'(?:s|re|ve|ll|d)\b", ""),
        (r"\bnot? (?:be )?(?:more|less|\w+er) than\b|\bnot exceed\b", "at most"),
        (r"\bno longer\b", "now not"),
        (r"\b(?:rather than|instead of|in place of|in favou?r of)\b", "versus"),
        (r"(?:,|\band|\bbut) (?:not|never)\b(?=(?: \S+){1,4}$)", " versus"),
        (r"\b((?:prefer|favou?r|choo?se|pick)\w* (?:\S+ ){1,4})(?:over|to)\b", r"\1versus"),
        (r"\bon(?=\W*$| (?:by|in|for)\b)", "enabled"),
        (r"(?<!turn )(?<!turned )\boff(?= (?!by\b|in\b|for\b|now\b|limits\b)\w)", "from"),
        (r"\b(kick|sign|hand|cut|back|one)(?:s|ed)?[ -]off\b", r"\1"),
        (r"\b(?:these days|nowadays|from now on|going forward|any longer)\b", "now"),
        (r"\b(?:taken|took|takes|handed|went|gone|pushed) (?:over|back)\b", "moved"),
        (r"(?<![\w:])(\d\d?) ?am\b", r"\1:00"),
        (r"\bread-only\b", "not write"),
        (r"\bhalf an?\b", "0.5"),
        (r"\b(?:nobody|no one|nothing|none) (?:but|except)\b", "only"),
        (r"^without\b", "with"),  # What follows says that it fails.
    )
]
_REASON = re.compile(
    r"(?<=\w),? (?:because|thanks to|due to|so that)\b[^.;]*|, (?:since|as)\b[^.;]*"
)
# The first cell of a table's row, or code before its description.
_LABEL = re.compile(r"\|[^|]{1,100}(?=\|)|\**`[^`]{1,100}`\**(?=:| [-–—|] )")
_HIRAGANA = re.compile(r"[\u3040-\u309f]")
_CLAUSE_BREAKS = lexicon.words("when if that which who because so before after ; .")


class Role(Enum):
    TERM = auto()
    VALUE = auto()
    QUALITY = auto()
    NEGATION = auto()
    CHANGE = auto()
    FILLER = auto()


class Word(NamedTuple):
    key: str
    role: Role
    is_name: bool
    """It is code or a proper noun, for which no rewording has a synonym."""
    link: str
    """The preposition that leads its phrase, if any."""
    in_subject: bool


@dataclass(frozen=True)
class Claim:
    words: tuple[Word, ...]

    def of(self, *roles: Role) -> list[Word]:
        return [word for word in self.words if word.role in roles]

    def mentions(self, keys: frozenset[str]) -> bool:
        return any(word.key in keys for word in self.words)

    @property
    def content(self) -> list[Word]:
        return self.of(Role.TERM, Role.VALUE, Role.QUALITY)

    @property
    def upheld(self) -> list[Word]:
        """The words without the 5 of "10, not 5" or of "raised from 5 to 10"."""
        given_up = ("versus", "from") if self.of(Role.CHANGE) else ("versus",)
        return [word for word in self.words if word.link not in given_up]


@lru_cache(maxsize=16)  # One new text meets several stored ones in a row.
def read_claim(text: str) -> Claim:
    text = _REASON.sub("", plain_typography(text))  # A reason is no part of what is claimed.
    text = translations.spell_out(text)
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    tokens = list(islice(_TOKEN.finditer(text), _MAX_WORDS))
    spellings = [token[0].lower() for token in tokens]
    label = _LABEL.match(text)
    verb = sum(token.start() < label.end() for token in tokens) if label else _find_verb(spellings)
    words, link = [], ""
    for place, (token, spelling) in enumerate(zip(tokens, spellings, strict=True)):
        link = _next_link(link, spelling)
        key, role = _classify(token)
        words.append(Word(key, role, _is_name(token), link, in_subject=place < verb))
    return Claim(tuple(words))


def announces_a_change(text: str) -> bool:
    return bool(read_claim(text[:_OPENING_CHARS]).of(Role.CHANGE))


def _find_verb(spellings: list[str]) -> int:
    """A guess at where the subject ends, good enough without a part-of-speech tagger."""
    if not spellings or spellings[0] in lexicon.OPENERS:
        return 0
    end = next((i for i, word in enumerate(spellings) if word in _CLAUSE_BREAKS), len(spellings))
    first = 2 if spellings[0] in lexicon.ARTICLES else 1
    for is_verb in (lexicon.AUXILIARIES.__contains__, _is_common_verb, _is_inflected):
        for place in range(first, end):
            if is_verb(spellings[place]):
                return place
    return first


def _is_common_verb(word: str) -> bool:
    return word in lexicon.CHANGE_WORDS or _stem(word) in lexicon.LIGHT_VERBS


def _is_inflected(word: str) -> bool:
    return word.endswith(("s", "ed")) and not word.endswith("ss")


def _next_link(link: str, word: str) -> str:
    if word in lexicon.AUXILIARIES or word in (",", ";", ":", "."):
        return ""
    return word if word in lexicon.LINKS and link != "versus" and word != "of" else link


def _is_name(token: re.Match[str]) -> bool:
    start = token.start()
    if token["code"] or token.string[start - 1 : start] == "`":
        return True
    telling_letters = token[0] if start else token[0][1:]
    return telling_letters != telling_letters.lower()


def _classify(token: re.Match[str]) -> tuple[str, Role]:
    if token["number"]:
        return re.sub(r"^v|,(?=\d{3})|^0(?=\d)|\.0$", "", token["number"]), Role.VALUE
    if token["code"]:
        return token[0] if token[0].startswith("-") else token[0].lower(), Role.TERM
    is_acronym = len(token[0]) > 1 and token[0].isupper() and not token.string.isupper()
    if is_acronym or token.string[token.start() - 1 : token.start()] == "`":
        key, role = _classify_word(token[0].lower())
        return key, Role.TERM if role is Role.FILLER else role
    return _classify_word(token[0].lower())


@cache_words
def _classify_word(word: str) -> tuple[str, Role]:
    key = _stem(word)
    if word in lexicon.NEGATIONS:
        return key, Role.NEGATION
    if word in lexicon.CHANGE_WORDS:
        return key, Role.CHANGE
    if word in lexicon.QUANTITIES:
        return lexicon.QUANTITIES[word], Role.VALUE
    if key in lexicon.POLES:
        return key, Role.QUALITY
    is_light = key in lexicon.LIGHT_VERBS or key in lexicon.LIGHT_NOUNS
    is_filler = is_light or word in lexicon.FILLERS or not word[0].isalpha()
    is_filler = is_filler or bool(_HIRAGANA.match(word))
    return key, Role.FILLER if is_filler else Role.TERM


@cache_words
def _stem(word: str) -> str:
    language = language_by_script(word)
    return fold(stem(word, language)) if language else stem(fold(word))

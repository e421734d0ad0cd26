"""Find the noun phrases and identifiers that might name a concept."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import regex

from ingest.extraction.results import MAX_LABEL_CHARS
from ingest.extraction.sentences import Sentence
from ingest.extraction.tagging import NOUNS, Token
from memory.text.terms import STOP_WORDS, fold, stem

MAX_WORDS = 4

_MODIFIERS = NOUNS | {"JJ", "VBG"}
# Nouns and adjectives that count, date or point, and so never help to name a thing.
_EMPTY_WORDS = STOP_WORDS | frozenset(
    """
    afternoon anyone anything april august day days december e.g else etc evening everyone
    everything february few first friday hour hours i.e january july june last least less lot many
    march minute minutes monday month months more morning most much next night nobody none nothing
    november october one ones other others own previous same saturday second seconds september
    several someone something sunday thing things thursday today todo tomorrow tonight tuesday
    various way wednesday week weeks year years yesterday
    """.split()  # noqa: SIM905
)
_WORD_GAP = regex.compile(r"[\s_-]+")
# Tests, lines, commits and tickets say where a thing is, and not what.
_PLACE_IN_CODE = regex.compile(
    r"""\b[Tt]est[A-Z_] | [a-z]Tests?\b | _test\b | \.(?:test|spec)\. | \.\w{1,5}:\d
    | \b[Ll]ines?\ \d | \b(?=\d*[a-f])(?=[a-f]*\d)[0-9a-f]{7,}\b | \#\d""",
    regex.VERBOSE,
)
_VERSION = regex.compile(r"\d{1,4}(?:\.\d{1,3})?")


@dataclass(frozen=True, eq=False)
class Mention:
    sentence: Sentence
    first: int
    stop: int
    """With `first`, the slice of the sentence's tokens that it covers."""
    run: range
    """The whole noun phrase that it is part of."""

    @cached_property
    def tokens(self) -> list[Token]:
        return self.sentence.tokens[self.first : self.stop]

    @cached_property
    def label(self) -> str:
        words = [token.text.strip("`") for token in self.tokens]
        first = self.tokens[0]
        # A singular noun with no article, as in "Celery retries…", is most likely a name.
        is_bare = len(words) == 1 and first.tag == "NN" and not first.word.endswith("ing")
        if first.tag != "NNP" and not is_bare and not any(w[:1].isupper() for w in words[1:]):
            words[0] = first.word
        return " ".join(" ".join(words).split())

    @property
    def is_whole(self) -> bool:
        return range(self.first, self.stop) == self.run

    @property
    def is_head(self) -> bool:
        """Whether it names its whole phrase: "Redis client" is not Redis, but "Redis 7" is."""
        return all(token.tag == "CD" for token in self.sentence.tokens[self.stop : self.run.stop])

    @property
    def places(self) -> list[tuple[Sentence, int]]:
        return [(self.sentence, position) for position in range(self.first, self.stop)]


def find_mentions(sentences: list[Sentence]) -> dict[str, list[Mention]]:
    """Every candidate's mentions, under a key that its spellings and plurals share."""
    mentions: dict[str, list[Mention]] = {}
    for sentence in sentences:
        for run in noun_phrases(sentence):
            for mention in _parts(sentence, run):
                mentions.setdefault(label_key(mention.label), []).append(mention)
    return mentions


def label_key(label: str) -> str:
    return " ".join(stem(word) for word in _WORD_GAP.split(fold(label)) if word)


def noun_phrases(sentence: Sentence) -> Iterator[range]:
    """The longest runs of modifiers that end in a noun."""
    tokens, start, stop = sentence.tokens, 0, 0
    for position, token in enumerate(tokens):
        is_version = stop == position > start and _is_version(tokens[position - 1], token)
        if is_version or _is_name_part(token, only_code=sentence.is_foreign):
            if is_version or token.tag in NOUNS:
                stop = position + 1
            continue
        if stop > start:
            yield range(start, stop)
        start = position + 1
    if stop > start:
        yield range(start, stop)


def _is_name_part(token: Token, *, only_code: bool) -> bool:
    if only_code:  # The tagger knows no other language, but an identifier is one in all of them.
        return token.is_code and token.text.isascii()
    return token.tag in _MODIFIERS and token.word not in _EMPTY_WORDS


def _is_version(name: Token, number: Token) -> bool:
    return name.tag == "NNP" and bool(_VERSION.fullmatch(number.text))


def _parts(sentence: Sentence, run: range) -> Iterator[Mention]:
    tokens = sentence.tokens
    for first in run:
        for stop in range(first + 1, min(first + MAX_WORDS, run.stop) + 1):
            if tokens[first].tag == "CD" or tokens[stop - 1].tag not in NOUNS | {"CD"}:
                continue
            mention = Mention(sentence, first, stop, run)
            if _is_fit_label(mention.label, is_name=tokens[first].tag == "NNP"):
                yield mention


def _is_fit_label(label: str, *, is_name: bool) -> bool:
    is_long_enough = len(label) > 1 or (is_name and label in ("C", "R"))
    is_short_enough = len(label) <= MAX_LABEL_CHARS and label.count(" ") < MAX_WORDS
    is_a_name = any(map(str.isalpha, label)) and not _PLACE_IN_CODE.search(label)
    return is_long_enough and is_short_enough and is_a_name

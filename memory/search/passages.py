"""Cut a memory into passages that the model reads whole, and encode them."""

import enum
from concurrent.futures import Future

import numpy as np
import regex

from memory.models import Engram
from memory.text.encoding import Encoding, Vector, encode_meanwhile
from memory.text.forms import indexed
from memory.text.terms import term_id, terms

MAX_PASSAGE_CHARS = 500

_SENTENCE_END = regex.compile(r"(?r)[.!?]\s|[\n。！？]")
_SPACE = regex.compile(r"(?r)\s")
_TIME_WORDS = regex.compile(
    r"\b(?:yesterday|today|tomorrow|tonight|ago|recently|last|next|week|weekend|month|year"
    r"|(?:mon|tues|wednes|thurs|fri|satur|sun)day|20\d\d|january|february|march|april|june|july"
    r"|august|september|october|november|december)s?\b",
    regex.IGNORECASE,
)


class Trait(enum.IntFlag):
    ASKS = 1
    TELLS_TIME = 2
    CUE = 4
    """It is no part of the text, but a question that the memory answers."""


class Wording:
    """What keyword search knows of a passage."""

    def __init__(self, engram: Engram, text: str) -> None:
        own = indexed(text)
        labels = set(indexed(" ".join([engram.entity, engram.heading, *engram.tags]))) - set(own)
        self.text = text
        self.terms = [term_id(term) for term in [*own, *sorted(labels)]]

    @property
    def packed_terms(self) -> bytes:
        return np.array(self.terms, dtype="<i8").tobytes()


class Passage(Wording):
    """Its vectors are worked out in another thread, and reading one waits for them."""

    def __init__(self, engram: Engram, text: str, *, is_cue: bool = False) -> None:
        # A statement often leaves its subject unsaid, so the entity or heading is read with it.
        subject = (engram.entity or engram.heading).replace("-", " ")[:100]
        whole = text if text.casefold().startswith(subject.casefold()) else f"{subject}: {text}"
        self._encoding: Future[Encoding] | None = encode_meanwhile(whole)
        super().__init__(engram, text)
        self.traits = Trait.ASKS * ("?" in text) + Trait.TELLS_TIME * bool(_TIME_WORDS.search(text))
        self.traits += Trait.CUE * is_cue

    def finish(self) -> "Passage":
        """Wait for the model, and keep only what is stored."""
        if self._encoding is not None:
            encoding, self._encoding = self._encoding.result(), None
            self._vector = encoding.vector
            self._token_signs = token_signs(encoding)
        return self

    @property
    def vector(self) -> Vector:
        return self.finish()._vector

    @property
    def token_signs(self) -> bytes:
        return self.finish()._token_signs


def passages_of(engram: Engram, *, wait: bool = True) -> list[Passage]:
    """Only one is encoded at a time. Without `wait`, the last may still be under way."""
    passages: list[Passage] = []
    for text, is_cue in parts_of(engram):
        if passages:
            passages[-1].finish()
        passages.append(Passage(engram, text, is_cue=is_cue))
    if wait:
        passages[-1].finish()
    return passages


def parts_of(engram: Engram) -> list[tuple[str, bool]]:
    """The text's passages and then the cues, each with whether it is a cue."""
    cues = [*engram.cues, *(cue["text"] for cue in engram.learned_cues)]
    return [*((text, False) for text in split(engram.text)), *((cue, True) for cue in cues)]


def token_signs(encoding: Encoding) -> bytes:
    """One bit for each dimension of each token vector."""
    return np.packbits(content_tokens(encoding) > 0, axis=1).tobytes()


def content_tokens(encoding: Encoding) -> Vector:
    """Stop words are half of all tokens, and leaving them out costs almost no recall."""
    telling = set(filter(terms, set(encoding.words)))
    rows = [row for row, word in enumerate(encoding.words) if word in telling]
    return encoding.tokens[rows] if rows else encoding.vector[np.newaxis]


def split(text: str) -> list[str]:
    """Cut after a sentence where possible, and otherwise after a word."""
    passages, start = [], 0
    while len(text) - start > MAX_PASSAGE_CHARS:
        low, high = start + MAX_PASSAGE_CHARS // 3, start + MAX_PASSAGE_CHARS
        gap = _SENTENCE_END.search(text, low, high) or _SPACE.search(text, low, high)
        end = gap.end() if gap else high
        passages.append(text[start:end])
        start = end
    return [passage for passage in [*passages, text[start:]] if passage.strip()]

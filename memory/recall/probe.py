"""A parsed query in the form that is compared with memories: vectors, term ids and weights."""

from collections import Counter
from concurrent.futures import Future
from functools import cached_property
from typing import Self

import numpy as np
import regex

from memory.recall.query import EVERYTHING, Query, alternatives, wording
from memory.recall.weights import fitted_weights
from memory.search import statistics
from memory.search.scope import Scope
from memory.text.comparison import fingerprint
from memory.text.encoding import Encoding, Vector, encode_meanwhile, get_encoder
from memory.text.forms import IN_LANGUAGE, Forms
from memory.text.languages import ENGLISH, languages_of
from memory.text.terms import term_id, terms

STOP_WORD_WEIGHT = 0.2
ODD_MEMORIES = 3
COGNATES = 0.5
"""How much an English model makes of another language in Latin script."""

_NON_LATIN = regex.compile(r"[\p{L}--\p{Latin}]", regex.VERSION1)


class Encodings(dict[str, Future[Encoding]]):
    """One request's, by wording. The model takes longest of all its stages, so it starts first."""

    @classmethod
    def begun_for(cls, text: str) -> Self:
        encodings = cls()
        if text.strip() not in ("", EVERYTHING):
            encodings.__missing__(wording(alternatives(text)[0]))
        return encodings

    def __missing__(self, words: str) -> Future[Encoding]:
        return self.setdefault(words, encode_meanwhile(words, is_query=True))


class Probe:
    """The query is encoded in another thread, while this one asks Postgres about its terms."""

    def __init__(self, query: Query, scope: Scope, encodings: Encodings) -> None:
        self._encoding = encodings[query.wording]
        self.query = query
        forms = list(dict.fromkeys(form for forms in query.forms for form in forms))
        self.term_ids = [term_id(form) for form in forms]
        self.credits = np.array([[one.get(form, 0) for one in query.forms] for form in forms])
        self.credits.shape = (len(forms), len(query.terms))
        """A row for each of `term_ids`, saying how far it stands for each of the query's terms."""
        spoken = languages_of(query.wording)
        self._language = [term_id(IN_LANGUAGE + name) for name in spoken if ENGLISH not in spoken]
        self.statistics = self._count(scope)
        self.rarities = np.array([self._rarity(forms) for forms in query.forms])
        self.fingerprint = fingerprint(query.text)
        self.legibility = _legibility(query.wording, self._is_among_its_like())
        """From 0 to 1, how much of the query the model can read."""

    def _count(self, scope: Scope) -> statistics.Statistics:
        return statistics.gather(scope, [*self.term_ids, *self._language])

    def _is_among_its_like(self) -> bool:
        """Whether it is not English, and more than the odd memory is in its language."""
        alike = sum(self.statistics.counts[language] for language in self._language)
        return alike > min(ODD_MEMORIES, self.statistics.passages / 10)

    def _rarity(self, forms: Forms) -> float:
        whole = (term_id(form) for form, credit in forms.items() if credit == 1)
        return min(map(self.statistics.rarity, whole))

    @property
    def vector(self) -> Vector:
        return self._encoding.result().vector

    @property
    def tokens(self) -> Vector:
        return self._encoding.result().tokens

    @cached_property
    def token_weights(self) -> Vector:
        """A word in many pieces outweighs a word in one, but not by the number of its pieces."""
        words = self._encoding.result().words
        rarity = dict(zip(self.query.terms, self.rarities.tolist(), strict=True))
        weight_of = {
            word: max((rarity.get(term, 1) for term in terms(word)), default=STOP_WORD_WEIGHT)
            / pieces**0.5
            for word, pieces in Counter(words).items()
        }
        return np.array([weight_of[word] for word in words], dtype=np.float32)


def _legibility(text: str, is_among_its_like: bool) -> float:
    """To a model that lacks a language, all texts in it look alike."""
    multilingual = fitted_weights().multilingual
    if multilingual:
        return 1.0
    foreign = "" if text.isascii() else "".join(_NON_LATIN.findall(text))
    if not foreign:
        return COGNATES if multilingual is False and is_among_its_like else 1.0
    share = min(len(foreign) / sum(map(str.isalpha, text)), 1)
    return 1 - share * (1 if multilingual is False else _likeness_to_nonsense(text, foreign))


def _likeness_to_nonsense(text: str, foreign: str) -> float:
    words = " ".join(word for word in text.split() if _NON_LATIN.search(word))[:100]
    nonsense = "".join(chr(ord(letter) ^ 3) if letter in foreign else letter for letter in words)
    encoder = get_encoder()
    likeness = float(encoder.encode(words).vector @ encoder.encode(nonsense).vector)
    return float(np.clip((likeness - 0.25) / 0.2, 0, 1))

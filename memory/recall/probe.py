"""A parsed query in the form that is compared with memories: vectors, term ids and weights."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import regex
from numpy.typing import NDArray

from memory.comparison import fingerprint
from memory.encoding import Vector, get_encoder
from memory.recall.query import Query
from memory.search import statistics
from memory.search.scope import Scope
from memory.terms import term_id, terms

STOP_WORD_WEIGHT = 0.2

_NON_LATIN = regex.compile(r"[\p{L}--\p{Latin}]", regex.VERSION1)


@dataclass(frozen=True)
class Probe:
    query: Query
    fingerprint: int
    statistics: statistics.Statistics
    term_ids: list[int]
    rarities: NDArray[np.float64]
    """For each of the query's terms."""
    vector: Vector
    tokens: Vector
    token_weights: Vector
    legibility: float
    """From 0 to 1, how much of the query the model can read."""


def probe_for(query: Query, scope: Scope) -> Probe:
    term_ids = [term_id(term) for term in query.terms]
    counted = statistics.gather(scope, term_ids)
    rarity = {term: counted.rarity(one) for term, one in zip(query.terms, term_ids, strict=True)}
    encoding = get_encoder().encode(query.wording)
    # A word in many pieces should outweigh a word in one, but not by the number of its pieces.
    weight_of = {
        word: max((rarity.get(term, 1) for term in terms(word)), default=STOP_WORD_WEIGHT)
        / pieces**0.5
        for word, pieces in Counter(encoding.words).items()
    }
    return Probe(
        query=query,
        fingerprint=fingerprint(query.text),
        statistics=counted,
        term_ids=term_ids,
        rarities=np.array(list(rarity.values())),
        vector=encoding.vector,
        tokens=encoding.tokens,
        token_weights=np.array([weight_of[word] for word in encoding.words], dtype=np.float32),
        legibility=_legibility(query.wording),
    )


def _legibility(text: str) -> float:
    """To a model that lacks a script, all texts in it look alike, even nonsense. So try some."""
    foreign = "" if text.isascii() else "".join(_NON_LATIN.findall(text))
    if not foreign:
        return 1.0
    words = " ".join(word for word in text.split() if _NON_LATIN.search(word))[:100]
    nonsense = "".join(chr(ord(letter) ^ 3) if letter in foreign else letter for letter in words)
    encoder = get_encoder()
    likeness = float(encoder.encode(words).vector @ encoder.encode(nonsense).vector)
    share = len(foreign) / sum(map(str.isalpha, text))
    return 1 - min(share, 1) * float(np.clip((likeness - 0.25) / 0.2, 0, 1))

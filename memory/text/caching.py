"""A cache for words that is bounded in bytes, although callers choose how long a word is."""

import sys
from collections.abc import Callable
from functools import lru_cache
from typing import TypeVar

Result = TypeVar("Result")

MAX_WORDS = 20_000
MAX_WORD_BYTES = 100
"""With Python's overhead: about 50 ASCII letters, or a dozen of another script."""


def cache_words(function: Callable[[str], Result]) -> Callable[[str], Result]:
    """Long words rarely come twice, so leaving them out costs next to nothing."""
    cached = lru_cache(maxsize=MAX_WORDS)(function)
    return lambda word: cached(word) if sys.getsizeof(word) <= MAX_WORD_BYTES else function(word)

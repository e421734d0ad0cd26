"""What counts as a trace of a purged memory in other text."""

from collections.abc import Iterable
from functools import reduce
from operator import or_

import regex
from django.db.models import Q

MARKER = "[purged]"
MIN_WORDS = 3

_SENTENCE_BREAK = regex.compile(r"(?<=[.!?])\s+(?=\p{Lu})|(?<=[。！？])|\n\s*\n")
_CODE = regex.compile(
    r"(?<![\w-])(?=[\w-]{0,100}\d)(?=[\w-]{0,100}\p{L})\w[\w-]{5,100}+|[\w.+-]{1,64}@[\w-]+\.[\w.-]*\w"
)
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]")


def sentences_of(texts: Iterable[str]) -> set[str]:
    """Those that are specific enough to be cut out of other text. "Use pnpm" is not."""
    sentences = (
        one.strip().rstrip(".!。") for text in texts for one in _SENTENCE_BREAK.split(text)
    )
    return {
        sentence
        for sentence in sentences
        if len(sentence.split()) >= MIN_WORDS
        or _CODE.search(sentence)
        or len(_UNSPACED.findall(sentence)) > 4
    }


def codes_of(texts: Iterable[str]) -> set[str]:
    """Words such as `zebra-7731`, and email addresses, which give a memory away on their own."""
    return {code for text in texts for code in _CODE.findall(text)}


class Traces:
    """Finds strings whatever their case and line breaks."""

    def __init__(self, strings: Iterable[str]) -> None:
        self._strings = sorted(set(strings), key=len, reverse=True)
        spaced = (r"\s+".join(map(regex.escape, one.split())) for one in self._strings)
        options = "|".join(spaced) or "(?!)"
        self._pattern = regex.compile(
            rf"(?<![A-Za-z\d])(?:{options})(?![A-Za-z\d])", regex.IGNORECASE
        )

    def in_text(self, text: str) -> bool:
        return self._pattern.search(text) is not None

    def cut_from(self, text: str) -> str:
        return self._pattern.sub(MARKER, text)

    def maybe_in(self, field: str) -> Q:
        """A filter that lets through every row with a trace, and few others."""
        words = {max(one.split(), key=len) for one in self._strings}
        return reduce(or_, (Q(**{f"{field}__icontains": word}) for word in words), Q(pk__in=[]))

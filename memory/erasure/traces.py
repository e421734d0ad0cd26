"""What counts as a trace of a purged memory in other text."""

import json
from collections.abc import Iterable
from functools import reduce
from operator import or_

import regex
from django.db.models import Q

MARKER = "[purged]"
MIN_WORDS = 3
UNMISTAKABLE_WORDS = 7

_GAP = r"\s[\s>]*"  # A quoted line may wrap.
_SENTENCE_BREAK = regex.compile(
    r"(?<=[.!?])\s+(?=\p{Lu})|(?<=[。！？])|\n\s*\n|\n[ \t]*+(?:[-*+•]|\d{1,3}[.)]) "
)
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
    """Finds strings whatever their case and line breaks.

    Inside a longer sentence the same words may say the opposite ("never deploy on Fridays"). So a
    string of fewer than `whole_below` words, with no code in it, must be a sentence of its own.
    """

    def __init__(self, strings: Iterable[str], whole_below: float = 0) -> None:
        self._strings = sorted(set(strings), key=len, reverse=True)
        options = "|".join(_pattern_for(one, whole_below) for one in self._strings) or "(?!)"
        self._pattern = regex.compile(
            rf"(?<![A-Za-z\d])(?:{options})(?![A-Za-z\d])", regex.IGNORECASE, cache_pattern=False
        )

    def in_text(self, text: str) -> bool:
        return self._pattern.search(text) is not None

    def cut_from(self, text: str) -> str:
        return self._pattern.sub(MARKER, text)

    def maybe_in(self, field: str, *, is_json: bool = False) -> Q:
        """A filter that lets through every row with a trace, and few others."""
        words = {max(one.split(), key=len) for one in self._strings}
        if is_json:
            words = {json.dumps(word, ensure_ascii=False)[1:-1] for word in words}
        return reduce(or_, (Q(**{f"{field}__icontains": word}) for word in words), Q(pk__in=[]))


def _pattern_for(string: str, whole_below: float) -> str:
    words = _GAP.join(map(regex.escape, string.split()))
    if len(string.split()) >= whole_below or _CODE.search(string):
        return words
    return rf"(?<=(?:^|[\n.!?:。！？\"“])[\s>*•-]{{0,8}}){words}(?=[ \t]*(?:$|[\r\n.!。！\"”]))"

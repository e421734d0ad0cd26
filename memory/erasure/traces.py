"""What counts as a trace of a purged memory in other text."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, partial, reduce
from itertools import chain
from operator import or_
from typing import Any

import regex
from django.db.models import Q

MARKER = "[purged]"
MIN_WORDS = 3
UNMISTAKABLE_WORDS = 7
MOST_WORDS_IN_SQL = 30

_GAP = r"\s[\s>]*"  # A quoted line may wrap.
_SENTENCE_BREAK = regex.compile(
    r"(?<=[.!?])\s+(?=\p{Lu})|(?<=[。！？])|\n\s*\n|\n[ \t]*+(?:[-*+•]|\d{1,3}[.)]) "
)
_CODE = regex.compile(
    r"(?<![\w-])(?=[\w-]{0,100}\d)(?=[\w-]{0,100}\p{L})\w[\w-]{5,100}+|[\w.+-]{1,64}@[\w-]+\.[\w.-]*\w"
)
_TOKEN = regex.compile(r"[A-Za-z\d]+")
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]")


def sentences_of(texts: Iterable[str]) -> set[str]:
    """Those that are specific enough to be cut out of other text. "Use pnpm" is not."""
    sentences = (
        one.strip().rstrip(".!:。：") for text in texts for one in _SENTENCE_BREAK.split(text)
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


def is_unmistakable(string: str) -> bool:
    return len(string.split()) >= UNMISTAKABLE_WORDS or bool(_CODE.search(string))


class Traces:
    """Finds strings whatever their case and line breaks.

    Inside a longer sentence the same words may say the opposite ("never deploy on Fridays"). So a
    string of fewer than `whole_below` words, with no code in it, must be a sentence of its own.
    """

    def __init__(self, strings: Iterable[str], whole_below: float = 0) -> None:
        self._tokens = {one: _tokens_of(one) for one in strings}
        self._pattern = cache(partial(_compiled, whole_below=whole_below))
        # A log has thousands of lines, so each is looked for only where its rarest word is.
        counts = Counter(chain(*self._tokens.values()))
        self._by_token = defaultdict(list)
        for string, tokens in self._tokens.items():
            self._by_token[min(tokens, key=counts.__getitem__, default="")].append(string)

    def found_in(self, text: str) -> set[str]:
        return {one for one in self._likely(text) if self._pattern(one).search(text)}

    def in_text(self, text: str) -> bool:
        return any(self._pattern(one).search(text) for one in self._likely(text))

    def cut_from(self, text: str) -> str:
        for string in sorted(self._likely(text), key=lambda one: (-len(one), one)):
            text = self._pattern(string).sub(MARKER, text)
        return text

    def cut_from_json(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {self.cut_from(key): self.cut_from_json(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.cut_from_json(item) for item in value]
        return self.cut_from(value) if isinstance(value, str) else value

    def maybe_in(self, field: str, *, is_json: bool = False) -> Q:
        """A filter that lets through every row with a trace, and for few strings few others."""
        words = {max(one.split(), key=len) for one in self._tokens}
        if len(words) > MOST_WORDS_IN_SQL:  # Postgres would read each row once for each.
            return Q(**{f"{field}__isnull": False})
        if is_json:
            words = {json.dumps(word, ensure_ascii=False)[1:-1] for word in words}
        return reduce(or_, (Q(**{f"{field}__icontains": word}) for word in words), Q(pk__in=[]))

    def _likely(self, text: str) -> list[str]:
        tokens = _tokens_of(text)
        rarest = (tokens | {""}) & self._by_token.keys()
        return [one for key in rarest for one in self._by_token[key] if self._tokens[one] <= tokens]


def strings_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.items() if isinstance(value, dict) else value:
            yield from strings_in(item)


def _tokens_of(text: str) -> set[str]:
    return {token.lower() for token in _TOKEN.findall(text)}


def _compiled(string: str, whole_below: float) -> regex.Pattern[str]:
    pattern = rf"(?<![A-Za-z\d])(?:{_pattern_for(string, whole_below)})(?![A-Za-z\d])"
    return regex.compile(pattern, regex.IGNORECASE, cache_pattern=False)


def _pattern_for(string: str, whole_below: float) -> str:
    words = _GAP.join(map(regex.escape, string.split()))
    if len(string.split()) >= whole_below or _CODE.search(string):
        return words
    return rf"(?<=(?:^|[\n.!?:。！？\"“])[\s>*•-]{{0,8}}){words}(?=[ \t]*(?:$|[\r\n.!。！\"”]))"

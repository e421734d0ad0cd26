"""Split a text into tagged sentences that know their place in it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import regex

from ingest.extraction.layout import Block, Role, ends_in_code, read_blocks
from ingest.extraction.lexicon import is_foreign
from ingest.extraction.tagging import Token, tag
from memory.text.encoding import Encoding, get_encoder
from memory.text.inference.cues import plain_words

MAX_CONTEXT_CHARS = 2_000

_BOUNDARY = regex.compile(
    r"`[^`\n]{1,200}`|\b(?i:e\.g|i\.e|vs|cf|approx|incl|et al|mrs?|dr|fig)\.|\b\p{L}\.\p{L}\."
    r"|(?P<end>(?<![.!?])[.!?]++[\"'”’)\]*_]{0,3}(?=\s)|[。！？])"
)


@dataclass(frozen=True, eq=False)
class Sentence:
    text: str
    start: int
    """Its offset in the text; negative in the context that came before."""
    block: Block
    heading: str
    is_foreign: bool

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @cached_property
    def tokens(self) -> list[Token]:
        return tag(self.text)

    @cached_property
    def words(self) -> list[str]:
        return plain_words(self.text)

    @cached_property
    def encoding(self) -> Encoding:
        return get_encoder().encode(self.text)

    @property
    def is_question(self) -> bool:
        return self.text.rstrip("*_)!").endswith(("?", "？"))


def read_sentences(text: str, context: str = "") -> list[Sentence]:
    """The sentences of the context's end and of the text, without code blocks."""
    context = context[-MAX_CONTEXT_CHARS:] + "\n\n" if context else ""
    in_code = ends_in_code(context)
    # The context may begin anywhere, so its fences cannot be paired up.
    context = context.replace("```", "").replace("~~~", "") + ("```\n" if in_code else "")
    whole, heading = context + text, ""
    blocks = [block for block in read_blocks(whole) if block.role != Role.CODE]
    mostly_foreign = is_foreign(" ".join(whole[block.start : block.end] for block in blocks))
    sentences = []
    for block in blocks:
        if block.role == Role.HEADING:
            heading = whole[block.start : block.end]
        for start, end in _spans(whole, block):
            said = whole[start:end]
            foreign = is_foreign(said, among_foreign=mostly_foreign)
            sentences.append(Sentence(said, start - len(context), block, heading, foreign))
    return sentences


def _spans(text: str, block: Block) -> Iterator[tuple[int, int]]:
    boundaries = _BOUNDARY.finditer(text, block.start, block.end)
    ends = [match.end() for match in boundaries if match["end"] and block.role == Role.PROSE]
    for start, end in zip([block.start, *ends], [*ends, block.end], strict=True):
        if any(map(str.isalpha, text[start:end])):
            yield end - len(text[start:end].lstrip()), end

"""Split a text into tagged sentences that know their place in it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import regex

from ingest.extraction.lexicon import is_foreign
from ingest.extraction.speakers import ASSISTANTS, speaker_finder
from ingest.extraction.tagging import Token, tag
from ingest.outline import Node, Role, ends_in_code, read_outline
from memory.text.encoding import Encoding, Vector, get_encoder
from memory.text.encoding.encoder import unit
from memory.text.inference.cues import plain_words
from memory.text.terms import terms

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
    node: Node
    is_foreign: bool

    @property
    def speaker(self) -> str:
        return self.node.block.speaker

    @property
    def is_assistants(self) -> bool:
        return self.speaker in ASSISTANTS

    @property
    def is_prose(self) -> bool:
        return self.node.block.role == Role.PROSE and not self.node.is_label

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
    def terms(self) -> frozenset[str]:
        return frozenset(terms(self.text))

    @cached_property
    def encoding(self) -> Encoding:
        return get_encoder().encode(self.text)

    @property
    def is_question(self) -> bool:
        return self.text.rstrip("*_)!").endswith(("?", "？"))


@dataclass(frozen=True)
class Reading:
    """A text, after the end of the one before it, as an outline and as sentences."""

    text: str
    offset: int
    """Where the text begins in its nodes' source."""
    top: list[Node]
    by_node: dict[Node, list[Sentence]]

    @cached_property
    def sentences(self) -> list[Sentence]:
        return [sentence for said in self.by_node.values() for sentence in said]

    @cached_property
    def own(self) -> list[Sentence]:
        return [sentence for sentence in self.sentences if sentence.start >= 0]

    def within(self, node: Node) -> list[Sentence]:
        return [sentence for nested in node.walk() for sentence in self.by_node[nested]]


def read(text: str, context: str = "") -> Reading:
    context = context[-MAX_CONTEXT_CHARS:] + "\n\n" if context else ""
    in_code = ends_in_code(context)
    # The context may begin anywhere, so its fences cannot be paired up.
    context = context.replace("```", "").replace("~~~", "") + ("```\n" if in_code else "")
    whole = context + text
    top = read_outline(whole, speaker_finder(whole))
    nodes = [node for first in top for node in first.walk()]
    mostly_foreign = is_foreign(" ".join(n.text for n in nodes if n.block.role != Role.CODE))
    by_node: dict[Node, list[Sentence]] = {node: [] for node in nodes}
    for node in nodes:
        for start, end in _spans(node):
            foreign = is_foreign(whole[start:end], among_foreign=mostly_foreign)
            by_node[node].append(Sentence(whole[start:end], start - len(context), node, foreign))
    return Reading(text, len(context), top, by_node)


def gist(sentences: Sequence[Sentence]) -> Vector:
    """The vector of several sentences, from the encodings that each has already."""
    return unit(np.sum([one.encoding.vector * len(one.text) for one in sentences], axis=0))


def _spans(node: Node) -> Iterator[tuple[int, int]]:
    text, block = node.source, node.block
    if block.role == Role.CODE:
        return
    boundaries = _BOUNDARY.finditer(text, block.start, block.end)
    ends = [match.end() for match in boundaries if match["end"] and block.role == Role.PROSE]
    for start, end in zip([block.start, *ends], [*ends, block.end], strict=True):
        if any(map(str.isalpha, text[start:end])):
            yield end - len(text[start:end].lstrip()), end

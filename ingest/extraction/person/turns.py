"""Read a conversation as turns, and cut it into the passages that a search returns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import regex

from ingest.extraction.results import Passage
from memory.search.passages import MAX_PASSAGE_CHARS, split
from memory.text.encoding import Encoding, get_encoder
from memory.text.encoding.encoder import unit

TURNS_TOGETHER = 3
"""A turn such as "Yes, since March" is found by those around it, and read with them."""
PERSONS_WORTH = 0.2

_LABEL = regex.compile(r"^(?:(?P<person>User)|Assistant):", regex.MULTILINE)


@dataclass(frozen=True)
class Turn:
    start: int
    """Of its label. It is negative in the context that came before."""
    said_at: int
    text: str
    is_persons: bool


def is_conversation(text: str) -> bool:
    return bool(_LABEL.match(text.lstrip()))


def read_turns(text: str, context: str = "") -> list[Turn]:
    """With the last turn of the context. One that began before it counts as the assistant's."""
    earlier = _labelled(context, shift=-len(context))[-1:]
    turns = _labelled(text)
    if (rest := text[: turns[0].start if turns else None]).strip():
        turns.insert(0, Turn(0, 0, rest, any(turn.is_persons for turn in earlier)))
    return [*earlier, *turns]


def passages_of(text: str, turns: Sequence[Turn]) -> Iterator[Passage]:
    together: list[Turn] = []
    for piece in (piece for turn in turns if turn.start >= 0 for piece in _pieces(turn)):
        size = sum(len(one.text) for one in [*together, piece])
        if together and (len(together) == TURNS_TOGETHER or size > 2 * MAX_PASSAGE_CHARS):
            yield _passage(text, together)
            together = []
        together.append(piece)
    if together:
        yield _passage(text, together)


def _labelled(text: str, shift: int = 0) -> list[Turn]:
    labels = list(_LABEL.finditer(text))
    ends = [*(label.start() for label in labels[1:]), len(text)]
    return [
        Turn(one.start() + shift, one.end() + shift, text[one.end() : end], bool(one["person"]))
        for one, end in zip(labels, ends, strict=False)
    ]


def _pieces(turn: Turn) -> Iterator[Turn]:
    """That the model reads whole."""
    end = 0
    for number, piece in enumerate(split(turn.text)):
        said_at = turn.said_at + (end := turn.text.index(piece, end))
        yield Turn(said_at if number else turn.start, said_at, piece, turn.is_persons)
        end += len(piece)


def _passage(text: str, pieces: Sequence[Turn]) -> Passage:
    parts = [get_encoder().encode(piece.text.strip()) for piece in pieces]
    encoding = Encoding(
        unit(np.sum([part.vector * len(part.words) for part in parts], axis=0)),
        np.concatenate([part.tokens for part in parts]),
        tuple(word for part in parts for word in part.words),
    )
    start, end = pieces[0].start, pieces[-1].said_at + len(pieces[-1].text)
    worth = PERSONS_WORTH * any(piece.is_persons for piece in pieces)
    return Passage(start, text[start:end].strip(), encoding, worth)

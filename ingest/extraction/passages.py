"""Cut a text into the passages that a search of the sources returns."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping

import numpy as np

from ingest.extraction.results import Passage
from ingest.extraction.sentences import Reading, Sentence, gist
from memory.text.encoding import Encoding, get_encoder

MAX_CHARS = 1500
MIN_CHARS = 1100


def cut_passages(reading: Reading, worths: Mapping[Sentence, float]) -> Iterator[Passage]:
    starts = [sentence.start for sentence in reading.own]
    for start, end in _spans(reading):
        if text := reading.text[start:end].strip():
            said = reading.own[bisect_left(starts, start) : bisect_left(starts, end)]
            worth = max((worths.get(sentence, 0) for sentence in said), default=0)
            yield Passage(start, text, _encoding(text, said), worth)


def _spans(reading: Reading) -> Iterator[tuple[int, int]]:
    """Each ends before the least nested node within reach, and else before a sentence or a word."""
    text = reading.text
    depths = {sentence.start: 100 for sentence in reading.own} | {
        node.block.line_start - reading.offset: sum(1 for _ in node.ancestors())
        for node in reading.by_node
    }
    cuts, start = sorted(depths), 0
    while len(text) - start > MAX_CHARS:
        earliest, latest = start + MIN_CHARS, start + MAX_CHARS
        near = cuts[bisect_left(cuts, earliest) : bisect_left(cuts, latest)]
        gap = text.rfind("\n", earliest, latest) + 1 or text.rfind(" ", earliest, latest) + 1
        end = min(reversed(near), key=depths.__getitem__, default=gap or latest)
        yield start, end
        start = end
    yield start, len(text)


def _encoding(text: str, sentences: list[Sentence]) -> Encoding:
    """It is longer than the encoder reads at once, and its sentences are encoded already."""
    if not sentences:
        return get_encoder().encode(text)
    parts = [sentence.encoding for sentence in sentences]
    words = tuple(word for part in parts for word in part.words)
    return Encoding(gist(sentences), np.concatenate([part.tokens for part in parts]), words)

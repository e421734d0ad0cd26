"""Cut a long text into the chunks in which it is stored."""

from bisect import bisect_left
from itertools import islice

import regex

TARGET_WORDS = 500
MIN_WORDS = 250
MAX_WORDS = 700
MAX_CHARS = 8_000  # For text with few spaces: minified code, Chinese, encoded blobs.
USUAL_CHUNKS = 8
MOST_CHUNKS = 12
"""That are read at once. The last reading takes in a short rest."""

_WORD = regex.compile(r"\S+")
_FENCE = regex.compile(r"^[ \t]{0,12}(?:```|~~~)[^`\n]{0,40}`*$", regex.MULTILINE)
# The best place to cut comes first. A match ends where the next chunk would start.
_BREAKS = tuple(
    regex.compile(pattern)
    for pattern in (
        r"\n(?=#{1,6} )",
        r"\n[ \t\r]{0,20}\n(?=\S)",
        r"\n(?=[\[*]{0,2}\w[^\n:]{0,40}:[*\s])",  # A speaker's turn.
        r"\n(?=[-*+•] |\d{1,3}[.)] )",
        r"[.!?]\r?\n|[.!?] (?!\p{Ll})|[。！？]",
        r"\n",
        r"\s",
    )
)

Span = tuple[int, int]


def chunk_spans(text: str) -> list[Span]:
    """Contiguous (start, end) offsets that cover the text."""
    spans: list[Span] = []
    start, in_code = 0, False
    while start < len(text):
        window = text[start : start + MAX_CHARS]
        fences = _fences(window, starts_in_code=in_code)
        length = _first_chunk_length(window, fences, is_last=start + MAX_CHARS >= len(text))
        spans.append((start, start + length))
        start, in_code = start + length, _is_inside(length, fences)
    return spans


def _first_chunk_length(window: str, fences: list[Span], *, is_last: bool) -> int:
    word_starts = [word.start() for word in islice(_WORD.finditer(window), MAX_WORDS + 1)]
    if len(word_starts) > MAX_WORDS:
        earliest, ideal, latest = (word_starts[n] for n in (MIN_WORDS, TARGET_WORDS, MAX_WORDS))
    elif is_last:
        return len(window)
    else:
        earliest, ideal, latest = len(window) // 3, len(window) * 3 // 4, len(window)
    for avoided in (fences, []):
        for pattern in _BREAKS:
            cuts = (match.end() for match in pattern.finditer(window, earliest, latest))
            if allowed := [cut for cut in cuts if not _is_inside(cut, avoided)]:
                return min(allowed, key=lambda cut: abs(cut - ideal))
    return latest


def _fences(window: str, *, starts_in_code: bool) -> list[Span]:
    """The code blocks of the window. One that is not closed reaches beyond its end."""
    blocks: list[Span] = []
    opened = -1 if starts_in_code else None
    for fence in _FENCE.finditer(window):
        if opened is None:
            opened = fence.start()
        else:
            blocks.append((opened, fence.end()))
            opened = None
    return blocks if opened is None else [*blocks, (opened, len(window) + 1)]


def _is_inside(offset: int, blocks: list[Span]) -> bool:
    opened_before = bisect_left(blocks, (offset,))
    return opened_before > 0 and offset < blocks[opened_before - 1][1]

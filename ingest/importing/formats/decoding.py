"""Turn a file's bytes into text."""

import codecs
import io
from collections.abc import Iterator
from typing import IO

import charset_normalizer

from ingest.importing import limits
from ingest.importing.formats.entries import Reading
from ingest.jobs.submitting import looks_binary

_BLOCK = 2**18
_WESTERN = "cp1252"
_BINARY = "This is a binary file; import Markdown, text, CSV, xlsx, JSON or YAML."


def as_text(file: IO[bytes], reading: Reading) -> IO[str]:
    """Line ends become `\\n`. Bytes that do not decode cost only the row that has them."""
    encoding = _encoding_of(file)
    if not encoding.startswith("utf"):
        reading.notes.append(f"It is not UTF-8, and was read as {encoding}.")
    file.seek(0)
    errors = "replace" if encoding.startswith(("utf_16", "utf_32")) else "surrogateescape"
    return io.TextIOWrapper(file, encoding, errors)


def refuse_binary(sample: str) -> None:
    if looks_binary(sample):
        raise limits.unreadable(_BINARY)


def lines_of(text: IO[str]) -> Iterator[str]:
    for number, line in enumerate(iter(lambda: text.readline(limits.MAX_RECORD_CHARS), ""), 1):
        if len(line) == limits.MAX_RECORD_CHARS:
            raise limits.too_long(number)
        yield line


def _encoding_of(file: IO[bytes]) -> str:
    """The detector is shown the first block that is not plainly UTF-8, which may come late."""
    decoder = codecs.getincrementaldecoder("utf-8")("replace")
    while block := file.read(_BLOCK):
        text = decoder.decode(block, final=len(block) < _BLOCK)
        bad = text.count("\ufffd") - block.count("\ufffd".encode())
        good = len(text) - len(text.encode("ascii", "ignore")) - bad
        if bad > good or text.count("\0") > len(text) / 10:
            return _detected(block)
    return "utf-8-sig"


def _detected(block: bytes) -> str:
    # A block may end within a character.
    cuts = (charset_normalizer.from_bytes(block[: len(block) - cut]) for cut in range(4))
    matches = next(filter(None, cuts), None)
    if not matches or not (best := matches.best()):
        raise limits.unreadable(_BINARY)
    # A few accents fit many code pages equally well, and this is the one that people have.
    fits = (one for one in matches if _WESTERN in one.could_be_from_charset)
    is_western = not best.encoding.startswith("utf") and any(
        one.chaos <= best.chaos + 0.1 for one in fits
    )
    return _WESTERN if is_western else "utf-8-sig" if best.encoding == "utf_8" else best.encoding

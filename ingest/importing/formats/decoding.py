"""Turn a file's bytes into text."""

import codecs
import io
import re
from collections.abc import Iterator
from typing import IO

import charset_normalizer

from ingest.importing import limits
from ingest.importing.formats.entries import Reading
from ingest.interchange.texts import looks_binary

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
    """The first block that is not plainly UTF-8 decides, and it may come late."""
    decoder = codecs.getincrementaldecoder("utf-8")("replace")
    while block := file.read(_BLOCK):
        text = decoder.decode(block, final=len(block) < _BLOCK)
        bad = text.count("\ufffd") - block.count("\ufffd".encode())
        good = len(text) - len(text.encode("ascii", "ignore")) - bad
        if bad > good or text.count("\0") > len(text) / 10:
            return _detected(block)
    return "utf-8-sig"


def _detected(block: bytes) -> str:
    if _has_only_accents(block):
        return _WESTERN
    # A block may end within a character.
    cuts = (charset_normalizer.from_bytes(block[: len(block) - cut]).best() for cut in range(4))
    best = next((match for match in cuts if match is not None), None)
    if best is None:
        raise limits.unreadable(_BINARY)
    return "utf-8-sig" if best.encoding == "utf_8" else best.encoding


def _has_only_accents(block: bytes) -> bool:
    """A few accents fit a dozen code pages equally well, so the detector would pick any of them."""
    if b"\0" in block or block.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return False
    runs = re.findall(rb"[\x80-\xff]+", block)
    return sum(map(len, runs)) < 1.5 * len(runs)

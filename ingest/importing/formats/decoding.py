"""Turn a file's bytes into text."""

import io
from collections.abc import Iterator
from contextlib import suppress
from typing import IO

import charset_normalizer

from ingest.importing import limits
from ingest.importing.formats.entries import Reading
from ingest.interchange.texts import looks_binary

_SAMPLE_BYTES = 2**18
_BINARY = "This is a binary file; import Markdown, text, CSV, xlsx, JSON or YAML."


def as_text(file: IO[bytes], reading: Reading) -> IO[str]:
    """Line ends become `\\n`."""
    encoding = _encoding_of(_sample(file))
    if not encoding.startswith("utf"):
        reading.notes.append(
            f"It is not UTF-8, and was read as {encoding}. "
            "If letters look wrong, undo the import and save the file as UTF-8."
        )
    file.seek(0)
    # Past the sample, bytes that do not decode cost only the row that has them.
    errors = "replace" if encoding.startswith(("utf_16", "utf_32")) else "surrogateescape"
    return io.TextIOWrapper(file, encoding, errors)


def refuse_binary(sample: str) -> None:
    if looks_binary(sample):
        raise limits.unreadable(_BINARY)


def lines_of(text: IO[str]) -> Iterator[str]:
    for number, line in enumerate(iter(lambda: text.readline(limits.MAX_RECORD_CHARS), ""), 1):
        if len(line) == limits.MAX_RECORD_CHARS:
            raise limits.too_long(number)
        if number > limits.MAX_LINES:
            raise limits.too_large(f"{limits.MAX_LINES:,} lines")
        yield line


def _encoding_of(sample: bytes) -> str:
    with suppress(UnicodeDecodeError):  # The detector turns down UTF-8 that is rich in symbols.
        if sample.decode().count("\0") <= len(sample) / 10:
            return "utf-8-sig"
    matches = charset_normalizer.from_bytes(sample, preemptive_behaviour=False)
    if not matches:
        raise limits.unreadable(_BINARY)
    # A few accents fit many code pages equally well. Of equals, the commonest is taken.
    return min(sorted(matches, key=lambda one: "cp1252" not in one.could_be_from_charset)).encoding


def _sample(file: IO[bytes]) -> bytes:
    """The first lines that are not plain ASCII, which may come late in a large file."""
    sample = b""
    while len(sample) < _SAMPLE_BYTES and (block := file.read(_SAMPLE_BYTES)):
        if b"\0" in block:  # Wide characters, among which a line's end is more than one byte.
            sample += block
        elif not block.isascii():
            sample += b"".join(line for line in block.splitlines(True) if not line.isascii())
    # A sample that is cut short ends after a space or a sign, and so between two characters.
    ends = range(_SAMPLE_BYTES, 0, -4) if len(sample) >= _SAMPLE_BYTES else ()
    return sample[: next((end for end in ends if sample[end - 1] < ord("0")), None)]

"""Turn a file's bytes into text."""

import io
import sys
from collections.abc import Iterator
from typing import IO

import chardet

from ingest.importing import limits
from ingest.importing.formats.entries import Reading
from ingest.interchange.texts import looks_binary

_IN_USE = chardet.EncodingEra.MODERN_WEB
_BINARY = "This is a binary file; import Markdown, text, CSV, xlsx, JSON or YAML."


def as_text(file: IO[bytes], reading: Reading) -> IO[str]:
    """Line ends become `\\n`."""
    # Not charset_normalizer, which takes some valid UTF-8, and much French, for Polish.
    found = chardet.detect(
        file.read(), encoding_era=_IN_USE, max_bytes=sys.maxsize, compat_names=False
    )
    encoding = found["encoding"] or "utf-8"  # Whether it is binary is judged from the text.
    if not encoding.startswith(("utf", "ascii")):
        reading.notes.append(
            f"It is not UTF-8, and was read as {encoding}. "
            "If letters look wrong, undo the import and save the file as UTF-8."
        )
    file.seek(0)
    # Bytes that do not decode cost only the row that has them.
    errors = "replace" if encoding.startswith(("utf-16", "utf-32")) else "surrogateescape"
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

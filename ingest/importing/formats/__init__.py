"""Tell a file's format from its content, and read it as entries."""

import io
import re
from collections import Counter
from typing import IO

from ingest.importing import limits
from ingest.importing.formats import (
    decoding,
    json_files,
    markdown,
    packing,
    pensyve,
    tables,
    workbooks,
    yaml_files,
)
from ingest.importing.formats.entries import Entries, Entry, Reading
from ingest.importing.formats.packing import Readable

__all__ = ["Entry", "Readable", "Reading", "read"]

SAMPLE_CHARS = 65_536
_OTHER_FILES = {
    b"%PDF-": "a PDF; import its text",
    b"\xd0\xcf\x11\xe0": "an old or encrypted Office file; save it as xlsx or CSV",
    b"{\\rtf": "rich text; save it as plain text",
    **dict.fromkeys(
        (b"BZh91AY", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd", b"7z\xbc\xaf", b"Rar!\x1a", packing.GZIP),
        "packed with something other than one round of gzip; unpack it",
    ),
    **dict.fromkeys(
        (b"\x37\x7f\x06\x82", b"\x37\x7f\x06\x83"),
        "SQLite's -wal file; stop the program, and import the database beside it",
    ),
}
_FENCED = re.compile(r"(\s*)```(?:jsonl?|ndjson|ya?ml|[ct]sv)?[ \t]*(\n(?:(?!```).*\n)*+)```\s*")
_JSON = re.compile(r"""(?:\s*//.*\n)*+\s*(?:\{\s*["'}]|\[\s*(?:[{"]|\]\s*$|\[\s*[\["{]))""")


def read(upload: Readable, reading: Reading) -> Entries:
    first_lines: dict[str, int] = {}
    counts: Counter[str] = Counter()
    for entry in _read_file(upload, reading):
        for note in entry.notes:
            first_lines.setdefault(note, entry.line)
            counts[note] += 1
        yield entry
    for note, line in first_lines.items():
        others = f" and {counts[note] - 1:,} more" if counts[note] > 1 else ""
        reading.notes.append(f"Line {line}{others}: {note}")


def _read_file(upload: Readable, reading: Reading) -> Entries:
    with packing.unpacked(upload) as file:
        opening = file.read(16)
        file.seek(0)
        for signature, advice in _OTHER_FILES.items():
            if opening.startswith(signature):
                raise limits.unreadable(f"This is {advice}.")
        if opening.startswith(b"SQLite format 3\0"):
            yield from pensyve.read_database(file, reading)
        elif opening.startswith(packing.ZIP):
            yield from workbooks.read(file, reading)
        else:
            yield from _read_text(decoding.as_text(file, reading), reading)


def _read_text(text: IO[str], reading: Reading) -> Entries:
    sample = text.read(SAMPLE_CHARS)
    text.seek(0)
    decoding.refuse_binary(sample)
    if fenced := _FENCED.fullmatch(sample):  # It was copied out of a chat.
        sample = fenced[1] + fenced[2]
        text = io.StringIO(sample)
    if _JSON.match(sample) or json_files.has_lines(sample):
        return json_files.read(text, sample, reading)
    if yaml_files.recognises(sample, reading):
        return yaml_files.read(text, reading)
    if delimiter := tables.delimiter_of(sample, reading):
        reading.found("tsv" if delimiter == "\t" and "\t" in sample else "csv")
        return tables.read_delimited(text, delimiter)
    return markdown.read(text, reading)

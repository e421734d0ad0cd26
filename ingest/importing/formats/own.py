"""Our own export, whose lines are the import's records as they stand."""

from collections.abc import Iterator
from typing import Any

from ingest.importing import limits
from ingest.importing.formats.entries import Entries, Entry, Reading, refused
from ingest.importing.formats.shapes import Item
from ingest.interchange import records


def is_header(value: Any) -> bool:
    return isinstance(value, dict) and value.get("format") == records.FORMAT


def read(items: Iterator[Item], reading: Reading) -> Entries:
    reading.found(records.FORMAT)
    is_whole = False
    for line, value, *_ in items:
        if is_header(value):
            _check_version(value.get("version"))
        elif not isinstance(value, dict):
            yield refused(line, str(value) if isinstance(value, ValueError) else "Not an object.")
        elif (name := str(value.pop("type", None))) in records.TYPES:
            yield Entry(line, value, name)
        elif name == "end":
            is_whole = True
        else:
            yield refused(line, f"type: Use one of {', '.join(records.TYPES)}.")
    if not is_whole:
        reading.notes.append("The export's last line is missing, so it may have been cut short.")


def _check_version(version: object) -> None:
    if version not in records.READABLE_VERSIONS:
        raise limits.unreadable(
            f"This server reads the export up to version {records.VERSION}, and the file is of "
            "another; upgrade the server."
        )

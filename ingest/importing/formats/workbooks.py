"""Read xlsx. openpyxl parses with defusedxml when that is installed, as it is."""

import warnings
import zipfile
import zlib
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from typing import IO, Any

import openpyxl
from openpyxl.utils.escape import unescape

from accounts.base.inputs import printable
from ingest.importing import limits
from ingest.importing.formats import tables
from ingest.importing.formats.entries import Entries, Reading
from memory.text.secrets import redact

MAX_ROWS = 1_048_576
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, SyntaxError, RuntimeError)
_BAD_CONTENT = (LookupError, ValueError, TypeError, AttributeError)

warnings.filterwarnings("ignore", module="openpyxl")  # About styles that it does not know.


def read(file: IO[bytes], reading: Reading) -> Entries:
    try:
        _check_size(file)
        book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
        for sheet in book.worksheets:
            yield from _read_sheet(sheet, reading)
        if not reading.format:
            rows = (cells for _, cells in _rows(book.worksheets[0]) if cells and any(cells))
            raise tables.no_text_column(next(rows, []))
    except (*_DAMAGE, *_BAD_CONTENT):
        raise limits.unreadable("This is a zip file, but no xlsx workbook that opens.") from None


def _check_size(file: IO[bytes]) -> None:
    """zipfile reads no more of a member than the size that is stated for it."""
    with zipfile.ZipFile(file) as archive:
        if sum(member.file_size for member in archive.infolist()) > limits.MAX_WORKBOOK_BYTES:
            raise limits.too_large(f"{limits.MAX_WORKBOOK_BYTES // 2**20} MiB when unpacked")


def _read_sheet(sheet: Any, reading: Reading) -> Entries:
    is_used = False
    for entry in tables.read_rows(_rows(sheet)):
        reading.found("xlsx")
        is_used = True
        yield entry
    if not is_used and len(reading.notes) < 20:
        title = printable(redact(sheet.title).text)
        reading.notes.append(f'The sheet "{title}" has no rows under a column of text.')


def _rows(sheet: Any) -> Iterator[tables.Row]:
    sheet.reset_dimensions()  # Some programs state too few rows, and others all that there can be.
    for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
        if number > MAX_ROWS:
            raise limits.too_large(f"{MAX_ROWS:,} rows")
        yield number, [_plain(value) for value in values[: limits.MAX_COLUMNS + 1]]


def _plain(value: object) -> object:
    if isinstance(value, datetime) and value.time() == time.min:
        value = value.date()
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, str):
        return unescape(value).replace("\r\n", "\n")
    return str(value) if isinstance(value, timedelta) else value

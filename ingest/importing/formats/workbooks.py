"""Read xlsx. openpyxl parses with defusedxml when that is installed, as it is."""

import warnings
import zipfile
import zlib
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from itertools import count, islice
from typing import IO, Any

from accounts.base.errors import Invalid
from accounts.base.inputs import printable
from ingest.importing import limits
from ingest.importing.formats import tables
from ingest.importing.formats.entries import Entries, Reading
from memory.text.secrets import redact

_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, SyntaxError, RuntimeError)
_BAD_CONTENT = (LookupError, ValueError, OverflowError, TypeError, AttributeError)

warnings.filterwarnings("ignore", module="openpyxl")  # About styles that it does not know.


def read(file: IO[bytes], reading: Reading) -> Entries:
    import openpyxl  # Slow to import, and only a process of its own ever reads a workbook.

    try:
        _check_size(file)
        book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
        counted = count(1)
        for sheet in book.worksheets:
            yield from _read_sheet(sheet, _rows(sheet, counted), reading)
        if not reading.format:
            raise _why_nothing(book.worksheets)
    except (*_DAMAGE, *_BAD_CONTENT):
        raise limits.unreadable(
            "This is a zip file, but no xlsx workbook that opens. Unpack an archive, and save "
            "another program's file as xlsx, CSV or text."
        ) from None


def _check_size(file: IO[bytes]) -> None:
    """zipfile reads no more of a member than the size that is stated for it."""
    with zipfile.ZipFile(file) as archive:
        if sum(member.file_size for member in archive.infolist()) > limits.MAX_WORKBOOK_BYTES:
            raise limits.too_large(f"{limits.MAX_WORKBOOK_BYTES // 2**20} MiB when unpacked")


def _read_sheet(sheet: Any, rows: Iterator[tables.Row], reading: Reading) -> Entries:
    is_used = False
    for entry in tables.read_rows(rows):
        reading.found("xlsx")
        is_used = True
        yield entry
    if not is_used and len(reading.notes) < 20:
        title = printable(redact(sheet.title).text)
        reading.notes.append(f'The sheet "{title}" has no rows under a column of text.')


def _why_nothing(sheets: list[Any]) -> Invalid:
    openings = (list(islice(_rows(one, count(1)), tables.HEADER_WITHIN)) for one in sheets)
    first_row = None
    for rows in filter(None, openings):
        if tables.has_header(rows):
            return tables.no_rows()
        first_row = first_row or rows[0][1]
    return tables.no_text_column(first_row) if first_row else limits.unreadable("It has no rows.")


def _rows(sheet: Any, counted: Iterator[int]) -> Iterator[tables.Row]:
    """Those that have a cell. openpyxl makes up the rest, down to a stray cell in the last row."""
    sheet.reset_dimensions()  # Some programs state too few rows, and others all that there can be.
    blank = None
    rows = sheet.iter_rows(max_col=limits.MAX_COLUMNS + 1, values_only=True)
    for number, values in enumerate(rows, 1):
        if next(counted) > limits.MAX_LINES:
            raise limits.too_large(
                f"{limits.MAX_LINES:,} rows, counting each sheet to its last cell"
            )
        if values is blank:
            continue
        filled = [place for place, value in enumerate(values, 1) if value is not None]
        if filled:
            yield number, [_plain(value) for value in values[: filled[-1]]]
        else:
            blank = values


def _plain(value: object) -> object:
    if isinstance(value, datetime) and value.time() == time.min:
        value = value.date()
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, str):
        from openpyxl.utils.escape import unescape

        return unescape(value).replace("\r\n", "\n")
    return str(value) if isinstance(value, timedelta) else value

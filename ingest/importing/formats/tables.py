"""Read CSV and TSV, and the rows of any table that has a header."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import IO, Any

from accounts.base.errors import Invalid
from accounts.base.inputs import printable
from ingest.importing import limits
from ingest.importing.formats import columns
from ingest.importing.formats.decoding import lines_of
from ingest.importing.formats.entries import Entries, Reading, keyword, refused
from ingest.interchange.formulas import unguarded
from memory.kinds import Kind
from memory.text.secrets import redact

HEADER_WITHIN = 30
_DELIMITERS = "\t;,|"
_TOTALS = ("total", "totals", "total:", "grand total", "sum")
_MARKDOWN = re.compile(r"^[^\S\n]*+(?:[-*+•] |```|\|)", re.MULTILINE)

Row = tuple[int, list[Any] | None]
"""A line and its cells, or None if they cannot be told apart."""

csv.field_size_limit(limits.MAX_RECORD_CHARS)


def delimiter_of(sample: str, reading: Reading) -> str | None:
    """If this is a table. One with no column of text is refused, not taken for prose."""
    lines = sample.splitlines(keepends=True)[:200]
    is_named_so = reading.filename.lower().endswith((".csv", ".tsv"))
    tables = {one: _filled(_rows(lines, one)) for one in _DELIMITERS}
    headers = [
        (len(cells), -number, delimiter)
        for delimiter, rows in tables.items()
        for number, cells in _headers(rows[:HEADER_WITHIN])
        if is_named_so or _leads_table(lines[: rows[number][0]], rows[number:])
    ]
    if headers:
        return max(headers, key=lambda header: header[:2])[2]
    widest = max(tables.values(), key=lambda rows: len(rows[0][1]) if rows else 0)
    if widest and (is_named_so or _is_plainly_a_table(widest)):
        raise no_text_column(widest[0][1])
    return None


def no_text_column(cells: list[Any]) -> Invalid:
    first = printable(redact(", ".join(str(cell) for cell in cells if cell)).text, 200)
    return limits.unreadable(
        f"No column is headed {columns.TEXT_NAMES}; rename one. The first row has: {first}"
    )


def no_rows() -> Invalid:
    return limits.unreadable("It has a header, and no rows under it.")


def has_header(rows: Iterable[Row]) -> bool:
    return any(_headers(rows))


def read_delimited(text: IO[str], delimiter: str) -> Entries:
    entries = read_rows(_rows(lines_of(text), delimiter))
    if (first := next(entries, None)) is None:
        raise no_rows()
    yield first
    yield from entries


def read_rows(rows: Iterable[Row]) -> Entries:
    """Whatever stands above the header is a title. With no header, it gives nothing."""
    filled = (row for row in rows if row[1] is None or any(map(_has_value, row[1])))
    opening = list(islice(filled, HEADER_WITHIN))
    headers = list(_headers(opening))
    if not headers:
        return
    # A title may be "Notes", or "Description:" and a few words.
    first = next((one for one in headers if _width(one[1]) > 1), headers[0])
    adjacent = [first, *(one for one in headers if one[0] == first[0] + 1)]
    place, header = max(adjacent, key=lambda one: _width(one[1]))
    if any(map(_has_value, header[limits.MAX_COLUMNS :])):
        raise limits.too_large(f"{limits.MAX_COLUMNS} columns")
    names = _names(header[: limits.MAX_COLUMNS])
    named = columns.fields_of(names)
    for line, cells in chain(opening[place + 1 :], filled):
        if cells is None:
            yield refused(line, "A quotation mark opens a cell here, and none closes it.")
        elif any(map(_has_value, cells[len(names) :])):
            problem = f"It has {len(cells)} cells and the header {len(names)}"
            yield refused(line, f"{problem}; put quotation marks round a cell with a separator.")
        elif keyword(cells[0]) in _TOTALS:
            yield refused(line, "It is a row of totals.")
        elif cells != header:
            yield columns.entry(line, dict(zip(names, map(_value, cells), strict=False)), named)


def _rows(lines: Iterable[str], delimiter: str) -> Iterator[Row]:
    """A quotation mark that is never closed costs its own row, and not all that follow."""
    source, number = iter(lines), 1
    first = next(source, "")
    while first:
        taken = [first]
        try:
            if not first.isspace():
                yield number, _cells(_continued(taken, source), delimiter)
            first = next(source, "")
        except csv.Error:
            # A cell opened in any of these would run into the same fault, so none is read far
            # again. Only the line with the fault may begin a row of several lines.
            first = taken.pop() if len(taken) > 1 else next(source, "")
            yield from enumerate((_alone(line, delimiter) for line in taken), number)
        number += len(taken)


def _continued(taken: list[str], source: Iterator[str]) -> Iterator[str]:
    """A row's first line, and as many more as are asked for, which are added to `taken`."""
    yield taken[0]
    size = 0
    while size < limits.MAX_RECORD_CHARS and (line := next(source, "")):
        taken.append(line)
        size += len(line)
        yield line


def _cells(lines: Iterable[str], delimiter: str) -> list[str]:
    return next(csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=True))


def _alone(line: str, delimiter: str) -> list[str] | None:
    try:
        return _cells([line], delimiter)
    except csv.Error:
        return _loosely(line, delimiter)


def _loosely(line: str, delimiter: str) -> list[str] | None:
    """For a line with spaces after a quoted cell, or with a text that only begins with a quote."""
    if line.count('"') % 2:
        return None
    trimmed = re.sub(rf'" +(?={re.escape(delimiter)}|$)', '"', line)
    try:
        return _cells([trimmed], delimiter)
    except csv.Error:
        return line.rstrip("\n").split(delimiter)


def _filled(rows: Iterable[Row]) -> list[tuple[int, list[Any]]]:
    return [(line, cells) for line, cells in rows if cells and any(map(_has_value, cells))]


def _headers(rows: Iterable[Row]) -> Iterator[tuple[int, list[Any]]]:
    """A row under one as wide is data, even if a cell of it says "decision" or "note"."""
    widest = 0
    for number, (_, cells) in enumerate(rows):
        names = [str(cell) for cell in cells or () if _has_value(cell)]
        text = columns.fields_of(names).get("text")
        is_data = widest >= len(names) and (widest > 2 or (widest > 1 and text in Kind.values))
        if cells and text and not is_data and all(len(name) <= 80 for name in names):
            yield number, cells
        widest = max(widest, len(names))


def _leads_table(above: list[str], rows: list[tuple[int, list[Any]]]) -> bool:
    """A line of prose may have "notes" between two commas, but no columns go on below it."""
    (_, header), *below = rows
    if _MARKDOWN.search("".join(above)):
        return False
    if len(header) == 1:
        if _MARKDOWN.search("\n".join(cells[0] for _, cells in below)):
            return False
        is_first = not "".join(above[:-1]).strip()
        return is_first and not above[-1].startswith("#") and not above[-1].strip().endswith(":")
    fitting = sum(1 < len(cells) <= len(header) for _, cells in below)
    return all(len(cell.split()) <= 4 for cell in header) and 2 * fitting >= len(below)


def _is_plainly_a_table(rows: list[tuple[int, list[Any]]]) -> bool:
    (_, header), *below = rows
    has_names = len(header) > 1 and all(re.fullmatch(r"\w+", cell) for cell in header)
    return has_names and bool(below) and all(len(cells) == len(header) for _, cells in below[:20])


def _names(header: list[Any]) -> list[str]:
    names: list[str] = []
    for number, cell in enumerate(header, 1):
        name = str(cell).strip() if _has_value(cell) else f"column {number}"
        names.append(f"{name} ({number})" if name in names else name)
    return names


def _width(cells: list[Any]) -> int:
    return sum(map(_has_value, cells))


def _has_value(cell: object) -> bool:
    return cell is not None and bool(str(cell).strip())


def _value(cell: object) -> object:
    return unguarded(cell).strip() if isinstance(cell, str) else cell

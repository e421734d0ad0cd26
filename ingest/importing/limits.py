"""Past any of these, a file is refused whole. docs/import.md states them."""

from accounts.base.errors import Invalid, TooLarge

MAX_UNPACKED_BYTES = 2**30
MAX_WORKBOOK_BYTES = 2**27
"""Unpacked. A workbook's strings are all read into memory."""
MAX_RECORD_CHARS = 2**24
MAX_MEMORIES = 200_000
MAX_MIRRORED = 1000
MAX_MIRRORED_CHARS = 500_000
"""Of one file that is synced, which takes one transaction."""
MAX_RECORDS = 3_000_000
MAX_LINES = 10_000_000
"""Blank ones too. In a workbook, the rows of all sheets down to their last cells."""
MAX_COLUMNS = 200
MAX_DEPTH = 32
MAX_ALIASED_CHARS = 1_000_000
"""What all of a YAML file's aliases may stand for."""
MAX_SPELT_OUT_BYTES = 2**31
"""All records, when each has its own copy of what they share, such as a heading or a cell."""
MAX_READING_SECONDS = 900
MAX_READING_BYTES = 2**31
"""Of memory."""


def unreadable(message: str) -> Invalid:
    return Invalid(message, field="file")


def too_large(what: str) -> TooLarge:
    return TooLarge(f"It has more than {what}; split it into smaller files.", field="file")


def too_deep(line: int) -> Invalid:
    return unreadable(f"Line {line} is nested more than {MAX_DEPTH} levels deep.")


def too_long(line: int) -> TooLarge:
    message = f"The record at line {line} has more than {MAX_RECORD_CHARS:,} characters."
    return TooLarge(message, field="file")

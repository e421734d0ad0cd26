"""A repository's files, as `git ls-tree` lists them."""

import codecs
import re
from bisect import bisect_left
from collections.abc import Mapping
from functools import cached_property

from accounts.base.errors import Invalid, TooLarge

MAX_FILES = 500_000
MAX_PATH_CHARS = 4096

_ENTRY = re.compile(rb"\d{6} (?:blob|commit|tree) ([0-9a-f]{4,64})\t([^\t\0]+)")
_ESCAPE = re.compile(rb'\\(?:[0-3][0-7]{2}|[abfnrtv"\\])')
_HOW = "send the output of `git ls-tree -r HEAD`, with curl's --data-binary"


class Files:
    """Found by the partial or absolute paths that people write, however many share a name."""

    def __init__(self, blobs: Mapping[str, str]) -> None:
        self.blobs = blobs

    def find(self, anchor: str) -> str | None:
        """None if several files fit, since a guess would mark the wrong memories."""
        if anchor in self.blobs:
            return anchor
        if anchor.startswith(("/", "~")) or ":/" in anchor:
            endings = (anchor[place + 1 :] for place, one in enumerate(anchor) if one == "/")
            return next((path for path in endings if path in self.blobs), None)
        fitting = _first_two(self._backwards, f"/{anchor}"[::-1])
        return fitting[0][::-1] if len(fitting) == 1 else None

    def has_folder(self, folder: str) -> bool:
        return bool(_first_two(self._forwards, f"{folder}/"))

    @cached_property
    def _forwards(self) -> list[str]:
        return sorted(self.blobs)

    @cached_property
    def _backwards(self) -> list[str]:
        return sorted(path[::-1] for path in self.blobs)


def _first_two(ordered: list[str], prefix: str) -> list[str]:
    place = bisect_left(ordered, prefix)
    return [one for one in ordered[place : place + 2] if one.startswith(prefix)]


def parse(listing: bytes) -> dict[str, str]:
    blobs = {}
    if listing.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):  # Windows PowerShell's.
        listing = listing.decode("utf-16", errors="replace").encode()
    if max(map(listing.count, (b"\0", b"\n", b"\r"))) > MAX_FILES:
        raise TooLarge(f"List at most {MAX_FILES:,} files.", field="body")
    lines = (
        listing.split(b"\0")
        if b"\0" in listing
        else listing.removeprefix(codecs.BOM_UTF8).splitlines()
    )
    for number, line in enumerate(lines, start=1):
        if entry := _ENTRY.fullmatch(line):
            blobs[_path(entry[2], number)] = entry[1][:12].decode()
        elif line.strip():
            raise Invalid(f"Line {number} is not a file's entry; {_HOW}.", field="body")
    if not blobs:  # A failed git command must not mark every file as gone.
        raise Invalid(f"No files are listed; {_HOW}.", field="body")
    return blobs


def _path(listed: bytes, line: int) -> str:
    # Quoted, a character takes at most 16 bytes.
    path = _unquote(listed) if len(listed) <= 16 * MAX_PATH_CHARS + 2 else None
    if path is None or len(path) > MAX_PATH_CHARS:
        message = f"The path in line {line} has more than {MAX_PATH_CHARS:,} characters."
        raise Invalid(message, field="body")
    return path


def _unquote(path: bytes) -> str:
    """git puts a path with unusual bytes in quotes, with C's escapes."""
    if path.startswith(b'"') and path.endswith(b'"'):
        path = _ESCAPE.sub(
            lambda one: one[0].decode("unicode_escape").encode("latin-1"), path[1:-1]
        )
    return path.decode(errors="replace").replace("\0", "")

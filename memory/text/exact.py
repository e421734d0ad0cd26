"""Things whose parts mean little apart: versions, dates, addresses, paths and qualified names."""

import regex

from memory.text.terms import fold

MAX_CHARS = 200
MAX_PATH_ENDINGS = 5

_PART = r"[\p{Latin}\p{Cyrillic}\d_]++"
_JOINED = regex.compile(rf"{_PART}(?:(?:[-.@+]|::?|[\])]?[/\\][\[(.]?){_PART})*+")
_IS_EXACT = regex.compile(r"\w\w\.\w|\d\.\d|[:@/\\]|\d-\d")
_SEGMENT_BREAK = regex.compile(r"[/@:+]|(?<=-\d\d)t(?=\d\d:)|(?<=[a-z])-(?=v?\d+\.\d)")
_VERSION_MARK = regex.compile(r"^v(?=\d+\.\d)")


def exact_things(text: str) -> list[str]:
    """Each as it is written, but for case and the `v` of a version."""
    found = (one for one in _JOINED.findall(text) if not one.isalnum() and len(one) <= MAX_CHARS)
    return [_plain(one) for one in found if _IS_EXACT.search(one)]


def with_parts(thing: str) -> list[str]:
    """The ways to name it: `db.internal:5432` by its host, and a path by its last segments."""
    segments = thing.split("/")
    starts = range(max(len(segments) - MAX_PATH_ENDINGS, 1), len(segments) - 1)
    endings = ["/".join(segments[start:]) for start in starts]
    parts = [_plain(part) for part in _SEGMENT_BREAK.split(thing) if _IS_EXACT.search(part)]
    return list(dict.fromkeys([thing, *endings, *parts]))


def _plain(thing: str) -> str:
    return _VERSION_MARK.sub("", fold(thing).replace("\\", "/"))

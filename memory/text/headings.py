"""A memory's `heading` is the path of headings above it, such as "Testing > Fixtures"."""

from collections.abc import Iterable

SEPARATOR = " > "
MAX_TITLE_CHARS = 200
MAX_CHARS = 600


def join(titles: Iterable[str]) -> str:
    """Where the path is too long, the nearest headings are kept."""
    kept = [" ".join(title[:MAX_TITLE_CHARS].split()) for title in titles if title.strip()]
    while len(SEPARATOR.join(kept)) > MAX_CHARS:
        del kept[0]
    return SEPARATOR.join(kept)


def split(heading: str) -> list[str]:
    return heading.split(SEPARATOR) if heading else []

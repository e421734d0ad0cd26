"""Whether a memory's `paths` cover the files that are being worked on."""

from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

import regex

MAX_ALTERNATIVES = 32

_BRACES = regex.compile(r"\{([^{}]*+)\}")
_ABSOLUTE = regex.compile(r"[/~]|[A-Za-z]:/")


def tidy(path: str) -> str:
    return path.replace("\\", "/").removeprefix("./")


def covering(globs: Iterable[str], files: Sequence[str]) -> list[str]:
    """The globs that match one of the files, or a folder that it is in."""
    split = [(bool(_ABSOLUTE.match(file)), file.strip("/").split("/")) for file in files]
    return [
        glob
        for glob in globs
        if any(_matches(one, *file) for one in _alternatives(glob) for file in split)
    ]


def _alternatives(glob: str) -> list[str]:
    """`*.{ts,tsx}` is two globs."""
    globs = [glob]
    while len(globs) < MAX_ALTERNATIVES and any(map(_BRACES.search, globs)):
        globs = [expanded for one in globs for expanded in _expand_first(one)]
    return globs[:MAX_ALTERNATIVES]


def _expand_first(glob: str) -> list[str]:
    if not (found := _BRACES.search(glob)):
        return [glob]
    return [glob[: found.start()] + one + glob[found.end() :] for one in found[1].split(",")]


def _matches(glob: str, is_absolute: bool, names: Sequence[str]) -> bool:
    """A glob with no slash matches at any depth, and any may start within an absolute path."""
    reached = set(range(len(names))) if is_absolute or "/" not in glob else {0}
    for part in glob.strip("/").split("/"):
        if part in ("**", ".", ""):
            reached = set(range(min(reached), len(names) + 1)) if part == "**" else reached
        else:
            reached = {n + 1 for n in reached if n < len(names) and _is_named(names[n], part)}
        if not reached:
            return False
    return True


def _is_named(name: str, part: str) -> bool:
    """A folder may really be called `[id]`."""
    return name == part or fnmatchcase(name, part)

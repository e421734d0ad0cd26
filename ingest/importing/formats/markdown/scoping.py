"""Where a file's rules apply, from its place in the repository and from its front matter."""

from collections.abc import Mapping
from typing import Any

import regex

_GLOB_SETTINGS = ("globs", "applyTo", "paths")  # Cursor's, Copilot's and Claude Code's.
_GLOB = regex.compile(r"(?:\{[^{}]*+\}|[^,])++")
_EVERYTHING = {"*", "**", "**/*"}
_INSTRUCTION_FILE = regex.compile(
    r"""(?P<folder>(?:[^/]++/)*?)(?:
        \.(?:cursor|claude|windsurf)/rules/.+ | \.github/instructions/.+
        | \.github/copilot-instructions\.md | \.(?:cursor|windsurf|cline)rules
        | (?:\.claude/)?(?:agents?|claude|gemini)(?:\.local|\.override)?\.md
    )""",
    regex.VERBOSE | regex.IGNORECASE,
)
_OUTSIDE = regex.compile(r"^(?:[/~]|[A-Za-z]:)|(?:^|/)\.\./")


def scope_of(filename: str, settings: Mapping[str, str]) -> dict[str, Any]:
    """The fields that all of the file's rules share."""
    folder = folder_of(filename)
    is_always = settings.get("alwaysApply", "").lower() == "true"
    globs = [] if is_always else _globs(settings)
    paths = [_within(folder, glob) for glob in globs] or ([folder] if folder else [])
    return ({"paths": paths} if paths else {}) | ({"standing": True} if is_always else {})


def folder_of(filename: str) -> str:
    """The folder that an instruction file governs, with its slash. Empty for the whole project."""
    filename = filename.replace("\\", "/").removeprefix("./")
    found = not _OUTSIDE.search(filename) and _INSTRUCTION_FILE.fullmatch(filename)
    return found["folder"] if found else ""


def _globs(settings: Mapping[str, str]) -> list[str]:
    listed = ",".join(_without_brackets(settings.get(name, "")) for name in _GLOB_SETTINGS)
    globs = [glob for found in _GLOB.findall(listed) if (glob := found.strip("\"' "))]
    return [] if _EVERYTHING.intersection(globs) else globs


def _without_brackets(value: str) -> str:
    return value[1:-1] if value.startswith("[") and value.endswith("]") else value


def _within(folder: str, glob: str) -> str:
    if not folder or glob.startswith(folder):
        return glob
    return folder + (glob.removeprefix("./").lstrip("/") if "/" in glob else f"**/{glob}")

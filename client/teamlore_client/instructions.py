"""A repository's instruction files and decision records, and which an editor loads by itself."""

from __future__ import annotations

import re
from contextlib import suppress
from pathlib import Path
from typing import Iterable, Iterator

from teamlore_client.editors.editor import Editor

MAX_LOADED = 100

_MIRRORED = re.compile(
    r"""(?:^|/)(?: (?:AGENTS|CLAUDE|GEMINI)\.md | \.cursorrules | \.windsurfrules
    | \.cursor/rules/.+\.mdc? | \.claude/rules/.+\.md
    | \.github/copilot-instructions\.md | \.github/instructions/.+\.instructions\.md
    | (?i:(?:adrs?|decisions|decision[-_]records|architecture[-_]decisions)/
      (?:[^/]+/)*(?:adr[-_]?)?\d[^/]*\.md) )$""",
    re.VERBOSE,
)
_NOT_OURS = re.compile(
    r"(?:^|/)(?:node_modules|vendor|third[-_]party|site-packages|testdata|fixtures|tests?/data)/"
    r"|/[\d_-]*(?:adr[-_])?template\.md$"
)
_IMPORT = re.compile(r"(?<!\S)@([\w./-]+\w)")
_CODE = re.compile(r"(?s)```.*?```|`[^`\n]*`")


def is_mirrored(path: str) -> bool:
    return bool(_MIRRORED.search(path)) and not _NOT_OURS.search(path)


def loaded_by(editor: Editor, root: Path, start: Path, touched: Iterable[str]) -> list[str]:
    """By the names under which they are mirrored, so a link counts as the file that it leads to."""
    folders = [start, *((root / path).parent for path in touched if editor.loads_on_the_way)]
    on_the_way = {one for folder in folders for one in (folder, *folder.parents)}
    files = [file for pattern in editor.own_files for file in sorted(root.glob(pattern))]
    for folder in sorted(one for one in on_the_way if one == root or root in one.parents):
        for choices in editor.nested_files:
            files += [folder / name for name in choices.split("|") if (folder / name).is_file()][:1]
    names: dict[str, None] = {}
    while files and len(names) < MAX_LOADED:
        file = files.pop(0)
        if (name := relative(file, root)) and name not in names:
            names[name] = None
            files += _imports(file) if editor.follows_imports else []
    return list(names)


def relative(file: Path, root: Path) -> str | None:
    """None unless it is a file of the repository."""
    with suppress(OSError, ValueError, RuntimeError):
        if file.is_file():
            return file.resolve().relative_to(root).as_posix()
    return None


def _imports(file: Path) -> Iterator[Path]:
    text = _CODE.sub("", file.read_text("utf-8-sig", "replace"))
    return (file.parent / name for name in _IMPORT.findall(text))

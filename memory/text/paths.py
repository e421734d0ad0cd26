"""File paths in a text."""

import regex

MAX_PATHS = 20

_EXTENSIONS = (
    "c cc cfg conf cpp cs css env ex exs go gradle h hpp html ini java js json jsx kt lock md mjs"
    " php proto py rb rs scala scss sh sql svelte swift tf toml ts tsx txt vue xml yaml yml"
)
# Web frameworks name routes `[id]`, `[[...slug]]`, `(group)` and `$id`. Elsewhere those are prose.
_ROUTE = (
    r"(?<=/)(?:\[{1,2}[\w.=-]{1,60}+\]{1,2}|\([\w.-]{1,60}+\)(?=[/\w]))|(?<=[/.])\$(?=[a-z.])"
    r"|\[[\w.]{1,60}+\](?=/|\.[a-z]{2})"
)
_PIECE = regex.compile(rf"(?:[\w./\\@:+~-]|{_ROUTE}){{3,300}}+")
_WITH_EXTENSION = regex.compile(r"(?:[^/]*+/)++(?:[^/]*\.[A-Za-z]\w{0,9}|\.\w+)")
_BARE_NAME = regex.compile(
    rf"[\w.\[\]-]+\.(?:{'|'.join(_EXTENSIONS.split())})|(?:.*/)?(?:Dockerfile|Makefile|Gemfile)"
)
_FOLDER = regex.compile(r"(?:[\w.()\[\]-]++/)++|(?:[\w.()\[\]-]++/){2,}+[\w\[\]-]++")
_LINE_NUMBER = regex.compile(r"(?::\d++){1,3}+$|::\w++$")
_NOT_FILES = regex.compile(r"(?:node|next|vue|nuxt|three|d3|express)\.js", regex.IGNORECASE)


def paths_in(text: str) -> list[str]:
    """Anything shaped like a path. Those that no repository has are never matched, and harmless."""
    found: dict[str, None] = {}
    for piece in _PIECE.findall(text):
        if "://" in piece or not (
            "." in piece[:-1] or "/" in piece or "\\" in piece or "file" in piece
        ):
            continue
        path = _LINE_NUMBER.sub("", piece.rstrip(".:")).replace("\\", "/").removeprefix("./")
        shaped = (
            _WITH_EXTENSION.fullmatch(path) or _BARE_NAME.fullmatch(path) or _FOLDER.fullmatch(path)
        )
        if shaped and not _NOT_FILES.fullmatch(path):
            found[path] = None
        if len(found) == MAX_PATHS:
            break
    return list(found)

"""The settings between two lines of dashes at the top of a file."""

import regex

_BLOCK = regex.compile(
    r"\s*+---[ \t]*+\n(?P<lines>(?:(?!---[ \t]*+$).*+\n){0,200}+)---[ \t]*+$", regex.M
)
_FIELD = regex.compile(r"(?P<name>[\w-]++):(?P<value>.*)")
_COMMENT = regex.compile(r"(?:^|\s)#\s.*")


def split(text: str) -> tuple[dict[str, str], str]:
    """Read by line, because what Cursor writes there (`globs: *.ts`) is not valid YAML.

    A list's items are joined by commas. In the text that is left, lines keep their numbers.
    """
    block = _BLOCK.match(text)
    lines = [_COMMENT.sub("", line) for line in block["lines"].split("\n")] if block else []
    lines = [line for line in lines if line.strip()]
    if not (block and lines and _FIELD.match(lines[0])):
        return {}, text
    settings: dict[str, str] = {}
    for line in lines:
        if found := _FIELD.match(line):
            name = found["name"]
            settings[name] = _unquoted(found["value"]).lstrip(">|")
        elif line.lstrip().startswith("- "):
            item = _unquoted(line.lstrip()[2:])
            settings[name] = f"{settings[name]}, {item}" if settings[name] else item
        else:
            settings[name] = f"{settings[name]} {line.strip()}".strip()
    rest = "\n" * block[0].count("\n") + text[block.end() :]
    return {name: value for name, value in settings.items() if value}, rest


def _unquoted(value: str) -> str:
    return value.strip().strip("\"'")

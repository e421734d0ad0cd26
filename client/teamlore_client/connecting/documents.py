"""Editing a settings file in place, so that its comments, order and layout stay."""

from __future__ import annotations

import json
import re
from typing import Any, Iterator, NamedTuple, Sequence

import tomlkit

Path = Sequence[Any]
"""Names, and places in lists."""

_TOKEN = re.compile(
    r'(?P<skip>[\s\ufeff]+|//[^\r\n]*|/\*.*?\*/)|"(?:[^"\\]|\\.)*"|[^\s"\[\]{}:,/]+|.', re.DOTALL
)


class Toml:
    def __init__(self, text: str) -> None:
        self._document: Any = tomlkit.parse(text)
        self._ending = text[len(text.rstrip()) :] or "\n"

    @property
    def text(self) -> str:
        text = self._document.as_string().rstrip()
        return text and text + self._ending

    @property
    def value(self) -> Any:
        return self._document.unwrap()

    def put(self, path: Path, value: Any) -> None:
        self._at(path[:-1])[path[-1]] = tomlkit.table(True) if value == {} else value

    def remove(self, path: Path) -> None:
        del self._at(path[:-1])[path[-1]]

    def _at(self, path: Path) -> Any:
        node = self._document
        for name in path:
            node = node[name]
        return node


class Node(NamedTuple):
    value: Any
    start: int
    end: int
    items: dict[Any, Item]


class Item(NamedTuple):
    start: int
    node: Node
    comma: int | None


class Jsonc:
    """JSON, with the comments and final commas that editors allow."""

    def __init__(self, text: str) -> None:
        self.text = text if _tokens(text) else text + "{}\n"
        if not isinstance(self.value, dict):
            raise ValueError("it is not a JSON object")
        self._newline = "\r\n" if "\r\n" in text else "\n"
        self._step = next(iter(re.findall(r'(?m)^[ \t]+(?=")', text)), "  ")

    @property
    def value(self) -> Any:
        return self._at([]).value

    def put(self, path: Path, value: Any) -> None:
        """In a list, a place past the end appends."""
        parent, depth = self._at(path[:-1]), len(path)
        lead = self._newline + self._step * depth
        written = json.dumps(value, indent=self._step, ensure_ascii=False).replace("\n", lead)
        if old := parent.items.get(path[-1]):
            self._splice(old.node.start, old.node.end, written)
            return
        name = f"{json.dumps(path[-1])}: " if isinstance(parent.value, dict) else ""
        last = next(reversed(parent.items.values()), None)
        close = parent.end - 1
        place = len(self.text[:close].rstrip())
        comma = "," if last and last.comma else ""
        is_bare = place == close and not last
        closing = self._newline + self._step * (depth - 1) if is_bare else ""
        self._splice(place, place, f"{lead}{name}{written}{comma}{closing}")
        if last and not last.comma:
            self._splice(last.node.end, last.node.end, ",")

    def remove(self, path: Path) -> None:
        parent = self._at(path[:-1])
        item, items = parent.items[path[-1]], list(parent.items.values())
        if item.comma:
            self._splice(item.comma, item.comma + 1, "")
        ends_a_line = self.text[item.node.end :].startswith(("\n", "\r"))
        start = len(self.text[: item.start].rstrip())
        follows_comment = "//" in self.text[self.text.rfind("\n", 0, start) + 1 : start]
        self._splice(
            item.start if follows_comment and not ends_a_line else start, item.node.end, ""
        )
        if not item.comma and len(items) > 1 and (comma := items[-2].comma):
            self._splice(comma, comma + 1, "")
        parent = self._at(path[:-1])
        if not self.text[parent.start + 1 : parent.end - 1].strip():
            self._splice(parent.start + 1, parent.end - 1, "")

    def _splice(self, start: int, end: int, text: str) -> None:
        self.text = self.text[:start] + text + self.text[end:]

    def _at(self, path: Path) -> Node:
        tokens = iter(_tokens(self.text))
        try:
            node = _node(next(tokens), tokens)
        except StopIteration:
            raise ValueError("it ends too soon") from None
        if extra := next(tokens, None):
            raise _unexpected(extra)
        for name in path:
            node = node.items[name].node
        return node


def _tokens(text: str) -> list[re.Match[str]]:
    return [token for token in _TOKEN.finditer(text) if not token["skip"]]


def _node(first: re.Match[str], tokens: Iterator[re.Match[str]]) -> Node:
    closing = {"{": "}", "[": "]"}.get(first[0])
    if closing is None:
        return Node(_scalar(first), first.start(), first.end(), {})
    items: dict[Any, Item] = {}
    token = next(tokens)
    while token[0] != closing:
        start, name = token.start(), len(items)
        if closing == "}":
            if not token[0].startswith('"') or next(tokens)[0] != ":":
                raise _unexpected(token)
            name, token = _scalar(token), next(tokens)
        node, token = _node(token, tokens), next(tokens)
        if token[0] not in (",", closing):
            raise _unexpected(token)
        items.pop(name, None)  # Of two with one name, the later counts.
        items[name] = Item(start, node, token.start() if token[0] == "," else None)
        token = next(tokens) if token[0] == "," else token
    values = {name: item.node.value for name, item in items.items()}
    return Node(
        values if closing == "}" else list(values.values()), first.start(), token.end(), items
    )


def _scalar(token: re.Match[str]) -> Any:
    try:
        return json.loads(token[0])
    except ValueError:
        raise _unexpected(token) from None


def _unexpected(token: re.Match[str]) -> ValueError:
    line = token.string.count("\n", 0, token.start()) + 1
    return ValueError(f"it is not valid JSON at line {line}")

"""Read instruction files and other Markdown or text, as one memory for each rule."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice, pairwise
from typing import IO, Any

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from ingest.importing import limits
from ingest.importing.formats.decoding import lines_of
from ingest.importing.formats.entries import Entries, Entry, Reading

LINES_AT_ONCE = 2000
MAX_BLOCK_LINES = 64_000
MAX_HEADING_CHARS = 300

_PARSER = MarkdownIt("commonmark").disable(["inline", "reference"])
_MARKER = re.compile(r"\s*(?:[-*+]|\d{1,9}[.)])(?:[ \t]+|$)")
_BULLET = re.compile(r"\s*[•◦▪‣·–—]\s+")
_FIELD = re.compile(r"([\w-]+):(?:\s+(.*))?$")
_NEGATION = re.compile(r"\b(?:never|not?|don['’]?t|avoid|forbidden|prohibited|banned)\b", re.I)
_MARKUP = re.compile(r"<!--.*?(?:-->|\Z)|</?[\w-]+(?:\s[^<>]*)?>", re.DOTALL)
_LISTS = ("bullet_list", "ordered_list")


@dataclass
class _Block:
    type: str
    line: int
    text: str
    level: str = ""


@dataclass
class _Rule:
    line: int
    text: str
    heading: str


def read(text: IO[str], reading: Reading) -> Entries:
    lines = (line.rstrip("\n") for line in lines_of(text))
    opening = list(islice(lines, 100))
    settings, length = _front_matter(opening)
    blocks = _with_rule_headings(_blocks(chain(opening[length:], lines), length + 1))
    for rule in _rules(blocks, str(settings.get("description", ""))):
        reading.found("markdown")
        heading = " ".join(rule.heading.split())[:MAX_HEADING_CHARS]
        yield Entry(rule.line, {"text": rule.text, "heading": heading, "metadata": settings})


def _front_matter(lines: list[str]) -> tuple[dict[str, Any], int]:
    """Read by line, because what Cursor writes there (`globs: *.ts`) is not valid YAML."""
    marks = [number for number, line in enumerate(lines) if line.strip()][:1]
    marks += [number for number, line in enumerate(lines) if line.rstrip() == "---"][:2]
    if len(marks) < 3 or marks[0] != marks[1] or not _FIELD.match(lines[marks[0] + 1]):
        return {}, 0
    settings: dict[str, str] = {}
    for line in lines[marks[1] + 1 : marks[2]]:
        if found := _FIELD.match(line):
            name = found[1]
            settings[name] = (found[2] or "").strip().strip("\"'")
        else:
            settings[name] = f"{settings[name]} {line.strip()}".strip()
    return {name: value for name, value in settings.items() if value}, marks[2] + 1


def _blocks(lines: Iterator[str], first_line: int) -> Iterator[_Block]:
    """A piece at a time. Each piece's last block may go on, so it is read again with the next."""
    piece: list[str] = []
    while True:
        more = list(islice(lines, max(LINES_AT_ONCE, len(piece))))
        piece += more
        is_last = len(more) < LINES_AT_ONCE
        blocks = list(_parse(piece, first_line))
        yield from blocks if is_last else blocks[:-1]
        if is_last:
            return
        done = blocks[-1].line - first_line if blocks else len(piece)
        piece, first_line = piece[done:], first_line + done
        if len(piece) >= MAX_BLOCK_LINES:
            raise limits.too_large(f"{MAX_BLOCK_LINES:,} lines in the block at line {first_line}")


def _parse(lines: list[str], first_line: int) -> Iterator[_Block]:
    for top in SyntaxTreeNode(_PARSER.parse("\n".join(lines))).children:
        for node in top.children if top.type in _LISTS else [top]:
            start, end = node.map or (0, 0)
            if node.type == "paragraph":
                yield from _statements(lines[start:end], first_line + start)
            elif (
                node.markup == "-"
                and node.type == "heading"
                and _is_prose(node.children[0].content)
            ):
                yield from _statements(
                    lines[start : end - 1], first_line + start
                )  # A divider follows.
            elif node.type == "heading":
                yield _Block("heading", first_line + start, node.children[0].content, node.tag)
            elif node.type == "list_item":
                yield _Block("item", first_line + start, _without_marker(lines[start:end]))
            else:
                yield _Block(node.type, first_line + start, "\n".join(lines[start:end]).rstrip())


def _is_prose(text: str) -> bool:
    return "\n" in text or text.endswith((".", "!"))


def _with_rule_headings(blocks: Iterator[_Block]) -> Iterator[_Block]:
    """A heading of a few words with nothing under it is a rule, as "### Always use pnpm" is."""
    for block, after in pairwise(chain(blocks, [_Block("heading", 0, "")])):
        is_bare = block.type == after.type == "heading" and after.level <= block.level
        is_rule = is_bare and block.level != "h1" and len(block.text.split()) >= 3
        yield _Block("paragraph", block.line, block.text) if is_rule else block


def _statements(lines: list[str], first_line: int) -> Iterator[_Block]:
    """Plain text may have a rule on each line, which Markdown takes for one paragraph."""
    holds_key = any("PRIVATE KEY" in line for line in lines)  # Redaction knows only a whole one.
    is_one_a_line = not holds_key and not any(_goes_on(*pair) for pair in pairwise(lines))
    starts = [n for n, line in enumerate(lines) if not n or is_one_a_line or _BULLET.match(line)]
    for start, end in pairwise([*starts, len(lines)]):
        text = "\n".join(lines[start:end]).strip()
        bullet = _BULLET.match(text)
        kind = "item" if bullet else "paragraph"
        yield _Block(kind, first_line + start, text[bullet.end() :] if bullet else text)


def _goes_on(line: str, after: str) -> bool:
    """A wrapped line stops in the middle of a sentence, where the next word would not have fit."""
    line = line.rstrip()
    if after[:1].islower() or after[:1] in " \t|":
        return True
    if line.endswith((*".!?。",)):
        return False
    filled = len(line) + len(after.split()[0]) if after[0] in "`[(" else len(line)
    return filled >= 70 or line.endswith((*",:;",))


def _without_marker(lines: list[str]) -> str:
    marker = _MARKER.match(lines[0])
    width = len(marker[0].expandtabs(4)) if marker else 0
    indent = re.compile(rf"\t| {{0,{width}}}")
    rest = (indent.sub("", line, count=1) for line in lines[1:])
    return "\n".join([lines[0][marker.end() if marker else 0 :], *rest]).strip()


def _rules(blocks: Iterator[_Block], heading: str) -> Iterator[_Rule]:
    """A rule is held back until the next block shows whether code, or a list, belongs to it."""
    held: _Rule | None = None
    lead_in, previous = "", ""
    for block in blocks:
        if held and _continues(held, previous, block):
            is_item = block.type == "item"
            held.text += f"\n- {block.text}" if is_item else f"\n\n{block.text}"
            previous = "bound" if is_item else block.type
            continue
        if held and previous == "paragraph" and block.type == "item" and _leads_in(held.text):
            lead_in = held.text.rpartition(". ")[2].strip("*_: ")
            held = None if _is_label(held.text) else held
        if held:
            yield held
        held, previous = None, block.type
        lead_in = lead_in if block.type == "item" else ""
        under = ": ".join(filter(None, [heading, lead_in]))
        if block.type == "heading":
            heading = block.text
        elif inner := _grouped(block, under):
            yield from inner
        elif _says_something(block):
            held = _Rule(block.line, block.text, under)
    if held:
        yield held


def _continues(held: _Rule, previous: str, block: _Block) -> bool:
    """The items under "Never do these:" would each say the opposite on their own."""
    if block.type == "item":
        return previous == "bound" or (previous == "paragraph" and _forbids(held.text))
    return block.type in ("fence", "code_block")


def _grouped(block: _Block, heading: str) -> list[_Rule]:
    """The rules of an item that is only a label for the list within it."""
    label, *rest = block.text.split("\n")
    is_group = block.type == "item" and rest and _MARKER.match(rest[0]) and _is_label(label)
    if not is_group or _forbids(label) or heading.count(": ") > limits.MAX_DEPTH:
        return []
    under = ": ".join(filter(None, [heading, label.strip("*_: ")]))
    return list(_rules(_parse(textwrap.dedent("\n".join(rest)).split("\n"), block.line + 1), under))


def _is_label(text: str) -> bool:
    """As "Testing:" and "**Testing**" are. A longer lead-in is a rule itself."""
    is_marked = text.rstrip("*_ ").endswith(":") or re.fullmatch(r"\*\*[^*.]+\*\*", text.strip())
    return bool(is_marked) and len(text.split()) <= 5


def _forbids(text: str) -> bool:
    last_sentence = text.rpartition(". ")[2]
    return _leads_in(text) and _NEGATION.search(last_sentence) is not None


def _leads_in(text: str) -> bool:
    return text.rstrip("*_ ").endswith(":") or _is_label(text)


def _says_something(block: _Block) -> bool:
    text = _MARKUP.sub("", block.text) if block.type == "html_block" else block.text
    return any(map(str.isalnum, text))

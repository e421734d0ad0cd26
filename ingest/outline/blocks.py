"""Read the lines of a text as blocks: paragraphs, list items, headings, table rows and code."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto

import regex

MIN_WRAPPED_CHARS = 45
BOLD_LEVEL = 7
"""A line in bold heads less than any "#" heading does."""

SpeakerOf = Callable[[str], tuple[str, int]]
"""The speaker that a line opens with, if any, and the length of the label."""

_LINE = regex.compile(r"^(?P<indent>[^\S\n]*+)(?P<content>\S[^\n]*+)", regex.MULTILINE)
_FENCE = regex.compile(r"(?P<marks>`{3,}+|~{3,}+)(?P<language>[^`]*+)$")
_MARKER = regex.compile(
    r"(?:> ?)*+(?:(?P<bullet>[-*+•◦▪‣·–—]|(?P<number>\d{1,9})[.)])\s++)?(?:\[(?P<box>[ xX])\]\s++)?"
)
_HEADING = regex.compile(r"(?P<hashes>#{1,6})\s++|\*\*(?=[^*.]{1,80}\*\*:?$)")
_UNDERLINE = regex.compile(r"={3,}+|-{3,}+")
_TAG = regex.compile(r"<(?P<closes>/)?(?P<name>[a-z][\w-]{0,40})(?:\s[^<>]{0,200})?>", regex.I)
_CLOSING_TAG = regex.compile(r"^[ \t]*+</([\w-]{1,41})>[ \t\r]*+$", regex.MULTILINE)
# Code and logs that were pasted without a fence.
_CODE_LINE = regex.compile(
    r"""\$\ | [{\[]++" | "[^"]{1,80}": | Traceback\ \( | File\ " | at\ [\w$.<>]++\ ?\( | @@ | <[/!?]
    | [\w.]{1,80}(?:Error|Exception):
    | [\d\ :.,TZ/\[\]-]{0,32}(?:DEBUG|INFO|WARN|ERROR|FATAL)\]?\s
    | (?:def|class|func|fn|function)\ \w++[(:] | (?:import|from)\ [\w.]++(?:$|\ import\ )
    | return\  | (?:const\ |let\ |var\ |export\ )?[\w.]++(?:=|\ =\ \S*[(\["'\d])
    | .*(?:\{|\);)$""",
    regex.VERBOSE,
)
_FIELD_VALUE = regex.compile(r"\S*\w")
_ENDS_SENTENCE = regex.compile(r"[.!?:。][\"'”)*`]{0,3}$")


class Role(Enum):
    PROSE = auto()
    HEADING = auto()
    TAG = auto()
    """A line such as <key_knowledge>, which heads all that stands before its closing tag."""
    CLOSING_TAG = auto()
    TABLE = auto()
    """One row."""
    CODE = auto()


@dataclass(frozen=True, slots=True)
class Block:
    start: int
    """After its marker and its speaker's label."""
    end: int
    role: Role
    line_start: int
    indent: int
    level: int = 0
    speaker: str = ""
    marker: str = ""
    """One of "bullet", "number", "unchecked", "checked" and "turn", or empty."""

    @property
    def is_item(self) -> bool:
        return self.marker not in ("", "turn")


def read_blocks(text: str, speaker_of: SpeakerOf | None = None) -> list[Block]:
    return _unwrap(text, _lines(text, speaker_of))


def ends_in_code(text: str) -> bool:
    """A bare fence may open or close a block, but one that names a language only opens it."""
    lines = (line["content"].rstrip() for line in _LINE.finditer(text))
    fences = [fence for line in lines if (fence := _FENCE.match(line))]
    return bool(fences and fences[-1]["language"])


def ends_sentence(text: str) -> bool:
    return bool(_ENDS_SENTENCE.search(text[-4:]))


def _lines(text: str, speaker_of: SpeakerOf | None) -> list[Block]:
    blocks: list[Block] = []
    closed_tags = frozenset(_CLOSING_TAG.findall(text))
    lines, speaker = _LINE.finditer(text), ""
    for line in lines:
        start, content = line.start("content"), line["content"].rstrip()
        indent = len(line["indent"].expandtabs(4))
        block = Block(start, start + len(content), Role.PROSE, line.start(), indent, 0, speaker)
        name, label = speaker_of(content) if speaker_of and not indent else ("", 0)
        if fence := _FENCE.match(content):
            blocks.append(replace(block, role=Role.CODE, end=_end_of_code(fence, block, lines)))
        elif blocks and _underlines(text, blocks[-1], block):
            blocks[-1] = replace(blocks[-1], role=Role.HEADING, level=1 + content.startswith("-"))
        elif (tag := _TAG.fullmatch(content)) and tag["name"] in closed_tags and not name:
            role = Role.CLOSING_TAG if tag["closes"] else Role.TAG
            first, last = (start + offset for offset in tag.span("name"))
            blocks.append(replace(block, role=role, start=first, end=last))
        elif any(map(str.isalnum, content[label:])):
            block = replace(block, start=start + label, speaker=name or speaker)
            blocks.append(_read_line(text, replace(block, marker="turn" if name else "")))
        if name:  # "Agent: builder-1" heads a document and does not speak the rest of it.
            speaker = "" if _FIELD_VALUE.fullmatch(content, label) else name
    return blocks


def _end_of_code(opening: regex.Match[str], block: Block, lines: Iterator[regex.Match[str]]) -> int:
    end = block.end
    for line in lines:
        content = line["content"].rstrip()
        end = line.start("content") + len(content)
        fence = _FENCE.match(content)
        if fence and fence["marks"].startswith(opening["marks"]) and not fence["language"]:
            break
    return end


def _underlines(text: str, above: Block, line: Block) -> bool:
    """Under a sentence, the same dashes are a divider."""
    if not _UNDERLINE.fullmatch(text, line.start, line.end) or above.marker:
        return False
    title = text[above.start : above.end]
    is_adjacent = text.count("\n", above.end, line.start) == 1
    is_title = len(title) < 80 and ": " not in title and not ends_sentence(title)
    return above.role == Role.PROSE and is_adjacent and is_title


def _read_line(text: str, block: Block) -> Block:
    if found := _MARKER.match(text, block.start, block.end):
        block = replace(block, start=found.end(), marker=_marker(found) or block.marker)
    heading = _HEADING.match(text, block.start, block.end)
    if heading and (heading["hashes"] or not block.is_item):
        title = text[heading.end() : block.end].rstrip(":# " if heading["hashes"] else "*: ")
        level = len(heading["hashes"] or "") or BOLD_LEVEL
        end = heading.end() + len(title)
        return replace(block, start=heading.end(), end=end, role=Role.HEADING, level=level)
    if not block.is_item and _CODE_LINE.match(text, block.start, block.end):
        return replace(block, role=Role.CODE)
    return replace(block, role=Role.TABLE) if text[block.start] == "|" else block


def _marker(found: regex.Match[str]) -> str:
    if found["box"]:
        return "unchecked" if found["box"] == " " else "checked"
    return "number" if found["number"] else "bullet" if found["bullet"] else ""


def _unwrap(text: str, lines: list[Block]) -> list[Block]:
    """Join hard-wrapped lines. Notes with a thought on each line have no full stop to run on to."""
    blocks: list[Block] = []
    for line in reversed(lines):
        if blocks and _runs_on(text, line, blocks[-1]):
            line = replace(line, end=blocks.pop().end)
        blocks.append(line)
    return blocks[::-1]


def _runs_on(text: str, line: Block, rest: Block) -> bool:
    gap = text[line.end : rest.start]
    if not line.role == rest.role == Role.PROSE or gap.strip("> \t\r") != "\n" or rest.marker:
        return False
    if text[line.end - 1] == ":" or text.startswith("**", rest.start):
        return False
    is_cut_short = text[rest.start].islower() and text[line.end - 1].isalpha()
    if line.end - line.start < MIN_WRAPPED_CHARS and not is_cut_short:
        return False
    is_indented = line.is_item and rest.indent > line.indent
    return is_indented or ends_sentence(text[max(rest.start, rest.end - 4) : rest.end])

"""Read the layout of Markdown, notes and transcripts as a list of blocks."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import pairwise

import regex

from ingest.extraction.speakers import speaker_of, speakers_in

MAX_PROCEDURE_CHARS = 1_000
MIN_WRAPPED_CHARS = 45

_LINE = regex.compile(r"\S[^\n]*+")
_FENCE = regex.compile(r"(?:```|~~~)[`~]*+(?P<language>[^`]*+)$")
_MARKER = regex.compile(
    r"(?:> ?)*+(?:(?P<bullet>[-*+•–]|(?P<number>\d{1,3})[.)])\s+)?(?:\[(?P<box>[ xX])\]\s+)?"
)
_HEADING = regex.compile(r"#{1,6}\s+|\*\*(?=[^*.]{1,80}\*\*:?$)")
# Code and logs that were pasted without a fence.
_CODE_LINE = regex.compile(
    r"""\$\ | [{\[]+" | "[^"]{1,80}": | Traceback\ \( | File\ " | at\ [\w$.<>]++\ ?\( | @@ | <[/!?]
    | [\w.]{1,80}(?:Error|Exception):
    | [\d\ :.,TZ/\[\]-]{0,32}(?:DEBUG|INFO|WARN|ERROR|FATAL)\]?\s
    | (?:def|class|func|fn|function)\ \w++[(:] | (?:import|from)\ [\w.]++(?:$|\ import\ )
    | return\  | (?:const\ |let\ |var\ |export\ )?[\w.]++(?:=|\ =\ \S*[(\["'\d])
    | .*(?:\{|\);)$""",
    regex.VERBOSE,
)
_FIELD_VALUE = regex.compile(r"\S*\w")
_HOW_TO = regex.compile(r"^(?:how )?to \w|\b(?:steps|procedure|as follows|run)\b", regex.IGNORECASE)
_NOT_STEPS = regex.compile(r"\b(?:next|remaining|taken|reproduce|to do)\b", regex.IGNORECASE)
_ENDS_SENTENCE = regex.compile(r"[.!?:][\"'”)*`]{0,3}$")


class Role(Enum):
    PROSE = auto()
    HEADING = auto()
    PROCEDURE = auto()
    """A lead-in together with its steps or commands."""
    TABLE = auto()
    CODE = auto()


@dataclass(frozen=True)
class Block:
    """A paragraph, list item or heading, without its marker and its speaker's label."""

    start: int
    end: int
    role: Role
    speaker: str = ""
    marker: str = ""
    """One of "bullet", "number", "unchecked", "checked" and "turn", or empty."""


def read_blocks(text: str) -> list[Block]:
    lines = list(_lines(text))
    return _join_procedures(text, _mark_headings(text, _unwrap(text, lines)))


def ends_in_code(text: str) -> bool:
    """A bare fence may open or close a block, but one that names a language only opens it."""
    fences = [fence for line in _LINE.findall(text) if (fence := _FENCE.match(line.rstrip()))]
    return bool(fences and fences[-1]["language"])


def _lines(text: str) -> Iterator[Block]:
    lines = [(match.start(), match[0].rstrip()) for match in _LINE.finditer(text)]
    speakers = speakers_in([line for _, line in lines])
    speaker, in_code = "", False
    for start, line in lines:
        end = start + len(line)
        if (is_fence := bool(_FENCE.match(line))) or in_code:
            in_code ^= is_fence
            yield Block(start, end, Role.CODE)
            continue
        name, label_length = speaker_of(line, speakers)
        speaker = name or speaker
        if any(map(str.isalnum, line[label_length:])):
            block = _read_line(text, start + label_length, end)
            yield replace(block, speaker=speaker, marker=block.marker or ("turn" if name else ""))
        if name and _FIELD_VALUE.fullmatch(line, label_length):
            speaker = ""  # "Agent: builder-1" heads a document and does not speak the rest of it.


def _read_line(text: str, start: int, end: int) -> Block:
    marker = ""
    if found := _MARKER.match(text, start, end):
        start = found.end()
        if found["box"]:
            marker = "unchecked" if found["box"] == " " else "checked"
        elif found["bullet"]:
            marker = "number" if found["number"] else "bullet"
    if heading := _HEADING.match(text, start, end):
        title = text[heading.end() : end].rstrip("*:# ")
        return Block(heading.end(), heading.end() + len(title), Role.HEADING)
    if not marker and _CODE_LINE.match(text, start, end):
        return Block(start, end, Role.CODE)
    return Block(start, end, Role.TABLE if text[start] == "|" else Role.PROSE, marker=marker)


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
    is_cut_short = text[rest.start].islower() and text[line.end - 1].isalpha()
    if (line.end - line.start < MIN_WRAPPED_CHARS and not is_cut_short) or text[
        line.end - 1
    ] == ":":
        return False
    is_indented = bool(line.marker) and gap.endswith(" ")
    return is_indented or bool(_ENDS_SENTENCE.search(text[rest.start : rest.end][-4:]))


def _mark_headings(text: str, blocks: list[Block]) -> list[Block]:
    """Plain text has headings too: a few words before a colon, or above a list."""
    marked = list(blocks)
    for position, (block, following) in enumerate(pairwise(blocks)):
        line = text[block.start : block.end]
        if block.role != Role.PROSE or block.marker == "turn" or len(line.split()) > 6:
            continue
        is_bare = not block.marker and not _ENDS_SENTENCE.search(line[-4:])
        is_above_list = is_bare and following.marker not in ("", "turn")
        is_above_prose = is_bare and len(line.split()) < 3 and line[0].isupper()
        if line.endswith(":") or is_above_list or is_above_prose:
            marked[position] = replace(block, role=Role.HEADING)
    return marked


def _join_procedures(text: str, blocks: list[Block]) -> list[Block]:
    """A step means nothing without the line that says what it is for."""
    joined: list[Block] = []
    for block in blocks:
        is_step = block.role == Role.CODE or (block.role, block.marker) == (Role.PROSE, "number")
        if is_step and joined and _takes_step(text, joined[-1], block):
            joined[-1] = replace(joined[-1], end=block.end, role=Role.PROCEDURE)
        else:
            joined.append(block)
    return joined


def _takes_step(text: str, lead: Block, step: Block) -> bool:
    if step.end - lead.start > MAX_PROCEDURE_CHARS or lead.role in (Role.CODE, Role.TABLE):
        return False
    line = text[lead.start : lead.end]
    introduces = lead.role == Role.HEADING or line.endswith(":")
    is_how_to = introduces and _HOW_TO.search(line) and not _NOT_STEPS.search(line)
    return lead.role == Role.PROCEDURE or bool(is_how_to)

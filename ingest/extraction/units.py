"""Find the pieces of a text that could each be one memory: whole items and paragraphs."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import regex

from ingest.extraction.sections import is_section, titles_lessons
from ingest.extraction.sentences import Reading, Sentence, gist
from ingest.extraction.standalone import leans_on_context
from ingest.outline import Node, Role
from memory.text.encoding import Vector
from memory.text.terms import terms

MAX_UNIT_CHARS = 800
MAX_CODE_CHARS = 200
MAX_PROCEDURE_CHARS = 1_000
MAX_LESSON_CHARS = 4_000
MAX_HEADING_CHARS = 120

_HOW_TO = regex.compile(r"^(?:how )?to \w|\b(?:steps|procedure|as follows|run)\b", regex.IGNORECASE)
_NOT_STEPS = regex.compile(r"\b(?:next|remaining|taken|reproduce|to do)\b", regex.IGNORECASE)
_NAMES_A_FILE = regex.compile(r"[*`\[]*+[\w./~@{},-]*(?:/[\w.-]++|\.[a-zA-Z]{1,8}\b)[*`\]]")
_FAULT = regex.compile(
    r"\b(?:crash|fail|error|broke|break|hang|hung|timed? ?out|leak|panic|reject|refus"
    r"|symptom|bug|issue|caus)",
    regex.IGNORECASE,
)
_REMEDY = regex.compile(
    r"\b(?:(?:fixed|solved|resolved|worked around)(?: it| this)? (?:by|with)"
    r"|(?:fix|solution|workaround)(?:\**:| was to| is to))",
    regex.IGNORECASE,
)
_FOLLOWS_UP = regex.compile(
    r"\W{0,2}(?:(?:the |root )?(?:fix|cause|solution|workaround|reason|remedy)\b"
    r"|fixed|solved|resolved|worked around|so\b|because|instead|why:)",
    regex.IGNORECASE,
)


@dataclass(frozen=True, eq=False)
class Unit:
    node: Node
    sentences: list[Sentence]
    text: str
    """Verbatim."""
    role: str = ""
    """"lesson" if its section says that it is one, "procedure" for a lead-in with its steps."""

    @cached_property
    def vector(self) -> Vector:
        return gist(self.sentences)

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(terms(self.text))

    @property
    def names_a_fix(self) -> bool:
        return bool(_REMEDY.search(self.text))

    @property
    def is_remedy(self) -> bool:
        """Whether it tells of a fault, and then of what mended it."""
        fault = _FAULT.search(self.text)
        return bool(fault and _REMEDY.search(self.text, fault.end()))

    @property
    def heading(self) -> str:
        """The subject that it stands under, such as a file or an error."""
        parent = self.node.parent
        if parent is None or is_section(parent) or parent.block.speaker:
            return ""
        return parent.title if len(parent.title) <= MAX_HEADING_CHARS else ""


def find_units(reading: Reading) -> list[Unit]:
    units = (unit for node in reading.top for unit in _units(reading, node))
    return [unit for unit in units if unit.sentences and unit.sentences[0].start >= 0]


def statements_in(unit: Unit) -> list[Unit]:
    """Its sentences apart, but each with the one that it explains or leans on."""
    runs: list[list[Sentence]] = []
    for sentence in unit.sentences:
        if runs and runs[-1][-1].node is sentence.node and _follows_up(sentence):
            runs[-1].append(sentence)
        else:
            runs.append([sentence])
    return [part_of(run) for run in runs]


def part_of(sentences: list[Sentence]) -> Unit:
    first, last = sentences[0], sentences[-1]
    start = first.node.source.index(first.text, first.node.block.start)
    return Unit(first.node, sentences, first.node.source[start : start + last.end - first.start])


def _follows_up(sentence: Sentence) -> bool:
    return bool(_FOLLOWS_UP.match(sentence.text)) or leans_on_context(sentence)


def _units(reading: Reading, node: Node) -> Iterator[Unit]:
    if titles_lessons(node):
        yield from _lessons(reading, node)
        return
    if _is_procedure(node):
        yield _whole(reading, node, "procedure")
        return
    if _stays_together(node):
        yield _whole(reading, node)
        return
    if node.block.role == Role.PROSE and not node.is_label:
        yield from _own_text(reading.by_node[node])
    for child in node.children:
        yield from _units(reading, child)


def _lessons(reading: Reading, section: Node) -> Iterator[Unit]:
    for node in section.children:
        is_grouping = (
            node.children and not node.block.is_item and node.children[0].block.is_item
        ) and (node.is_label or node.leads_in)
        if is_grouping or node.end - node.block.start > MAX_LESSON_CHARS:
            yield from _lessons(reading, node)
        elif node.block.role in (Role.PROSE, Role.HEADING):
            yield _whole(reading, node, "lesson")


def _whole(reading: Reading, node: Node, role: str = "") -> Unit:
    return Unit(node, reading.within(node), node.source[node.block.start : node.end], role)


def _is_procedure(node: Node) -> bool:
    """A step means nothing without the line that says what it is for."""
    steps = [one.block.role == Role.CODE or one.block.marker == "number" for one in node.children]
    is_how_to = _HOW_TO.search(node.text) and not _NOT_STEPS.search(node.text)
    is_short = node.end - node.block.start <= MAX_PROCEDURE_CHARS
    return bool(
        (node.leads_in or node.is_label) and is_how_to and steps and all(steps) and is_short
    )


def _stays_together(node: Node) -> bool:
    """A symptom's cause and fix stay with it. What is listed under a file's name is a mixture."""
    if node.block.role != Role.PROSE or node.end - node.block.start > MAX_UNIT_CHARS:
        return False
    if node.children and (is_section(node) or _NAMES_A_FILE.match(node.text)):
        return False
    is_title = node.is_label and not node.block.is_item
    if is_title and not any(_FOLLOWS_UP.match(child.text) for child in node.children):
        return False
    return all(
        one.block.role != Role.CODE or len(one.text) <= MAX_CODE_CHARS for one in node.walk()
    )


def _own_text(sentences: list[Sentence]) -> Iterator[Unit]:
    """Without what is nested in it, and in parts if it is long."""
    if len(sentences) > 1 and sentences[-1].text.endswith(":"):
        sentences = sentences[:-1]
    run: list[Sentence] = []
    for sentence in sentences:
        if run and sentence.end - run[0].start > MAX_UNIT_CHARS:
            yield part_of(run)
            run = []
        run.append(sentence)
    if run:
        yield part_of(run)

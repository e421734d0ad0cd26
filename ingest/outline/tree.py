"""Nest blocks under the headings, lead-ins and list items that they belong to."""

import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, pairwise

from ingest.outline.blocks import BOLD_LEVEL, Block, Role, SpeakerOf, ends_sentence, read_blocks

MAX_DEPTH = 12
MAX_LABEL_WORDS = 6

_SECTIONS = (Role.HEADING, Role.TAG)


@dataclass(eq=False, slots=True)
class Node:
    source: str = field(repr=False)
    block: Block
    leads_in: bool
    """It introduces what follows: with a colon, or as a few words above a list."""
    parent: "Node | None" = field(default=None, repr=False)
    children: list["Node"] = field(default_factory=list, repr=False)

    @property
    def text(self) -> str:
        """Its own, without marker and children."""
        return self.source[self.block.start : self.block.end]

    @property
    def title(self) -> str:
        """Its own text, on one line and without the marks of a label."""
        text = self.text.replace("_", " ") if self.block.role == Role.TAG else self.text
        return " ".join(text.replace("**", "").split()).rstrip(": ")

    @property
    def is_label(self) -> bool:
        """Whether it only names what follows. A longer lead-in says something itself."""
        return self.block.role in _SECTIONS or (
            self.leads_in and self.block.marker != "turn" and _is_short(self.text)
        )

    @property
    def end(self) -> int:
        return self.children[-1].end if self.children else self.block.end

    @property
    def whole(self) -> str:
        """With all that is nested in it, as it would be written alone."""
        start = self.block.line_start if self.block.level == BOLD_LEVEL else self.block.start
        first, _, rest = self.source[start : self.end].partition("\n")
        return f"{first.strip()}\n{textwrap.dedent(rest)}".strip()

    def ancestors(self) -> Iterator["Node"]:
        """The nearest first."""
        node = self.parent
        while node:
            yield node
            node = node.parent

    def walk(self) -> Iterator["Node"]:
        """Itself and all that is nested in it, in the order of the text."""
        yield self
        for child in self.children:
            yield from child.walk()


def read_outline(text: str, speaker_of: SpeakerOf | None = None) -> list[Node]:
    """The nodes at the top."""
    top: list[Node] = []
    open_nodes: list[Node] = []
    blocks = read_blocks(text, speaker_of)
    for block, following in pairwise(chain(blocks, blocks[-1:])):
        node = Node(text, block, _leads_in(text[block.start : block.end], block, following))
        if block.role == Role.CLOSING_TAG:
            _close(open_nodes, node.text)
            continue
        while open_nodes and not (len(open_nodes) < MAX_DEPTH and _holds(open_nodes[-1], node)):
            open_nodes.pop()
        node.parent = open_nodes[-1] if open_nodes else None
        (node.parent.children if node.parent else top).append(node)
        open_nodes.append(node)
    return top


def _is_short(text: str, words: int = MAX_LABEL_WORDS) -> bool:
    return len(text.split(maxsplit=words)) <= words


def _leads_in(text: str, block: Block, following: Block) -> bool:
    if block.role != Role.PROSE or following is block:
        return False
    if text.rstrip("*_ ").endswith((":", "：")):
        return True
    is_bare = _is_short(text) and not ends_sentence(text) and block.marker != "turn"
    if block.is_item:
        return is_bare and text.startswith("**") and following.indent > block.indent
    is_title = _is_short(text, 2) and text[0].isupper() and ":" not in text
    return is_bare and (following.is_item or is_title)


def _close(open_nodes: list[Node], name: str) -> None:
    for depth, node in reversed(list(enumerate(open_nodes))):
        if node.block.role == Role.TAG and node.text == name:
            del open_nodes[depth:]
            return


def _holds(parent: Node, node: Node) -> bool:
    above, block = parent.block, node.block
    if block.marker == "turn" or block.speaker != above.speaker:
        return False
    if above.role == Role.TAG:
        return True
    if above.role == Role.HEADING and above.level < BOLD_LEVEL:
        return block.role != Role.HEADING or block.level > above.level
    if above.role in (Role.CODE, Role.TABLE) or 0 < block.level < BOLD_LEVEL:
        return False
    if above.role == Role.HEADING:
        return block.indent > above.indent or (
            block.indent == above.indent and block.role not in _SECTIONS
        )
    if above.is_item:
        return block.indent > above.indent or _hangs_on_item(parent, node)
    return _hangs_on_paragraph(parent, node)


def _hangs_on_item(item: Node, node: Node) -> bool:
    """People do not always indent what belongs to "1. Errors and fixes:"."""
    above, block = item.block, node.block
    if block.role == Role.CODE:
        return item.leads_in or _is_next_line(item, node)
    is_flat = not item.children or item.children[0].block.indent == above.indent
    is_command = bool(item.children) and item.children[0].block.role == Role.CODE
    is_of_section = above.marker == "number" and block.marker != "number" and item.is_label
    is_of_section &= not is_command
    return is_of_section and is_flat and block.indent == above.indent and not block.level


def _hangs_on_paragraph(paragraph: Node, node: Node) -> bool:
    block, last = node.block, paragraph.children[-1:]
    if block.role == Role.CODE:
        return not last or paragraph.leads_in
    if not paragraph.leads_in or block.indent < paragraph.block.indent or block.role in _SECTIONS:
        return False
    if block.role == Role.TABLE or block.is_item:
        return not last or last[0].block.marker == block.marker or _is_next_line(paragraph, node)
    if node.leads_in or not paragraph.is_label:
        return False
    return not last or (not last[0].block.is_item and _is_next_line(paragraph, node))


def _is_next_line(above: Node, node: Node) -> bool:
    return node.source.count("\n", above.end, node.block.start) == 1

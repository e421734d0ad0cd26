"""Cut an outline into rules, each with all that it needs to be understood alone."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import regex

from ingest.importing.formats.markdown import decisions
from ingest.outline import Node, Role, read_outline
from ingest.outline.blocks import BOLD_LEVEL
from memory.text.terms import STOP_WORDS

MAX_WHOLE_CHARS = 4000
"""Past this, even steps and a list of prohibitions are cut into their items."""
MAX_LIST_CHARS = 600
"""A sentence and the list or table that completes it are one rule up to this size."""
MAX_LEAD_IN_CHARS = 200
WRAPPED_LINE_CHARS = 70

Path = tuple[str, ...]

_NEGATION = regex.compile(
    r"\b(?:never|not?|don['’]?t|avoid|forbidden|prohibited|banned)\b", regex.I
)
# Such a title names the file, and says nothing of the rules in it.
_FILE_TITLE = regex.compile(
    r"\b(?:agents?|claude|gemini|copilot|cursor|contribut\w+|instructions|guidelines|guide"
    r"|rules|conventions)\b",
    regex.IGNORECASE,
)
_NO_WORDS = regex.compile(  # Tags, and images such as badges.
    r"(?:\s*+(?:</?[\w-]++(?:\s[^<>]*+)?>|\[?!\[[^\]\n]*+\](?:\([^)\n]*+\)\]?)++))*+[\W_]*+"
)
_CONTENTS_ENTRY = regex.compile(r"\[[^\]\n]++\]\(#[^)\n]*+\)")
_ANNOUNCEMENT = regex.compile(r"(?:The|These|This|Here|Below)\b(?:(?!\. |must|always|never).)*:")
_PADDING = regex.compile(r"[ \t]{2,}+")


@dataclass(frozen=True)
class Rule:
    start: int
    text: str
    path: Path
    fields: dict[str, Any] = field(default_factory=dict)


def rules_of(text: str, settings: Mapping[str, str]) -> Iterator[Rule]:
    top = read_outline(text)
    titles = [node for node in top if node.block.level == 1]
    title = titles[0] if len(titles) == 1 else None
    nodes = title.children if title and decisions.is_record(title.children) else top
    if decisions.is_record(nodes):
        yield _decision(title or top[0], title, nodes, settings)
        return
    path = (settings["description"],) if "description" in settings else ()
    if title and _FILE_TITLE.search(title.title) and not _NEGATION.search(title.title):
        top = [node for one in top for node in (one.children if one is title else [one])]
    is_plain = not titles and not any(node.block.level for node in top)
    for rule in _rules(top, path):
        if not _NO_WORDS.fullmatch(rule.text):
            yield from _one_a_line(rule) if is_plain else [rule]


def _decision(
    first: Node, titled: Node | None, parts: Sequence[Node], settings: Mapping[str, str]
) -> Rule:
    title = decisions.title_of(titled) if titled else settings.get("title", "")
    text, fields = decisions.read(title, parts, settings)
    return Rule(first.block.start, text, ("Decisions", title), fields)


def _rules(nodes: Sequence[Node], path: Path) -> Iterator[Rule]:
    for run, following in pairwise([*_runs(nodes), []]):
        first = run[0]
        if first.block.role in (Role.HEADING, Role.TAG):
            yield from _section(first, path)
        elif first.block.role == Role.TABLE:
            yield from _rows(run, path)
        elif _CONTENTS_ENTRY.fullmatch(first.text) or _only_announces(run, following):
            continue
        elif first.block.marker == "number" and _size(run) > MAX_WHOLE_CHARS:
            for step in _runs(run, joining_steps=False):
                yield from _statement(step, path)
        else:
            yield from _statement(run, path)


def _only_announces(run: Sequence[Node], following: Sequence[Node]) -> bool:
    """As "The Makefile has these targets:" does above the next heading."""
    is_bare = len(run) == 1 and run[0].leads_in and not run[0].children
    is_above_heading = bool(following) and following[0].block.role == Role.HEADING
    return is_bare and is_above_heading and bool(_ANNOUNCEMENT.fullmatch(run[0].text))


def _runs(nodes: Sequence[Node], *, joining_steps: bool = True) -> Iterator[list[Node]]:
    """Neighbours that are one thing: a table, steps, a wrapped paragraph, a rule and its code."""
    run: list[Node] = []
    in_key = False
    for node in nodes:
        is_step = joining_steps and run and run[0].block.marker == node.block.marker == "number"
        if run and not (in_key or is_step or _continues(run[0], run[-1], node)):
            yield run
            run = []
        run.append(node)
        if "PRIVATE KEY" in node.text:  # Redaction knows only a whole one.
            in_key = node.text.rfind("-----BEGIN") > node.text.rfind("-----END")
    if run:
        yield run


def _continues(first: Node, last: Node, node: Node) -> bool:
    role, gap = node.block.role, node.source[last.end : node.block.line_start]
    if first.block.role in (Role.HEADING, Role.TAG) or node.block.marker:
        return False
    if Role.TABLE in (role, first.block.role):
        return role == first.block.role and all(map(str.strip, gap.split("\n")[1:-1]))
    if role == Role.CODE and (node.text.startswith(("```", "~~~")) or node.block.indent):
        return True
    if role not in (Role.PROSE, Role.CODE) or gap.count("\n") != 1:
        return False
    above = node.source[node.source.rfind("\n", 0, last.end) + 1 : last.end]
    return role == last.block.role == Role.CODE or _goes_on(above, node.text)


def _goes_on(line: str, after: str) -> bool:
    """A wrapped line stops in the middle of a sentence, where the next word would not have fit."""
    line = line.rstrip()
    if after[:1].islower() or after[:1] in " \t|":
        return True
    if line.endswith((*".!?。",)):
        return False
    filled = len(line) + len(after.split(maxsplit=1)[0]) if after[0] in "`[(" else len(line)
    return filled >= WRAPPED_LINE_CHARS or line.endswith((*",:;",))


def _section(node: Node, path: Path) -> Iterator[Rule]:
    """A heading of a few words with nothing under it is a rule, as "### Always use pnpm" is."""
    if decisions.is_record(node.children):
        yield _decision(node, node, node.children, {})
    elif node.children:
        is_markup = node.block.role == Role.TAG and node.text in ("details", "div", "p")
        yield from _rules(node.children, path if is_markup else (*path, node.title))
    elif node.block.level > 1 and len(node.title.split()) >= 3 - (node.block.level == BOLD_LEVEL):
        yield Rule(node.block.start, node.title, path)


def _rows(table: Sequence[Node], path: Path) -> Iterator[Rule]:
    """Each row under the header, which names its cells."""
    lines = [_PADDING.sub(" ", row.text) for row in table]
    has_header = len(table) > 1 and "-" in table[0].source[table[0].end : table[1].block.start]
    for row, line in zip(table, lines, strict=True):
        if not has_header:
            yield Rule(row.block.start, line, path)
        elif line != lines[0]:
            yield Rule(row.block.start, f"{lines[0]}\n{line}", path)


def _statement(run: Sequence[Node], path: Path) -> Iterator[Rule]:
    holder = next((node for node in reversed(run) if node.children), run[0])
    is_steps = sum(node.block.marker == "number" for node in run) > 1
    if is_steps or _stays_whole(run, holder):
        yield Rule(run[0].block.start, _written(run, with_marker=is_steps), path)
        return
    opening = holder.source[run[0].block.start : holder.block.end]
    said, stop, lead_in = " ".join(opening.split()).rpartition(". ")
    if len(lead_in) > MAX_LEAD_IN_CHARS or not holder.leads_in:
        said, stop, lead_in = opening, "", textwrap.shorten(opening[:200], 60, placeholder="…")
    if said:
        yield Rule(run[0].block.start, (said + stop).strip(), path)
    parts = [*holder.children, *run[run.index(holder) + 1 :]]
    yield from _rules(parts, (*path, lead_in.replace("**", "").strip("*_:： ")))


def _stays_whole(run: Sequence[Node], holder: Node) -> bool:
    markers = {"row" if n.block.role == Role.TABLE else n.block.marker for n in holder.children}
    if not markers - {""}:
        return True
    if _size(run) > MAX_WHOLE_CHARS:
        return False
    if not holder.leads_in or "number" in markers:
        return True
    # The items under "Never do these:" would each say the opposite on their own.
    if _NEGATION.search(holder.text.rpartition(". ")[2]) and "row" not in markers:
        return True
    if _only_names(holder):
        return False
    return holder.block.is_item or len(_written(run)) <= MAX_LIST_CHARS


def _only_names(node: Node) -> bool:
    """As "Testing:" and "**Safe mode** (safe.py)" do, and "Run it when you change:" does not."""
    words = node.title.lower().split()
    is_sentence = len(words) > 2 and not STOP_WORDS.isdisjoint(words)
    return node.is_label and (node.text.startswith("**") or not is_sentence)


def _size(run: Sequence[Node]) -> int:
    return run[-1].end - run[0].block.start


def _written(run: Sequence[Node], *, with_marker: bool = False) -> str:
    """As the file has it, but for its indentation and the padding of tables."""
    block, source = run[0].block, run[0].source
    if with_marker or block.role == Role.CODE:
        text = textwrap.dedent(source[block.line_start : run[-1].end])
    else:
        first, _, rest = source[block.start : run[-1].end].partition("\n")
        text = f"{first}\n{textwrap.dedent(rest)}"
    lines = (_PADDING.sub(" ", line) if line[:1] == "|" else line for line in text.split("\n"))
    return "\n".join(line.rstrip() for line in lines).strip()


def _one_a_line(rule: Rule) -> Iterator[Rule]:
    """Plain text may have a rule on each line, which Markdown takes for one paragraph."""
    lines = rule.text.split("\n")
    is_prose = all(line[:1].isalpha() for line in lines) and "PRIVATE KEY" not in rule.text
    if not is_prose or any(_goes_on(*pair) for pair in pairwise(lines)):
        lines = [rule.text]
    start = rule.start
    for line in lines:
        yield Rule(start, line, rule.path)
        start += len(line) + 1

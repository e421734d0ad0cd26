"""What a text says was being done, and what it leaves to be done."""

from collections.abc import Iterator

import regex

from ingest.extraction.choosing import says_nothing
from ingest.extraction.results import MAX_TOPIC_CHARS
from ingest.extraction.sections import OPEN, announced, is_section, section_above, section_of
from ingest.extraction.sentences import Reading, Sentence
from ingest.extraction.signals import PASSING_CUES
from ingest.extraction.standalone import leans_on_context
from ingest.extraction.verdicts import Verdicts
from ingest.outline import Node

MAX_OPEN_ITEMS = 10
SAME_ITEM_COSINE = 0.7

_GOAL = regex.compile(r"\W{0,3}(?:goal|task|objective|topic|subject|title)\W{0,3}:", regex.I)
_GENERIC_TITLE = regex.compile(
    r"(?:(?:session|summary|notes?|recap|handoff|overview|context|meeting|minutes|project)\P{L}*+)++",
    regex.I,
)
_TO_DO = regex.compile(r"\W{0,3}\[(?:todo|pending|partial|in.progress)\]", regex.IGNORECASE)
_DONE = regex.compile(
    r"[✅✓✔]|~~|[\[(](?:done|completed?|fixed)\b|\b(?:DONE|COMPLETED?|RESOLVED|FIXED)\b"
    r"|^\W*+(?:[Nn]one|[Nn]othing|N/A|(?:[Tt]here (?:are|is) n|N)o )"
    r"|\b(?:is|are|was|were|been|appears?) (?:now |all |fully )?(?:completed?|done|finished)\b"
)


def topic_of(sentences: list[Sentence]) -> str:
    """A stated goal, or else the first line that says something."""
    stated = [one for one in sentences[:8] if _GOAL.match(one.text)]
    headed = [one for one in sentences if one.is_prose and _is_under_goal(one.node)]
    first = next(filter(_is_telling, [*stated, *headed[:3], *sentences[:8]]), None)
    chosen = first or next(iter(sentences), None)
    return _shortened(chosen.text.splitlines()[0]) if chosen else ""


def open_items_of(reading: Reading, verdicts: Verdicts, *, is_note: bool) -> list[str]:
    """In a summary, only what it lists as open: elsewhere it tells what was open at the time."""
    sentences = reading.own if is_note else _last_turn(reading.own)
    found = _said_to_be_open(sentences, verdicts) if is_note else _listed_as_open(sentences)
    items: dict[str, Sentence] = {}
    for sentence in found:
        text = sentence.text if is_note else _item_text(sentence.node, reading)
        vector = sentence.encoding.vector
        is_new = all(vector @ one.encoding.vector < SAME_ITEM_COSINE for one in items.values())
        if (is_note or is_new) and not _DONE.search(text) and not says_nothing(text):
            items[text] = sentence
        if len(items) == MAX_OPEN_ITEMS:
            break
    return list(items)


def _is_under_goal(node: Node) -> bool:
    return any(one.is_label and announced(one.title[:200]) == "goal" for one in node.ancestors())


def _is_telling(sentence: Sentence) -> bool:
    length = sum(any(map(str.isalpha, word)) for word in sentence.text.split())
    if sentence.node.is_label:
        is_generic = _GENERIC_TITLE.fullmatch(sentence.text[:60]) or sentence.text.endswith(":")
        return not is_generic and length > 1 and (length > 3 or not section_of(sentence))
    is_pleasantry = "pleasantry" in PASSING_CUES.find(sentence.words)
    return length > (5 if is_pleasantry else 2) and not sentence.text.endswith(":")


def _shortened(line: str) -> str:
    if len(line) <= MAX_TOPIC_CHARS:
        return line.strip()
    return line[:MAX_TOPIC_CHARS].rsplit(maxsplit=1)[0].strip()


def _last_turn(sentences: list[Sentence]) -> list[Sentence]:
    changes = (n for n in range(len(sentences) - 1, 0, -1) if _speaker_changes(sentences, n))
    return sentences[next(changes, 0) :]


def _speaker_changes(sentences: list[Sentence], position: int) -> bool:
    return sentences[position].speaker != sentences[position - 1].speaker


def _said_to_be_open(sentences: list[Sentence], verdicts: Verdicts) -> Iterator[Sentence]:
    for position, sentence in enumerate(sentences):
        reason = verdicts[sentence].reason if sentence.is_prose else ""
        if reason == OPEN or (reason == "question" and _is_unanswered(sentences, position)):
            yield sentence


def _listed_as_open(sentences: list[Sentence]) -> Iterator[Sentence]:
    """The first sentence of each item. Paragraphs count only if there is no list."""
    firsts = {one.node: one for one in reversed(sentences) if one.is_prose}
    open_ones = [one for node, one in reversed(firsts.items()) if _is_open(node)]
    items = [one for one in open_ones if one.node.block.is_item]
    yield from items or [one for one in open_ones if not one.text.endswith(":")][:1]


def _is_open(node: Node) -> bool:
    if node.block.marker == "unchecked" or _TO_DO.match(node.text):
        return True
    parent = node.parent
    is_detail = parent is not None and parent.block.is_item and not is_section(parent)
    return node.block.marker != "checked" and not is_detail and section_above(node) == OPEN


def _item_text(node: Node, reading: Reading) -> str:
    if node.leads_in and node.end - node.block.start <= 2 * MAX_TOPIC_CHARS:
        return node.source[node.block.start : node.end]
    return node.text if len(node.text) <= MAX_TOPIC_CHARS else reading.by_node[node][0].text


def _is_unanswered(sentences: list[Sentence], position: int) -> bool:
    """Whether a question with some substance has no reply, nor an answer in its paragraph."""
    question = sentences[position]
    if leans_on_context(question) or "you" in question.words:
        return False
    if question.speaker:
        return all(later.speaker == question.speaker for later in sentences[position + 1 :])
    following = sentences[position + 1 : position + 2]
    is_answered = any(one.node is question.node and not one.is_question for one in following)
    return section_of(question) == OPEN or not is_answered

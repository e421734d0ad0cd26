"""Choose the units of a text that become memories."""

from collections.abc import Iterator
from dataclasses import dataclass

import regex

from ingest.extraction.lesson_cues import is_incidental, is_raw_message
from ingest.extraction.proposals import is_asserted
from ingest.extraction.results import MAX_LESSONS
from ingest.extraction.sections import OPEN, is_section, section_above
from ingest.extraction.standalone import leans_on_context
from ingest.extraction.units import Unit, part_of, statements_in
from ingest.extraction.verdicts import FOREIGN, OUTRIGHT_ODDS, Verdicts
from ingest.extraction.worth import Worth

MAX_OUTRIGHT = 50
MIN_MERIT = 0.49
MIN_MERIT_OF_TALK = 0.8
MAX_FROM_TALK = 3
TOLERABLE_MERIT = 0.9
"""Of a lesson's merit, what a unit has that is only true and lasting."""
SAME_LESSON_COSINE = 0.62
SAME_WORDS_COSINE = 0.45
NOTE_WORDS = 250
MAX_NOTE_LINKS = 2
MAX_NAME_WORDS = 5
DENSE_SHARE = 0.94

_OF_THE_MOMENT = regex.compile(
    r"\bI\b|\b(?i:let me|lines? \d|this (?:PR|branch|change)|the fix is|tests pass|currently|yet"
    r"|missing|is correct|well-|is a sound|the risk|not (?:\w+ )?(?:validated|verified|tested))"
    r"|\.\w{1,4}:\d|^\W*+\d\."
)
_NOTHING = regex.compile(
    r"\W*+(?:none|nothing|n/a|no (?:new )?lessons|keine|aucune?)\b[^:;]{0,50}", regex.I
)


@dataclass(frozen=True)
class Choice:
    unit: Unit
    confidence: float


def choose(worths: dict[Unit, Worth], verdicts: Verdicts, *, as_note: bool) -> list[Choice]:
    """In the order of the text."""
    lessons = [unit for unit in worths if unit.role == "lesson"]
    chosen = [
        Choice(unit, OUTRIGHT_ODDS + 0.1)
        for unit in lessons
        if not says_nothing(unit.text) and not _is_withdrawn(unit, verdicts)
    ][:MAX_OUTRIGHT]
    others = [unit for unit in worths if unit.role != "lesson"]
    if as_note:
        lasting = [one for unit in others for one in _lasting(unit, verdicts)]
        chosen += [one for one in lasting if not _repeats(one.unit, chosen, cosine=0.8)]
    else:
        _add_best(chosen, others, verdicts, worths)
    distinct = {choice.unit.text: choice for choice in reversed(chosen)}
    return sorted(distinct.values(), key=lambda choice: choice.unit.sentences[0].start)


def is_note(text: str, units: list[Unit], verdicts: Verdicts) -> bool:
    """A short or dense text was written to be kept, and a summary only to go on working."""
    sizes = [(len(one.text.split()), verdicts[one]) for unit in units for one in unit.sentences]
    words = sum(size for size, _ in sizes)
    lasting = sum(size for size, verdict in sizes if not verdict.reason)
    is_report = text.count("](") > MAX_NOTE_LINKS  # An agent's, which links to what it changed.
    return not is_report and (len(text.split()) <= NOTE_WORDS or lasting >= DENSE_SHARE * words)


def says_nothing(text: str) -> bool:
    return bool(_NOTHING.fullmatch(text))


def merit(worth: Worth) -> float:
    return worth.lesson + TOLERABLE_MERIT * (worth.lasting - worth.lesson)


def _add_best(
    chosen: list[Choice], units: list[Unit], verdicts: Verdicts, worths: dict[Unit, Worth]
) -> None:
    outright = [one for unit in units for one in _outright(unit, verdicts)][:MAX_OUTRIGHT]
    for one in outright:
        if not _repeats(one.unit, chosen, cosine=0.95):
            chosen.append(one)
    for unit in sorted(units, key=lambda unit: -merit(worths[unit])):
        if len(chosen) >= MAX_LESSONS or merit(worths[unit]) < MIN_MERIT:
            break
        if _is_talk(unit) and not _is_worth_repeating(unit, worths[unit], chosen):
            continue
        if _is_fit(unit, verdicts) and not (is_incidental(unit.text) or _retells(unit, chosen)):
            chosen.append(Choice(unit, worths[unit].lasting))


def _is_talk(unit: Unit) -> bool:
    """Said in the course of the work, and not in a summary of it that a transcript holds."""
    sections = sum(map(is_section, unit.node.ancestors()))
    return bool(unit.node.block.speaker) and sections < 2


def _is_worth_repeating(unit: Unit, worth: Worth, chosen: list[Choice]) -> bool:
    """Most talk is about the code as it was for a moment, and was mended minutes later."""
    has_room = sum(_is_talk(one.unit) for one in chosen) < MAX_FROM_TALK
    is_settled = not _OF_THE_MOMENT.search(unit.text) and is_asserted(unit.sentences[-1])
    return has_room and is_settled and merit(worth) >= MIN_MERIT_OF_TALK


def _outright(unit: Unit, verdicts: Verdicts) -> Iterator[Choice]:
    for choice in _lasting(unit, verdicts):
        if any(verdicts[sentence].is_outright for sentence in choice.unit.sentences):
            yield choice


def _lasting(unit: Unit, verdicts: Verdicts) -> Iterator[Choice]:
    """A list item stays whole. A paragraph may hold several statements, with status between."""
    if unit.role == "procedure" and _is_fit(unit, verdicts):
        yield Choice(unit, OUTRIGHT_ODDS)
    elif unit.node.block.is_item or unit.node.children:
        yield from _lasting_item(unit, verdicts)
    else:
        for statement in statements_in(unit):
            yield from _lasting_item(statement, verdicts)


def _lasting_item(unit: Unit, verdicts: Verdicts) -> Iterator[Choice]:
    odds = [verdicts[one].odds for one in unit.sentences if not verdicts[one].reason]
    if unit.is_remedy and not is_incidental(unit.text):
        odds.append(OUTRIGHT_ODDS)
    if not odds or (unit.node.block.is_item and _is_mere_entry(unit)):
        return
    unit = _trimmed(unit, verdicts)
    if _is_fit(unit, verdicts):
        yield Choice(unit, max(odds))
    elif len(parts := statements_in(unit)) > 1:
        for part in parts:
            yield from _lasting_item(part, verdicts)


def _is_mere_entry(unit: Unit) -> bool:
    """A thing to do, a quoted message or a bare name, as a summary's sections list them."""
    if unit.node.parent is None or not is_section(unit.node.parent):
        return section_above(unit.node) == OPEN
    tokens = [token for sentence in unit.sentences for token in sentence.tokens]
    says_something = any(one.tag.startswith(("VB", "MD")) or one.text in ":=—" for one in tokens)
    is_title = len(tokens) <= MAX_NAME_WORDS and unit.text.istitle()
    is_name = (is_title or not says_something) and section_above(unit.node) == ""
    return is_name or is_raw_message(unit.text) or section_above(unit.node) == OPEN


def _trimmed(unit: Unit, verdicts: Verdicts) -> Unit:
    """Without a status report or a thank-you at its end."""
    said = list(unit.sentences)
    if unit.is_remedy or any(one.node is not unit.node for one in said):
        return unit
    while verdicts[said[-1]].reason and verdicts[said[-1]].odds < 0.2 and len(said) > 1:
        said.pop()
    return unit if len(said) == len(unit.sentences) else part_of(said)


def _is_fit(unit: Unit, verdicts: Verdicts) -> bool:
    reasons = {verdicts[sentence].reason for sentence in unit.sentences}
    is_unsettled = reasons <= {FOREIGN, "question", "proposal"}
    is_loose = leans_on_context(unit.sentences[0]) and not unit.role
    is_cut = unit.text.endswith(":")
    return not (is_unsettled or is_loose or is_cut or _is_withdrawn(unit, verdicts))


def _is_withdrawn(unit: Unit, verdicts: Verdicts) -> bool:
    return any(verdicts[sentence].is_withdrawn for sentence in unit.sentences)


def _repeats(unit: Unit, chosen: list[Choice], cosine: float) -> bool:
    return any(
        one.unit.vector @ unit.vector > cosine or one.unit.text in unit.text for one in chosen
    )


def _retells(unit: Unit, chosen: list[Choice]) -> bool:
    """A summary tells one lesson as an event, as a concept and as a fix, in much the same words."""
    alike = [one for one in chosen if _share_words(one.unit, unit)]
    return _repeats(unit, chosen, SAME_LESSON_COSINE) or _repeats(unit, alike, SAME_WORDS_COSINE)


def _share_words(this: Unit, that: Unit) -> bool:
    return 2 * len(this.terms & that.terms) >= min(len(this.terms), len(that.terms))

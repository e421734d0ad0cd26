"""Pick out, word for word, what a person says of themselves that lasts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import regex

from ingest.extraction.lexicon import is_foreign, usual_tag
from ingest.extraction.person import cues
from ingest.extraction.person.cues import substance
from ingest.extraction.person.turns import Turn
from ingest.extraction.results import Statement
from memory.kinds import Kind

MAX_CHARS = 600
MAX_ANSWER_WORDS = 6
CONFIDENCE = 0.8

_SENTENCE = regex.compile(
    r"""(?=\S)(?:"[^"\n]{0,600}"|“[^“”\n]{0,600}+”|\b(?i:e\.g|i\.e|vs|mrs?|ms|dr|st|prof)\.
    |\b\p{L}\.\p{L}\.|[^.!?\n。！？]|[.!?](?![.!?"”’)]*+(?:\s|$)))++[.!?。！？"”’)]*+""",
    regex.VERBOSE,
)
_NOT_THEIRS = regex.compile(r"```.*?(?:```|\Z)|^>[^\n]*+|\[[^\[\]\n]{20,500}+\]", regex.S | regex.M)
_QUOTED = regex.compile(r'"[^"\n]*+"|“[^“”\n]*+”')
_SPEAKER = regex.compile(r"\s*+(?P<name>\p{Lu}\p{Ll}{1,20}(?: \p{Lu}\p{Ll}{1,20})?): ")
_PARTICULAR = regex.compile(r"\d|(?<=[\w,] )\p{Lu}\p{L}")
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]")


@dataclass(frozen=True)
class _Span:
    start: int
    end: int


def find_facts(turns: Sequence[Turn]) -> Iterator[Statement]:
    is_note = len(turns) == 1
    for before, turn in zip([None, *turns], turns, strict=False):
        if not turn.is_persons or turn.start < 0:
            continue
        name, said = _without_speaker(turn.text)
        texts = [said[one.start : one.end] for one in _lasting(said, is_note=is_note)]
        if not texts and before and not before.is_persons:
            texts = list(_answered(before.text, said.strip()))
        for text in texts:
            kind = kind_of(text)
            yield Statement(f"{name}: {text}" if name else text, kind, name, CONFIDENCE)


def kind_of(text: str) -> Kind:
    return (
        Kind.PREFERENCE if cues.PREFERS.search(text) or cues.INSTRUCTS.search(text) else Kind.FACT
    )


def _without_speaker(text: str) -> tuple[str, str]:
    """An application may put a name in front, which then says who "I" is."""
    found = _SPEAKER.match(text)
    first = found["name"].split()[0] if found else ""
    is_name = found and (usual_tag(first) == "NNP" or not usual_tag(first.lower()))
    return (found["name"], text[found.end() :]) if found and is_name else ("", text)


def _lasting(said: str, *, is_note: bool) -> list[_Span]:
    """A note, which no assistant has answered, may state its fact without an "I"."""
    own = _NOT_THEIRS.sub(lambda found: "\n" * len(found[0]), said)
    all_foreign, kept = is_foreign(own), list[_Span]()
    follows = False
    for found in _SENTENCE.finditer(own):
        sentence = found[0].rstrip()
        if cues.SUPPOSES.search(sentence) or (cues.ASKS.match(sentence) and sentence[-1] == ":"):
            break  # The rest is a game, or a text to work on.
        whole = _Span(found.start(), found.start() + len(sentence))
        if cues.TAKES_BACK.match(sentence):
            del kept[-1:]
        elif is_foreign(sentence, among_foreign=all_foreign) and all_foreign:
            kept += [whole] if _is_foreign_statement(sentence) else []
        elif follows and _adds_to(sentence) and whole.end - kept[-1].start <= MAX_CHARS:
            kept[-1] = _Span(kept[-1].start, whole.end)
        else:
            told = _told(sentence, whole.start)
            kept += [one for one in told if _lasts(own[one.start : one.end], is_note=is_note)]
        follows = bool(kept) and kept[-1].end == whole.end
    return kept


def _told(sentence: str, offset: int) -> Iterator[_Span]:
    """Its stretches that ask for nothing, as in "I'm vegan, so what should I cook?"."""
    masked = _QUOTED.sub(lambda found: "x" * len(found[0]), sentence)
    gaps = list(cues.CLAUSE_END.finditer(masked))
    starts, ends = [0, *(gap.end() for gap in gaps)], [*(gap.start() for gap in gaps), len(masked)]
    is_telling, flags = True, []
    for start, end in zip(starts, ends, strict=True):
        clause = masked[start:end]
        if not is_telling and masked[:start].rstrip().endswith(":"):
            break
        is_telling = bool(cues.SPEAKS_FIRST.match(clause)) or (
            is_telling and not cues.ASKS.match(clause)
        )
        flags.append(is_telling)
    if all(flags) and "?" in masked[-3:]:
        flags[-1] = False
    for is_told, numbers in groupby(range(len(flags)), flags.__getitem__):
        clauses = [(starts[n], ends[n]) for n in numbers] if is_told else []
        while clauses and _is_preamble(sentence[slice(*clauses[0])]):
            del clauses[0]
        if clauses:
            opening = cues.OPENING.match(sentence[clauses[0][0] :])
            start = clauses[0][0] + (opening.end() if opening else 0)
            yield _Span(offset + start, offset + clauses[-1][1])


def _is_preamble(clause: str) -> bool:
    if cues.PREAMBLE.match(clause) or cues.PASSING.match(clause):
        return True
    return not (substance(clause) or cues.INSTRUCTS.match(clause) or len(clause.split()) > 3)


def _lasts(text: str, *, is_note: bool) -> bool:
    plain, weight = _QUOTED.sub("", text), substance(text)
    if len(text) > MAX_CHARS or not weight or cues.UNREAL.search(plain):
        return False
    if cues.INSTRUCTS.search(plain):
        return True
    is_particular = bool(_PARTICULAR.search(text))
    if cues.PASSING.match(plain) or cues.OPINES.match(plain):
        return False
    if cues.ERRAND.match(plain) or cues.JUST_NOW.match(plain):
        return is_particular
    if cues.ADDRESSES.search(plain):
        return bool(cues.SPEAKS_FIRST.match(plain)) and weight > 3
    if not cues.SELF.search(plain):
        cued = [is_note, cues.NO_SUBJECT.match(plain), is_note and cues.PREFERS.search(plain)]
        return any(cued) and weight + sum(map(bool, cued)) > 2
    if cues.GUSHES.search(plain):
        return is_particular and weight > 2
    if cues.CARRIES_ON.match(plain) or not cues.SELF_AS_TOPIC.search(plain):
        return weight > 3 or (
            weight > 1
            and bool(is_particular or cues.DESCRIBES.search(plain) or cues.PREFERS.search(plain))
        )
    return (
        weight > 1
        or is_particular
        or bool(cues.DESCRIBES.search(plain) or cues.PREFERS.search(plain))
    )


def _adds_to(sentence: str) -> bool:
    """As "His name is Max" does to "I have a dog"."""
    if not cues.CARRIES_ON.match(sentence) or cues.ADDRESSES.search(sentence) or "?" in sentence:
        return False
    is_telling = substance(sentence) > 2 * (sentence[:2] == "It") and not cues.GUSHES.search(
        sentence
    )
    return is_telling or bool(_PARTICULAR.search(sentence))


def _is_foreign_statement(sentence: str) -> bool:
    """The cues are English, and it is better to keep too much of other languages than nothing."""
    words = len(sentence.split()) + len(_UNSPACED.findall(sentence)) / 3
    return words >= 3 and len(sentence) <= MAX_CHARS and not sentence.endswith(("?", "？"))


def _answered(asked: str, answer: str) -> Iterator[str]:
    """ "Bristol" says nothing without "Where do you live?"."""
    question = ["", *_SENTENCE.findall(asked)][-1].strip()
    is_short = len(answer.split()) <= MAX_ANSWER_WORDS and len(question) <= MAX_CHARS
    if not (is_short and question.endswith("?") and cues.ASKS_ABOUT_THEM.match(question)):
        return
    if cues.OFFERS.search(question) or "?" in answer or cues.ASKS.match(answer):
        return
    is_closed = regex.match(r"(?i)(?:are|do|any) ", question) and cues.YES_OR_NO.match(answer)
    if is_closed or (substance(answer) and not cues.PASSING.match(answer)):
        yield f"{question} {answer}"

"""Extraction with no LLM: each sentence is encoded once, and small fitted models do the rest."""

from collections.abc import Iterator

import regex

from ingest.extraction.choosing import Choice, choose, is_note, merit
from ingest.extraction.concepts import Concept, choose_concepts, concept_limit
from ingest.extraction.continuity import open_items_of, topic_of
from ingest.extraction.lexicon import usual_tag
from ingest.extraction.passages import cut_passages
from ingest.extraction.phrases import Mention
from ingest.extraction.proposals import is_asserted, is_proposal, rejected_among
from ingest.extraction.relations import find_links, relations_between
from ingest.extraction.results import Extraction, LeftOut, Passage, Relation, Statement
from ingest.extraction.salience import Candidate, find_candidates
from ingest.extraction.sections import OPEN, section_of
from ingest.extraction.sentences import Reading, Sentence, read
from ingest.extraction.units import Unit, find_units
from ingest.extraction.verdicts import Verdicts, judge
from ingest.extraction.worth import Worth, estimate
from memory.kinds import Kind
from memory.text.inference import infer_kind
from memory.text.inference.cues import CUES
from memory.text.inference.kind import stated_kind
from memory.text.inference.linear import LinearModel

MEMORY_CONCEPT_LIMIT = 4
SUMMARY_CONCEPT_LIMIT = 10
SUBJECT_UNITS = 20
"""A summary's concepts come from this many of its best units."""
LONG_CHARS = 2_500
LINKED_SALIENCE = 0.25
"""The least salience of a phrase that the text explicitly relates to another."""

_PIECE_OF_CODE = regex.compile(
    r"""^[._@\#~/] | \b\p{Ll}{2,}+\p{Lu} | ^[a-z]++_ | ^(?:Get|Set|Is)\p{Lu} | \p{Lu}\w*+\.\w
    | \p{Lu}-\d | [(:,=<>{}\[\]"→] | /.*[/.]
    | \.(?:go|py|rs|tsx?|jsx|java|kt|swift|rb|cs|cpp|c|h|php|vue|dart|txt)\b""",
    regex.VERBOSE,
)
_RULING = frozenset({"obligation", "always", "prohibition", "norm"})
_ASIDES = frozenset({"because", "since", "instead", "rather", "over", "not"})


def extract(text: str, *, context: str = "", model: LinearModel | None = None) -> Extraction:
    """The context is the text before it, which is only read. A model replaces the fitted one."""
    reading = read(text, context)
    verdicts = judge(reading.sentences)
    worths = _worths(reading, verdicts, model)
    units = list(worths)
    as_note = is_note(text, units, verdicts)
    chosen = choose(worths, verdicts, as_note=as_note)
    held = [sentence for sentence in reading.own if not verdicts[sentence].is_withdrawn]
    kept = {sentence for choice in chosen for sentence in choice.unit.sentences}
    if as_note:
        concepts, relations = _graph(held, kept, concept_limit(text))
    else:
        best = sorted(units, key=lambda unit: -merit(worths[unit]))[:SUBJECT_UNITS]
        telling = kept.union(*(unit.sentences for unit in best))
        subjects = [sentence for sentence in held if sentence in telling]
        concepts, relations = _graph(subjects, kept, SUMMARY_CONCEPT_LIMIT, within=text.lower())
    open_items = open_items_of(reading, verdicts, is_note=as_note)
    return Extraction(
        topic=topic_of(held),
        concepts=tuple(concept.as_result() for concept in concepts),
        statements=tuple(_statement(choice, concepts) for choice in chosen),
        relations=tuple(relations),
        open_items=tuple(open_items),
        left_out=tuple(_left_out(units, kept, verdicts, as_note=as_note)),
        passages=_passages(reading, worths),
    )


def find_passages(text: str, *, context: str = "") -> tuple[Passage, ...]:
    reading = read(text, context)
    return _passages(reading, _worths(reading, judge(reading.sentences)))


def extract_concepts(text: str) -> Extraction:
    """The few concepts of one directly written memory, and the relations between them."""
    sentences = read(text).sentences
    rejected = rejected_among(sentences)
    held = [sentence for sentence in sentences if sentence not in rejected]
    concepts, relations = _graph(held, set(held), MEMORY_CONCEPT_LIMIT)
    return Extraction(
        concepts=tuple(concept.as_result() for concept in concepts),
        relations=tuple(relations),
    )


def _worths(
    reading: Reading, verdicts: Verdicts, model: LinearModel | None = None
) -> dict[Unit, Worth]:
    units = find_units(reading)
    return dict(zip(units, estimate(units, verdicts, model), strict=True))


def _passages(reading: Reading, worths: dict[Unit, Worth]) -> tuple[Passage, ...]:
    of_sentence = {one: worth.lesson for unit, worth in worths.items() for one in unit.sentences}
    return tuple(cut_passages(reading, of_sentence))


def _left_out(
    units: list[Unit], kept: set[Sentence], verdicts: Verdicts, *, as_note: bool
) -> Iterator[LeftOut]:
    """Most of a summary is left out, and found as a source. Only telling cases are listed."""
    for sentence in (one for unit in units for one in unit.sentences if one not in kept):
        verdict = verdicts[sentence]
        if verdict.is_withdrawn or (as_note and verdict.reason != OPEN):
            yield LeftOut(sentence.text, verdict.reason or "no context")


def _graph(
    sentences: list[Sentence], lasting: set[Sentence], limit: int, within: str = ""
) -> tuple[list[Concept], list[Relation]]:
    links = find_links([sentence for sentence in sentences if is_asserted(sentence)])
    linked = {(link.sentence, end) for link in links for end in (link.source, link.target)}
    scored = []
    for candidate in find_candidates(sentences, lasting):
        if within and not _is_subject(candidate, within):
            continue
        is_linked = any(m.is_whole and (m.sentence, m.run) in linked for m in candidate.mentions)
        scored.append((max(candidate.salience(), LINKED_SALIENCE if is_linked else 0), candidate))
    concepts = choose_concepts(scored, limit)
    return concepts, relations_between(concepts, links)


def _is_subject(candidate: Candidate, summary: str) -> bool:
    """In a long text a subject comes up again. A function or a source file is none."""
    label = candidate.mentions[0].label
    recurs = len(candidate.mentions) > 1 or summary.count(label.lower()) > 1
    is_keyword = candidate.mentions[0].tokens[0].is_code and bool(usual_tag(label))  # `guard`
    is_code = is_keyword or _PIECE_OF_CODE.search(label)
    return (recurs or len(summary) < LONG_CHARS) and not is_code


def _statement(choice: Choice, concepts: list[Concept]) -> Statement:
    unit = choice.unit
    entity = _entity(unit, concepts)
    return Statement(
        unit.text,
        _kind(unit),
        entity,
        round(choice.confidence, 2),
        unit.heading,
        unit.role == "lesson",
    )


def _kind(unit: Unit) -> Kind:
    first = unit.sentences[0]
    if unit.role == "procedure":
        return Kind.PROCEDURE
    if (
        is_proposal(first) and len(unit.sentences) == 1
    ):  # It was agreed to, or it would not be here.
        return Kind.DECISION
    if not stated_kind(first.words) and (section := section_of(first)) in Kind.values:
        return Kind(section)
    kind = Kind.GOTCHA if unit.names_a_fix else infer_kind(unit.text, unit.vector)
    # The kinds' model knows single statements, and takes most mentions of code for a rule.
    is_unfounded = (
        kind == Kind.CONVENTION and "`" in unit.text and _RULING.isdisjoint(CUES.find(first.words))
    )
    return Kind.FACT if kind == Kind.TASK or is_unfounded else kind


def _entity(unit: Unit, concepts: list[Concept]) -> str:
    """The most salient concept, unless it is only named as a reason or as the road not taken."""
    named = [(c.label, m) for c in concepts for m in c.mentions if m.sentence in unit.sentences]
    named.sort(key=lambda pair: _is_aside(pair[1]))
    return named[0][0] if named else ""


def _is_aside(mention: Mention) -> bool:
    return any(token.word in _ASIDES for token in mention.sentence.tokens[: mention.first])

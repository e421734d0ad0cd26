"""Extraction with no LLM: each sentence is encoded once, and small fitted models do the rest."""

import regex

from ingest.extraction.concepts import Concept, choose_concepts
from ingest.extraction.layout import Role
from ingest.extraction.proposals import is_proposal, rejected_among
from ingest.extraction.relations import find_relations
from ingest.extraction.results import MAX_TOPIC_CHARS, Extraction, Relation, Statement
from ingest.extraction.salience import find_candidates
from ingest.extraction.sentences import Sentence, read_sentences
from ingest.extraction.signals import PASSING_CUES, section_of
from ingest.extraction.statements import Passage, sort_sentences

MIN_CONCEPT_LIMIT = 8
WORDS_PER_CONCEPT = 25
MEMORY_CONCEPT_LIMIT = 4

_GOAL = regex.compile(r"\W{0,3}(?:goal|task|objective|topic|subject|title)\W{0,3}:", regex.I)
_GENERIC_TITLE = regex.compile(
    r"(?:(?:session|summary|notes?|recap|handoff|overview|context|meeting|minutes)\W*)+", regex.I
)


def extract(text: str, *, context: str = "") -> Extraction:
    """Extract from one chunk. The context is the text before it, which is only read."""
    sentences = read_sentences(text, context)
    rejected = rejected_among(sentences)
    outcome = sort_sentences(sentences, rejected)
    own = [sentence for sentence in sentences if sentence.start >= 0]
    held = [sentence for sentence in own if sentence not in rejected]
    lasting = {sentence for passage in outcome.passages for sentence in passage.sentences}
    limit = max(MIN_CONCEPT_LIMIT, len(text.split()) // WORDS_PER_CONCEPT)
    concepts = _concepts(held, lasting, limit)
    statements = (_statement(text, passage, concepts) for passage in outcome.passages)
    return Extraction(
        topic=_topic(held),
        concepts=tuple(concept.as_result() for concept in concepts),
        statements=tuple({statement.text: statement for statement in statements}.values()),
        relations=_relations(held, concepts),
        open_items=tuple(dict.fromkeys(outcome.open_items)),
        left_out=tuple(outcome.left_out),
    )


def extract_concepts(text: str) -> Extraction:
    """The few concepts of one directly written memory, and the relations between them."""
    sentences = read_sentences(text)
    rejected = rejected_among(sentences)
    held = [sentence for sentence in sentences if sentence not in rejected]
    concepts = _concepts(held, set(held), MEMORY_CONCEPT_LIMIT)
    return Extraction(
        concepts=tuple(concept.as_result() for concept in concepts),
        relations=_relations(held, concepts),
    )


def _concepts(sentences: list[Sentence], lasting: set[Sentence], limit: int) -> list[Concept]:
    candidates = find_candidates(sentences, lasting)
    return choose_concepts([(candidate.salience(), candidate) for candidate in candidates], limit)


def _relations(sentences: list[Sentence], concepts: list[Concept]) -> tuple[Relation, ...]:
    asserted = [said for said in sentences if not said.is_question and not is_proposal(said)]
    return tuple(find_relations(asserted, concepts))


def _statement(text: str, passage: Passage, concepts: list[Concept]) -> Statement:
    about = (c.label for c in concepts if any(m.sentence in passage.sentences for m in c.mentions))
    return Statement(
        text=text[passage.sentences[0].start : passage.sentences[-1].end],
        kind=passage.kind,
        entity=next(about, ""),
        confidence=round(passage.confidence, 2),
    )


def _topic(sentences: list[Sentence]) -> str:
    """A stated goal near the top, or else the first line that says something."""
    goals = [said for said in sentences[:8] if _GOAL.match(said.text) and _is_telling(said)]
    telling = goals or [said for said in sentences[:8] if _is_telling(said)] or sentences[:1]
    return telling[0].text.splitlines()[0][:MAX_TOPIC_CHARS].strip() if telling else ""


def _is_telling(sentence: Sentence) -> bool:
    length = len(sentence.text.split())
    if sentence.block.role == Role.HEADING:
        is_generic = length < 5 and _GENERIC_TITLE.fullmatch(sentence.text[:60])
        return not is_generic and (length > 3 or not section_of(sentence))
    return length > (5 if "pleasantry" in PASSING_CUES.find(sentence.words) else 2)

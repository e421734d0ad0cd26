"""Extraction with no LLM: each sentence is encoded once, and small fitted models do the rest."""

import regex

from ingest.extraction.concepts import Concept, choose_concepts, concept_limit
from ingest.extraction.layout import Role
from ingest.extraction.passages import find_passages
from ingest.extraction.phrases import Mention
from ingest.extraction.proposals import is_asserted, rejected_among
from ingest.extraction.relations import find_links, relations_between
from ingest.extraction.results import MAX_TOPIC_CHARS, Extraction, Relation, Statement
from ingest.extraction.salience import find_candidates
from ingest.extraction.sentences import Sentence, read_sentences
from ingest.extraction.signals import PASSING_CUES, section_of
from ingest.extraction.statements import Passage, sort_sentences

MEMORY_CONCEPT_LIMIT = 4
LINKED_SALIENCE = 0.25
"""The least salience of a phrase that the text explicitly relates to another."""

_ASIDES = frozenset({"because", "since", "instead", "rather", "over", "not"})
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
    concepts, relations = _graph(held, lasting, concept_limit(text))
    statements = (_statement(text, passage, concepts) for passage in outcome.passages)
    return Extraction(
        topic=_topic(held),
        concepts=tuple(concept.as_result() for concept in concepts),
        statements=tuple({statement.text: statement for statement in statements}.values()),
        relations=tuple(relations),
        open_items=tuple(dict.fromkeys(outcome.open_items)),
        left_out=tuple(outcome.left_out),
        passages=find_passages(text),
    )


def extract_concepts(text: str) -> Extraction:
    """The few concepts of one directly written memory, and the relations between them."""
    sentences = read_sentences(text)
    rejected = rejected_among(sentences)
    held = [sentence for sentence in sentences if sentence not in rejected]
    concepts, relations = _graph(held, set(held), MEMORY_CONCEPT_LIMIT)
    return Extraction(
        concepts=tuple(concept.as_result() for concept in concepts),
        relations=tuple(relations),
    )


def _graph(
    sentences: list[Sentence], lasting: set[Sentence], limit: int
) -> tuple[list[Concept], list[Relation]]:
    links = find_links([sentence for sentence in sentences if is_asserted(sentence)])
    linked = {(link.sentence, end) for link in links for end in (link.source, link.target)}
    scored = []
    for candidate in find_candidates(sentences, lasting):
        is_linked = any(m.is_whole and (m.sentence, m.run) in linked for m in candidate.mentions)
        scored.append((max(candidate.salience(), LINKED_SALIENCE if is_linked else 0), candidate))
    concepts = choose_concepts(scored, limit)
    return concepts, relations_between(concepts, links)


def _statement(text: str, passage: Passage, concepts: list[Concept]) -> Statement:
    return Statement(
        text=text[passage.sentences[0].start : passage.sentences[-1].end],
        kind=passage.kind,
        entity=_entity(passage, concepts),
        confidence=round(passage.confidence, 2),
    )


def _entity(passage: Passage, concepts: list[Concept]) -> str:
    """The most salient concept, unless it is only named as a reason or as the road not taken."""
    named = [(c.label, m) for c in concepts for m in c.mentions if m.sentence in passage.sentences]
    named.sort(key=lambda pair: _is_aside(pair[1]))
    return named[0][0] if named else ""


def _is_aside(mention: Mention) -> bool:
    return any(token.word in _ASIDES for token in mention.sentence.tokens[: mention.first])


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

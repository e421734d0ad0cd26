"""Learn about a person from their conversation with an assistant."""

from dataclasses import replace

from ingest.extraction.local import extract_concepts
from ingest.extraction.person.facts import find_facts
from ingest.extraction.person.turns import is_conversation, passages_of, read_turns
from ingest.extraction.results import Extraction, Passage

__all__ = ["extract", "find_passages", "is_conversation"]


def extract(text: str, *, context: str = "") -> Extraction:
    facts = tuple(find_facts(read_turns(text, context)))
    quoted = (fact.text for fact in facts if fact.text in text)
    graph = extract_concepts("\n\n".join(quoted)) if facts else Extraction()
    return replace(graph, statements=facts, passages=find_passages(text, context=context))


def find_passages(text: str, *, context: str = "") -> tuple[Passage, ...]:
    return tuple(passages_of(text, read_turns(text, context)))

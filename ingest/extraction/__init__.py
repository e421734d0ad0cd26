"""Find concepts, lasting statements and relations in a text."""

from ingest.extraction.lexicon import is_foreign
from ingest.extraction.local import extract, extract_concepts, find_passages
from ingest.extraction.results import (
    RELATION_TYPES,
    ExtractedConcept,
    Extraction,
    LeftOut,
    Passage,
    Relation,
    Statement,
)

__all__ = [
    "RELATION_TYPES",
    "ExtractedConcept",
    "Extraction",
    "LeftOut",
    "Passage",
    "Relation",
    "Statement",
    "extract",
    "extract_concepts",
    "find_passages",
    "is_foreign",
]

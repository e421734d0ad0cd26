"""Find concepts, lasting statements and relations in a text."""

from ingest.extraction.local import extract, extract_concepts
from ingest.extraction.results import (
    RELATION_TYPES,
    ExtractedConcept,
    Extraction,
    LeftOut,
    Relation,
    Statement,
)

__all__ = [
    "RELATION_TYPES",
    "ExtractedConcept",
    "Extraction",
    "LeftOut",
    "Relation",
    "Statement",
    "extract",
    "extract_concepts",
]

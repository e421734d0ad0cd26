"""Find concepts, lasting statements and relations in a text, with no LLM."""

import regex

from ingest.extraction.results import (
    RELATION_TYPES,
    ExtractedConcept,
    Extraction,
    LeftOut,
    Relation,
    Statement,
)
from memory.encoding import get_encoder
from memory.inference import infer_kind
from memory.kinds import Kind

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


def extract(text: str, *, context: str = "") -> Extraction:
    sentences = [s.strip("-# ") for s in regex.split(r"(?<=[.!?]) |\n", text) if s.strip("-# ")]
    kinds = {s: infer_kind(s, get_encoder().encode(s).vector) for s in sentences}
    return Extraction(
        topic=sentences[0][:200] if sentences else "",
        concepts=extract_concepts(text).concepts,
        statements=tuple(
            Statement(s, kind, "", 0.8)
            for s, kind in kinds.items()
            if kind not in (Kind.FACT, Kind.TASK)
        ),
        open_items=tuple(s for s, kind in kinds.items() if kind == Kind.TASK),
    )


def extract_concepts(text: str) -> Extraction:
    names = dict.fromkeys(regex.findall(r"(?<=`)\w{2,80}(?=`)|(?<=\w )\p{Lu}\w{2,79}", text))
    return Extraction(concepts=tuple(ExtractedConcept(n, (), (n,), 0.5) for n in names))

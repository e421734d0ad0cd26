"""Guess what kind of memory a text is."""

import regex

from memory.encoding import Vector
from memory.kinds import Kind

__all__ = ["infer_kind"]

_CUES = {
    Kind.TASK: r"^todo\b|\bstill needs?\b",
    Kind.DECISION: r"\b(?:decided|chose)\b",
    Kind.PREFERENCE: r"\bprefers?\b",
    Kind.CONVENTION: r"\b(?:always|never|must)\b",
}


def infer_kind(text: str, vector: Vector) -> Kind:
    return next((kind for kind, cue in _CUES.items() if regex.search(cue, text.lower())), Kind.FACT)

"""Guess what kind of memory a text is, and how widely it applies."""

from memory.text.inference.generality import infer_generality
from memory.text.inference.kind import infer_kind

__all__ = ["infer_generality", "infer_kind"]

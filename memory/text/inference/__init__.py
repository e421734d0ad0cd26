"""Guess what kind of memory a text is."""

from memory.text.inference.kind import infer_kind

__all__ = ["infer_kind"]

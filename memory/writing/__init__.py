"""Save new memories."""

from memory.writing.inputs import NewBatch, NewMemory
from memory.writing.path import Found, save
from memory.writing.service import Written, WrittenBatch, remember, remember_batch

__all__ = [
    "Found",
    "NewBatch",
    "NewMemory",
    "Written",
    "WrittenBatch",
    "remember",
    "remember_batch",
    "save",
]

"""Save new memories."""

from memory.writing.inputs import NewBatch, NewMemory
from memory.writing.service import Found, Written, WrittenBatch, remember, remember_batch, save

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

"""Save new memories."""

from memory.writing.inputs import NewBatch, NewMemory
from memory.writing.service import Origin, Written, WrittenBatch, remember, remember_batch, save

__all__ = [
    "NewBatch",
    "NewMemory",
    "Origin",
    "Written",
    "WrittenBatch",
    "remember",
    "remember_batch",
    "save",
]

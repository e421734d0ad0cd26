"""Save new memories."""

from memory.writing.inputs import NewBatch, NewMemory
from memory.writing.path import save
from memory.writing.service import Written, WrittenBatch, remember, remember_batch
from memory.writing.ways import Found, Imported, Told

__all__ = [
    "Found",
    "Imported",
    "NewBatch",
    "NewMemory",
    "Told",
    "Written",
    "WrittenBatch",
    "remember",
    "remember_batch",
    "save",
]

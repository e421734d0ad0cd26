from memory.models.documents import Chunk, Document
from memory.models.engrams import LIVE, Engram, Status
from memory.models.graph import Concept, Edge, Mention, UnlinkedEngram
from memory.models.history import Event, Flag, Version
from memory.models.namespaces import Namespace, Session
from memory.models.search import Embedding, IndexState, Posting

__all__ = [
    "LIVE",
    "Chunk",
    "Concept",
    "Document",
    "Edge",
    "Embedding",
    "Engram",
    "Event",
    "Flag",
    "IndexState",
    "Mention",
    "Namespace",
    "Posting",
    "Session",
    "Status",
    "UnlinkedEngram",
    "Version",
]

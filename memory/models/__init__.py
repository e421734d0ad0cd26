from memory.models.clients import ClientSettings
from memory.models.documents import Chunk, Document, Excerpt, UnindexedDocument
from memory.models.engrams import LIVE, Engram, LearnedCue, Origin, Status
from memory.models.graph import Concept, Edge, Mention, UnlinkedEngram
from memory.models.history import Event, Flag, Version
from memory.models.lifecycle import (
    ActiveDay,
    Derivation,
    FileTree,
    Reinforcement,
    Strength,
    TaskRun,
    Tombstone,
    Use,
)
from memory.models.namespaces import Namespace, Session
from memory.models.search import Embedding, IndexState, Posting
from memory.models.webhooks import Delivery, DeliveryTicket, EventType, Webhook, WebhookLine

__all__ = [
    "LIVE",
    "ActiveDay",
    "Chunk",
    "ClientSettings",
    "Concept",
    "Delivery",
    "DeliveryTicket",
    "Derivation",
    "Document",
    "Edge",
    "Embedding",
    "Engram",
    "Event",
    "EventType",
    "Excerpt",
    "FileTree",
    "Flag",
    "IndexState",
    "LearnedCue",
    "Mention",
    "Namespace",
    "Origin",
    "Posting",
    "Reinforcement",
    "Session",
    "Status",
    "Strength",
    "TaskRun",
    "Tombstone",
    "UnindexedDocument",
    "UnlinkedEngram",
    "Use",
    "Version",
    "Webhook",
    "WebhookLine",
]

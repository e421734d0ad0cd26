"""What a retention limit erases. Upkeep acts on these rows, and confirmations count them."""

from collections.abc import Sequence
from datetime import timedelta
from typing import NamedTuple

from django.db.models import QuerySet
from django.utils import timezone

from memory.models import Document, Engram, Session


class Overdue(NamedTuple):
    memories: QuerySet[Engram]
    documents: QuerySet[Document]
    sessions: QuerySet[Session]


def overdue(namespace_ids: Sequence[int], days: int) -> Overdue:
    """With no limit, nothing is."""
    cutoff, within = timezone.now() - timedelta(days), namespace_ids if days else []
    return Overdue(
        Engram.objects.filter(namespace_id__in=within, recorded_at__lt=cutoff, pinned=False),
        Document.objects.filter(namespace_id__in=within, created_at__lt=cutoff),
        Session.objects.filter(namespace_id__in=within, active_at__lt=cutoff),
    )

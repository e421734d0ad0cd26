"""Whether teammates may read a document."""

from collections.abc import Collection

from django.db.models import Exists, OuterRef

from memory.models import Document, Engram


def follow_review(document_ids: Collection[int]) -> None:
    """A finished document is open to teammates once all its memories are, and no longer."""
    memories = Engram.objects.filter(document=OuterRef("pk"))
    finished = Document.objects.filter(Exists(memories), id__in=document_ids, epoch__isnull=False)
    finished.update(approved=~Exists(memories.filter(held=True)))

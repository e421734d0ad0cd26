"""Write and remove the searchable passages of documents."""

from collections.abc import Iterable, Sequence

from django.db.models import Exists, OuterRef

from memory.models import Document, Excerpt, UnindexedDocument
from memory.search.passages import token_signs
from memory.text.encoding import Encoding, get_encoder
from memory.text.terms import term_id, terms


def prepare(document: Document, chunk: int, text: str, encoding: Encoding, worth: float) -> Excerpt:
    return Excerpt(
        team_id=document.team_id,
        document_id=document.id,
        chunk=chunk,
        text=text,
        worth=worth,
        terms=term_ids(text),
        model=get_encoder().model_id,
        vector=encoding.vector,
        token_signs=token_signs(encoding),
    )


def term_ids(text: str) -> list[int]:
    return [term_id(term) for term in dict.fromkeys(terms(text))]


def store(document: Document, chunks: range, excerpts: Sequence[Excerpt]) -> None:
    """In place of those that these chunks had. The document must be locked."""
    Excerpt.objects.filter(
        document=document, chunk__gte=chunks.start, chunk__lt=chunks.stop
    ).delete()
    Excerpt.objects.bulk_create(excerpts)


def drop(documents: Sequence[Document]) -> None:
    """After their text has changed. They are made again from what is left."""
    Excerpt.objects.filter(document__in=documents).delete()
    index_later(documents)


def index_later(documents: Iterable[Document]) -> None:
    """Each gets a new place in the queue, by which a worker at the old one knows to stop."""
    places = [UnindexedDocument(team_id=one.team_id, document_id=one.id) for one in documents]
    UnindexedDocument.objects.filter(document_id__in=[one.document_id for one in places]).delete()
    UnindexedDocument.objects.bulk_create(places, batch_size=1000, ignore_conflicts=True)


def follow_model(team_id: int) -> None:
    """Queue the team's documents that another embedding model indexed."""
    outdated = Excerpt.objects.filter(document=OuterRef("pk")).exclude(model=get_encoder().model_id)
    index_later(Document.objects.filter(Exists(outdated), team_id=team_id).only("team_id"))

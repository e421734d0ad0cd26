"""Make the searchable passages of documents that no job reads: old, imported or purged ones."""

from django.db.models import Min

from accounts import setbacks
from accounts.tenancy import enter_team
from ingest.documents import steps, windows
from ingest.extraction import find_passages, person
from memory.models import Document, UnindexedDocument
from memory.sources import excerpts


def waiting_teams() -> list[int]:
    teams = UnindexedDocument.objects.values("team_id").annotate(first=Min("id")).order_by("first")
    return [row["team_id"] for row in teams]


def index_window(team_id: int) -> bool:
    """Returns whether there was anything to do."""
    rows = setbacks.Rows("indexing", team_id)
    queued = UnindexedDocument.objects.filter(team_id=team_id).order_by("id")
    place = queued.exclude(document_id__in=rows.resting).first()
    if place:
        rows.each([place.document_id], lambda _: _index(place))
    return place is not None


def queue_outdated(team_id: int) -> None:
    """A worker with another embedding model may have indexed some after the team was done."""
    if not UnindexedDocument.objects.filter(team_id=team_id).exists():
        with enter_team(team_id):
            excerpts.follow_model(team_id)


def _index(place: UnindexedDocument) -> None:
    team_id = place.team_id
    with enter_team(team_id):
        document = Document.objects.filter(id=place.document_id).first()
        if document is None:
            UnindexedDocument.objects.filter(id=place.id).delete()
            return
        window = windows.read_cleaning(document, place.chunks_done)
    cut = person.find_passages if document.is_about_a_person else find_passages
    found = steps.as_excerpts(document, window, cut(window.text, context=window.context))
    with enter_team(team_id):
        # A purge locks the document too, and then gives it a new place in the queue.
        Document.objects.filter(id=document.id).select_for_update(no_key=True).first()
        still_ours = UnindexedDocument.objects.filter(id=place.id, chunks_done=place.chunks_done)
        if window.is_current(document) and still_ours.update(chunks_done=window.numbers.stop):
            excerpts.store(document, window.numbers, found)
            if window.numbers.stop >= len(window.stored):
                UnindexedDocument.objects.filter(id=place.id).delete()

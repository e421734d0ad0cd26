"""Bring stored terms up to date after a change to how texts are indexed. Nothing is encoded.

Until a memory's turn comes, it is found by the terms that it has.
"""

from collections.abc import Sequence

from django.db.models import QuerySet

from accounts import setbacks
from accounts.tenancy import enter_team
from memory.models import Embedding, Engram, IndexState
from memory.search import index
from memory.search.passages import Wording, parts_of

VERSION = 1
"""Raise it with any change to what `memory.text.forms.indexed` returns."""
BATCH = 500


def teams_behind() -> QuerySet[IndexState, int]:
    return IndexState.objects.filter(terms_version__lt=VERSION).values_list("team_id", flat=True)


def advance(team_id: int) -> bool:
    """Do one batch, and return whether any are left for this worker."""
    behind = IndexState.objects.filter(pk=team_id, terms_version__lt=VERSION)
    with enter_team(team_id):
        state = behind.select_for_update(skip_locked=True).first()
        if state is None:
            return False
        engrams = Engram.objects.filter(team_id=team_id).order_by("uuid")
        ahead = engrams.filter(uuid__gt=state.terms_cursor) if state.terms_cursor else engrams
        batch = list(ahead.values_list("id", "uuid")[:BATCH])
        setbacks.Rows("reindexing", team_id).each([one for one, _ in batch], _update)
        if len(batch) == BATCH:
            behind.update(terms_cursor=batch[-1][1])
            return True
        behind.update(terms_version=VERSION, terms_cursor=None)
    return False


def _update(ids: Sequence[int]) -> None:
    engrams = list(Engram.objects.filter(id__in=ids).order_by("id").select_for_update(no_key=True))
    rows = Embedding.objects.filter(engram_id__in=ids).values_list("engram_id", "part", "terms")
    stored = {(engram_id, part): bytes(terms) for engram_id, part, terms in rows}
    for engram in engrams:
        parts = [Wording(engram, text) for text, _ in parts_of(engram)]
        if any(stored.get((engram.id, part)) != one.packed_terms for part, one in enumerate(parts)):
            index.replace_terms(engram, parts)

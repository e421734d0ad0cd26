"""Apply a newly configured embedding model to what is stored, a batch at a time.

Until a memory's turn comes it is found by keyword. Vectors of two models are never compared.
"""

from django.db.models import Exists, OuterRef, QuerySet

from accounts.models import Team
from accounts.tenancy import enter_team
from memory.graph import meanings
from memory.models import Embedding, Engram, IndexState
from memory.search import index
from memory.search.passages import passages_of
from memory.text.encoding import get_encoder

BATCH = 100


def teams_behind() -> QuerySet[Team]:
    done = IndexState.objects.filter(team=OuterRef("pk"), model=get_encoder().model_id, progress=1)
    return Team.objects.filter(~Exists(done))


def progress(team_id: int) -> float:
    """The share of the team's memories that the configured model has been applied to."""
    model = get_encoder().model_id
    state = IndexState.objects.filter(team_id=team_id).first()
    if state and state.model == model:
        return state.progress
    with enter_team(team_id):
        return float(not Embedding.objects.filter(team_id=team_id).exclude(model=model).exists())


def advance(team_id: int) -> float | None:
    """Do one batch and return the progress, or None if another worker is at it."""
    model = get_encoder().model_id
    IndexState.objects.get_or_create(team_id=team_id, defaults={"model": model})
    with enter_team(team_id):
        state = IndexState.objects.select_for_update(skip_locked=True).filter(pk=team_id).first()
        if state is None:
            return None
        if state.model != model or state.progress == 1:
            state.model, state.cursor = model, None
        engrams = Engram.objects.filter(team_id=team_id).order_by("uuid")
        ahead = engrams.filter(uuid__gt=state.cursor) if state.cursor else engrams
        current = Embedding.objects.filter(engram=OuterRef("pk"), model=model)
        batch = list(ahead.filter(~Exists(current)).select_for_update(no_key=True)[:BATCH])
        if batch:
            Embedding.objects.filter(engram__in=batch).delete()
            index.add_embeddings([(engram, passages_of(engram)) for engram in batch])
            state.cursor = batch[-1].uuid
            state.progress = min(
                engrams.filter(uuid__lte=state.cursor).count() / engrams.count(), 0.99
            )
        else:
            state.progress = 0.99 if meanings.refresh(team_id, BATCH) else 1
        state.save()
    return state.progress

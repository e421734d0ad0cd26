"""Apply a newly configured embedding model to what is stored, a batch at a time.

Until a memory's turn comes it is found by keyword. Vectors of two models are never compared.
"""

from collections.abc import Sequence

from django.db.models import Exists, OuterRef, Q, QuerySet

from accounts import setbacks
from accounts.models import Team
from accounts.tenancy import enter_team
from memory.graph import meanings
from memory.models import Embedding, Engram, IndexState, Mention
from memory.search import index
from memory.text.encoding import get_encoder

BATCH = 100
_LOOP = "reembedding"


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
            state.save()  # Or the new vectors would pass for another model's, and restart the run.
            setbacks.Rows(_LOOP, team_id).each([engram.id for engram in batch], _embed)
            state.cursor = batch[-1].uuid
            state.progress = min(
                engrams.filter(uuid__lte=state.cursor).count() / engrams.count(), 0.99
            )
        else:
            state.progress = 0.99 if meanings.refresh(team_id, BATCH) else 1
        state.save()
    return state.progress


def notice_strays(team_id: int) -> None:
    """Begin again for what a run passed over: a memory that failed, or was written just then."""
    state = IndexState.objects.filter(team_id=team_id, progress=1).first()
    if state is None:
        return
    others = Q(team_id=team_id) & (Q(model__lt=state.model) | Q(model__gt=state.model))
    resting = setbacks.Rows(_LOOP, team_id).resting
    with enter_team(team_id):
        strays = Embedding.objects.filter(others).exclude(engram_id__in=resting)
        if strays.exists() or Mention.objects.filter(others).exists():
            IndexState.objects.filter(team_id=team_id).update(progress=0, cursor=None)


def _embed(ids: Sequence[int]) -> None:
    index.replace(*Engram.objects.filter(id__in=ids).order_by("uuid"))

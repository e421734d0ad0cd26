import logging
from functools import partial

from celery import shared_task

from accounts import setbacks
from accounts.base import background
from accounts.tenancy import enter_team
from memory.lifecycle import vector_index
from memory.reports import weekly
from memory.search import reembedding, reindexing, vectors
from memory.sources import excerpts
from memory.webhooks import delivering

logger = logging.getLogger(__name__)


@shared_task
def apply_embedding_model() -> None:
    setbacks.attempt("vector_index", None, vectors.ensure_index)
    for team_id in reembedding.teams_behind().values_list("id", flat=True):
        reembed_team.apply_async((team_id,), expires=60)
    setbacks.take_turns("reindexing", reindexing.teams_behind(), reindexing.advance)


@shared_task
def tend_vector_index() -> None:
    setbacks.attempt("vector_index_upkeep", None, vector_index.tend)


@shared_task
def reembed_team(team_id: int) -> None:
    progress = None
    for _ in background.time_slice():
        progress = setbacks.attempt("reembedding", team_id, partial(_advance, team_id))
        if progress in (None, 1):
            return
    logger.info("Re-embedding team %s: %.0f%%", team_id, 100 * (progress or 0))
    reembed_team.delay(team_id)


def _advance(team_id: int) -> float | None:
    progress = reembedding.advance(team_id)
    if progress == 1:
        with enter_team(team_id):
            excerpts.follow_model(team_id)
    return progress


@shared_task
def write_weekly_mail() -> None:
    weekly.write_due()


@shared_task
def deliver_webhooks() -> None:
    delivering.start_senders()

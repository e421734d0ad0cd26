"""Judge the memories that an earlier release wrote, for whether they are standing rules."""

from accounts.base.batches import ids_of, in_batches
from accounts.tenancy import enter_team
from memory.models import Engram
from memory.text.inference import infer_generality

BATCH = 500


def infer_missing(team_id: int) -> None:
    with enter_team(team_id):
        missing = Engram.objects.filter(team_id=team_id, generality=None)
        ids = ids_of(missing.order_by("id"))
    for some in in_batches(ids, BATCH):
        with enter_team(team_id):
            batch = missing.filter(id__in=some).only("text", "heading")
            engrams = list(batch.select_for_update(skip_locked=True, no_key=True))
            for engram in engrams:
                engram.generality = infer_generality(engram.text, engram.heading)
            Engram.objects.bulk_update(engrams, ["generality"])

from accounts.base.batches import ids_of, in_batches
from accounts.models import Team


def test_ids_come_in_their_rows_order_and_in_batches(owner, outsider):
    first, second = sorted([owner.principal.team_id, outsider.principal.team_id])
    ids = ids_of(Team.objects.filter(id__in=[first, second]).order_by("-id"))
    assert list(in_batches(ids, 1)) == [[second], [first]]
    assert list(in_batches(ids, 5)) == [[second, first]]


def test_no_rows_make_no_batch(stack):
    for nothing in (Team.objects.none(), Team.objects.filter(id=-1)):
        assert list(in_batches(ids_of(nothing), 5)) == []

import pytest

from tests.support import fields_at_fault, ids, texts


def forget(caller, **filters):
    preview = caller.post("/memories/forget", **filters)
    return caller.post("/memories/forget", **filters, confirm=preview["confirm"])


def test_a_preview_forgets_nothing_and_counts_are_exact_through_to_the_undo(owner):
    turns = [f"Turn {number}" for number in range(257)]
    owner.remember_all(turns, kind="episode", occurred_at="2026-01-01T00:00:00Z")
    preview = owner.post("/memories/forget", namespace="*")
    assert (preview["count"], len(preview["sample"]), preview["change"]) == (257, 20, None)
    unseen = owner.remember("Written after the preview.")
    done = owner.post("/memories/forget", namespace="*", confirm=preview["confirm"])
    assert (done["count"], ids(owner.memories())) == (257, [unseen["id"]])
    assert owner.undo(done["change"])["undone"] == 257
    assert owner.post("/memories/forget", namespace="*")["count"] == 258


@pytest.mark.parametrize("by", ["tag", "session", "job", "key", "author"])
def test_it_takes_only_what_its_filter_names(team, owner, by):
    member = team.member()
    job = member.ingest("We chose pnpm because npm breaks the lockfile.", session="bad")
    member.edit(job["memories"][0], tags=["junk"])
    owner.remember("Keep me.", session="good")
    values = {
        "tag": "junk",
        "session": "bad",
        "job": job["id"],
        "key": str(member.principal.key_id),
        "author": member.principal.email,
    }
    assert forget(owner, **{by: values[by]})["count"] == 1
    assert texts(owner.memories()) == ["Keep me."]


def test_a_member_forgets_only_their_own_and_is_told_what_was_left(team):
    member = team.member()
    member.remember("Mine.")
    team.owner.remember("The owner's.")
    done = forget(member, namespace="default")
    assert (done["count"], done["left"], texts(member.memories())) == (1, 1, ["The owner's."])


def test_a_preview_confirms_only_what_it_showed(owner):
    owner.remember("Tea is free.", namespace="a")
    owner.remember("Kafka is our bus.", namespace="b")
    token = owner.post("/memories/forget", namespace="b")["confirm"]
    response = owner.request("POST", "/memories/forget", {"namespace": "*", "confirm": token})
    assert fields_at_fault(response, 409) == ["confirm"]


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({}, "namespace"),
        ({"tag": None}, "namespace"),
        ({"namespace": "web", "memoryId": "1"}, "memoryId"),
    ],
)
def test_a_missing_or_unknown_filter_never_means_everything(owner, body, field):
    assert fields_at_fault(owner.request("POST", "/memories/forget", body)) == [field]

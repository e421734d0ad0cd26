from memory.models import Version
from tests.support import fields_at_fault, ids, in_parallel


def test_an_edit_keeps_the_id_and_the_earlier_version_and_is_searchable_at_once(team, owner):
    memory = owner.remember("Invoices are rendered with wkhtmltopdf.", tags=["pdf"])
    edited = owner.edit(memory, text="Receipts are sent through Postmark.")
    assert (edited["id"], edited["version"], edited["tags"]) == (memory["id"], 2, ["pdf"])
    assert ids(owner.recall("Postmark")) == [memory["id"]]
    assert owner.recall("wkhtmltopdf") == []
    with team.entered():
        assert Version.objects.get().content["text"] == memory["text"]


def test_an_edit_that_changes_nothing_makes_no_version(owner):
    memory = owner.remember("Alpha uses Kafka.")
    assert owner.edit(memory, text=memory["text"])["version"] == 1


def test_of_concurrent_edits_to_one_version_only_one_succeeds(owner):
    memory = owner.remember("The limit is 0.")
    path = f"/memories/{memory['id']}"
    replies = in_parallel(
        lambda n: owner.request("PATCH", path, {"text": f"The limit is {n}.", "version": 1}),
        range(1, 6),
    )
    assert sorted(reply.status_code for reply in replies) == [200, 409, 409, 409, 409]


def test_forgetting_hides_a_memory_and_restoring_brings_it_back(owner):
    memory = owner.remember("Alpha uses Kafka.")
    assert owner.forget(memory)["status"] == owner.forget(memory)["status"] == "forgotten"
    assert owner.recall("kafka", min_score=0) == owner.memories() == []
    assert ids(owner.memories(status="forgotten")) == [memory["id"]]
    assert owner.post(f"/memories/{memory['id']}/restore")["status"] == "active"
    assert ids(owner.recall("kafka")) == [memory["id"]]


def test_a_forgotten_memory_cannot_be_edited(owner):
    memory = owner.forget(owner.remember("Alpha uses Kafka."))
    assert owner.request("PATCH", f"/memories/{memory['id']}", {"text": "x"}).status_code == 409


def test_a_member_corrects_team_memories_but_not_pinned_rules(team):
    plain, rule = (
        team.owner.remember("Alpha uses Kafka."),
        team.owner.remember("Rule.", pinned=True),
    )
    member = team.member()
    assert member.edit(plain, confidence=0.5)["confidence"] == 0.5
    assert member.request("DELETE", f"/memories/{rule['id']}").status_code == 403
    pinning = member.request("PATCH", f"/memories/{plain['id']}", {"text": "New.", "pinned": True})
    assert fields_at_fault(pinning, 403) == ["pinned"]
    assert member.reread(plain)["text"] == plain["text"]

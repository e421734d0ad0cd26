import pytest
from django.utils import timezone

from tests.support import ids, texts

WATCHED = [
    "text",
    "tags",
    "status",
    "pinned",
    "reviewed",
    "namespace",
    "flags",
    "strength",
    "superseded_by",
]

CHANGES = {
    "edit": lambda owner, memory: owner.edit(memory, text="Alpha uses Redis.", tags=["new"]),
    "pin": lambda owner, memory: owner.edit(memory, pinned=True),
    "forget": lambda owner, memory: owner.forget(memory),
    "archive": lambda owner, memory: owner.post(f"/memories/{memory['id']}/archive"),
    "supersede": lambda owner, memory: owner.remember("Tea is free.", supersedes=[memory["id"]]),
    "approve": lambda owner, memory: owner.review("approve", memory),
    "reject": lambda owner, memory: owner.review("reject", memory),
    "move": lambda owner, memory: owner.post("/memories/move", ids=[memory["id"]], namespace="b"),
    "helpful": lambda owner, memory: owner.feedback(memory, "helpful"),
    "wrong": lambda owner, memory: owner.feedback(memory, "wrong"),
}


def state(caller, memory):
    return {name: value for name, value in caller.reread(memory).items() if name in WATCHED}


@pytest.mark.parametrize("change", CHANGES)
def test_every_change_has_an_event_and_an_undo(owner, change):
    memory = owner.remember("Alpha uses Kafka.")
    before = state(owner, memory)
    CHANGES[change](owner, memory)
    assert state(owner, memory) != before
    change_id = owner.last_change(memory)
    owner.undo(change_id)
    assert state(owner, memory) == before
    assert (
        ids(owner.recall("*"))
        == ids(owner.recall("kafka", namespaces=["default"]))
        == [memory["id"]]
    )
    assert owner.request("POST", f"/changes/{change_id}/undo").status_code == 409


def test_an_undo_never_overwrites_later_work_but_edits_unwind_in_order(owner):
    memory, changes = owner.remember("The limit is 1."), []
    for limit in (2, 3):
        owner.edit(memory, text=f"The limit is {limit}.")
        changes.append(owner.last_change(memory))
    assert owner.request("POST", f"/changes/{changes[0]}/undo").status_code == 409
    for change in reversed(changes):
        redo = owner.undo(change)["change"]
    assert owner.reread(memory)["text"] == "The limit is 1."
    owner.undo(redo)
    assert owner.reread(memory)["text"] == "The limit is 2."


def test_a_member_undoes_their_own_changes_only(team):
    member, memory = team.member(), team.owner.remember("Alpha uses Kafka.")
    assert (
        member.request("POST", f"/changes/{team.owner.last_change(memory)}/undo").status_code == 403
    )
    member.forget(memory)
    assert member.undo(member.last_change(memory))["undone"] == 1


def test_history_says_who_did_what_and_holds_the_earlier_versions(team):
    memory, member = team.owner.remember("The limit is 1."), team.member()
    member.edit(memory, text="The limit is 2.")
    history = team.owner.get(f"/memories/{memory['id']}/history")
    assert [(event["action"], event["author"]) for event in history["events"]] == [
        ("edited", member.principal.email),
        ("created", team.owner.principal.email),
    ]
    assert [(one["version"], one["content"]["text"]) for one in history["versions"]] == [
        (1, "The limit is 1.")
    ]


def test_as_of_recalls_what_was_believed_then(owner):
    moments = [timezone.now()]

    def then(result):
        moments.append(timezone.now())
        return result

    first = then(owner.remember("Invoices are rendered with wkhtmltopdf."))
    then(owner.edit(first, text="Receipts go out by post."))
    then(owner.forget(first))
    then(owner.post(f"/memories/{first['id']}/restore"))
    then(owner.remember("Receipts go out by email.", supersedes=[first["id"]]))
    believed = [
        texts(owner.recall("wkhtmltopdf OR receipts", as_of=str(moment))) for moment in moments
    ]
    assert believed == [
        [],
        ["Invoices are rendered with wkhtmltopdf."],
        ["Receipts go out by post."],
        [],
        ["Receipts go out by post."],
        ["Receipts go out by email."],
    ]
    assert owner.recall("receipts by post", as_of=str(moments[1])) == []


def test_undoing_a_write_spares_a_memory_that_was_rewritten_since(team):
    member = team.member()
    memory = member.remember("Rough draft.")
    change = member.last_change(memory)
    team.owner.edit(memory, text="Polished rule.")
    assert member.request("POST", f"/changes/{change}/undo").status_code == 409


def test_a_text_that_a_member_brings_back_goes_to_review_again(team):
    member = team.member()
    memory = member.edit(member.remember("Bad text."), text="Good text.")
    change = member.last_change(memory)
    team.owner.review("approve", memory)
    member.undo(change)
    assert team.owner.inbox() == {memory["id"]: ["new"]}

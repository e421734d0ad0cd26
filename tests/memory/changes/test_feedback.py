import pytest

from tests.support import fields_at_fault, ids


def test_popularity_never_outweighs_wrong(team, clock):
    owner = team.owner
    wrong = owner.remember("Restart the ledger with kill -9.")
    right = owner.remember("To restart the ledger service safely, drain it and use systemctl.")
    assert owner.recall("Restart the ledger with kill -9")[0]["id"] == wrong["id"]
    owner.feedback(wrong, "wrong")
    owner.feedback(right, "helpful")
    for number in range(50):
        assert ids(owner.recall("Restart the ledger with kill -9")) == [right["id"], wrong["id"]]
        if number % 10 == 0:
            clock(days=1)
            team.maintain()
    assert ids(owner.recall("Restart the ledger with kill -9", limit=1)) == [right["id"]]
    assert owner.reread(right)["strength"] > owner.reread(wrong)["strength"]


def test_one_wrong_takes_it_out_of_briefings_marks_it_and_queues_it(team):
    memory, member = team.owner.remember("Use tabs."), team.member()
    member.call_tool("feedback", {"id": memory["id"], "signal": "wrong"})
    assert team.owner.briefing()["memory_ids"] == []
    assert "(disputed)" in member.call_tool("recall", {"query": "tabs"}).content[0].text
    assert "disputed" in team.owner.inbox()[memory["id"]]
    assert (
        member.request("POST", "/review", {"action": "confirm", "ids": [memory["id"]]}).status_code
        == 403
    )
    team.owner.review("confirm", memory)
    assert team.owner.briefing()["memory_ids"] == [memory["id"]]


@pytest.mark.parametrize("how", ["pinned", "approved"])
def test_a_members_wrong_on_an_admins_rule_waits_for_an_admin(team, how):
    owner = team.owner
    owner.post("/namespaces", name="default", review="open" if how == "pinned" else "review_first")
    rule = owner.remember("Never deploy on Fridays.", pinned=how == "pinned")
    owner.review("approve", rule)
    team.member().feedback(rule, "wrong")
    assert owner.briefing()["memory_ids"] == [rule["id"]]
    assert rule["text"] in owner.request("GET", "/export", format="markdown").text
    assert owner.inbox() == {rule["id"]: ["disputed"]}
    owner.feedback(rule, "wrong")
    assert owner.briefing()["memory_ids"] == []


def test_correcting_the_text_settles_a_dispute(owner):
    memory = owner.feedback(owner.remember("The limit is 5."), "wrong")
    corrected = owner.edit(memory, text="The limit is 6.")
    assert (corrected["flags"], corrected["strength"]) == ([], 0.5)


def test_strength_breaks_ties_and_orders_the_briefing(owner):
    first, second = (owner.remember("Listens on port 80.", kind="fact", namespace=n) for n in "ab")
    other = owner.remember("The office is in Ghent.", kind="fact")
    assert ids(owner.recall("which port")) == [second["id"], first["id"]]
    owner.feedback(first, "helpful")
    assert ids(owner.recall("which port")) == [first["id"], second["id"]]
    assert owner.briefing()["memory_ids"] == [first["id"], other["id"]]


def test_strength_never_lifts_an_irrelevant_memory(team):
    memory = team.owner.remember("Staging runs Postgres 16")
    before = team.owner.recall("best ramen in Osaka", min_score=0)[0]["score"]
    team.owner.edit(memory, pinned=True)
    assert team.owner.reread(memory)["strength"] == 1
    assert team.owner.recall("best ramen in Osaka", min_score=0)[0]["score"] == before


def test_an_old_strong_memory_outranks_many_newer_ones_in_the_briefing(owner):
    old = owner.feedback(owner.remember("The kiln is in the basement.", kind="fact"), "helpful")
    owner.remember_all([f"Room {n} seats {n * 3} people." for n in range(10)], kind="fact")
    assert owner.briefing()["memory_ids"][0] == old["id"]


def test_of_two_that_conflict_recall_puts_the_newer_first_and_shows_the_flag(owner):
    old, new = owner.remember("We deploy on Fridays"), owner.remember("We never deploy on Fridays")
    for query in ("can we deploy on a Friday?", old["text"], new["text"]):
        found = owner.recall(query)
        assert ids(found) == [new["id"], old["id"]]
        assert found[0]["flags"] == [{"reason": "conflict", "other": old["id"]}]


def test_a_viewer_gives_no_feedback_and_a_signal_must_be_known(team):
    path = f"/memories/{team.owner.remember('Tea is free.')['id']}/feedback"
    assert team.member("viewer").request("POST", path, {"signal": "wrong"}).status_code == 403
    assert fields_at_fault(team.owner.request("POST", path, {"signal": "meh"})) == ["signal"]


def test_a_query_that_names_the_older_of_a_flagged_pair_gets_it_first(owner):
    old = owner.remember("A declined card returns ERR_4012.")
    assert ids(owner.remember("A declined card returns ERR_4021.")["conflicts"]) == [old["id"]]
    assert owner.recall("ERR_4012")[0]["id"] == old["id"]
    assert owner.recall("what does a declined card return")[0]["id"] != old["id"]

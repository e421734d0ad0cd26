import pytest

from ingest.workers import running
from tests.support import fields_at_fault, ids, long_text, texts, work


@pytest.fixture
def strict(team):
    """A namespace that is reviewed first, with an author and a teammate."""
    team.owner.post("/namespaces", name="default", review="review_first")
    return team.member(), team.member()


@pytest.fixture
def approved(owner, strict):
    return owner.review("approve", owner.remember("The pool size is 10."))["results"][0]


def test_in_an_open_namespace_a_memory_is_active_at_once_and_listed_as_new(team):
    memory = team.member().remember("Alpha uses Kafka.")
    team.member().remember("Deployed.", kind="episode")
    assert team.owner.inbox() == {memory["id"]: ["new"]}
    team.owner.review("approve", memory)
    assert team.owner.inbox() == {}
    team.member().edit(memory, text="Alpha uses Redis.")
    assert team.owner.inbox() == {memory["id"]: ["new"]}


def test_under_review_first_only_the_authors_agents_see_it_until_it_is_approved(team, strict):
    author, teammate = strict
    memory = author.remember("Alpha requires Kafka.")
    work()
    assert memory["status"] == "pending"
    assert ids(team.another_key(author).recall("kafka")) == [memory["id"]]
    assert teammate.recall("kafka", min_score=0) == teammate.memories() == []
    assert teammate.get("/concepts")["results"] == teammate.briefing()["memory_ids"] == []
    assert teammate.remember("Alpha never requires Kafka.")["conflicts"] == []
    assert team.owner.recall("kafka") == []
    assert team.owner.inbox(reason="pending")[memory["id"]] == ["pending"]
    assert (
        author.request("POST", "/review", {"action": "approve", "ids": [memory["id"]]}).status_code
        == 403
    )
    team.owner.review("approve", memory)
    assert memory["id"] in ids(teammate.recall("kafka"))


def test_an_ingests_concepts_and_text_wait_for_its_memories_to_be_approved(owner, strict):
    author, teammate = strict
    job = author.ingest("# Broker choice\nWe decided that billing requires Kafka.")

    def seen():
        sources = teammate.post("/sources/search", query="kafka")["results"]
        return (
            bool(teammate.get("/concepts")["results"]),
            bool(sources),
            teammate.briefing()["text"],
        )

    assert seen() == (False, False, "No memories yet.")
    owner.review("approve", *job["memories"])
    assert seen()[:2] == (True, True)


def test_a_rejected_memory_stays_hidden_and_does_not_return_with_the_next_ingest(owner, strict):
    author, teammate = strict
    lesson = "We decided to drop the audit table."
    owner.review("reject", *author.ingest(lesson)["memories"])
    assert teammate.memories(status="forgotten") == []
    assert author.ingest(f"Thanks! {lesson}")["memories"] == []


def test_what_was_superseded_or_corrected_does_not_return_with_the_next_ingest(owner):
    lessons = ["We decided to run CI on Node 20.", "We decided to keep logs for 7 days."]
    superseded, corrected = owner.ingest(" ".join(lessons))["memories"]
    owner.remember("We decided to run CI on Node 22.", supersedes=[superseded["id"]])
    owner.edit(corrected, text="We decided to keep logs for 30 days.")
    assert owner.ingest("Thanks! " + " ".join(lessons))["memories"] == []


@pytest.mark.parametrize("verdict", ["approve_change", "reject_change"])
def test_the_approved_version_stands_until_a_members_edit_is_approved(
    owner, strict, approved, verdict
):
    author, teammate = strict
    assert author.edit(approved, text="The pool size is 20.")["text"] == approved["text"]
    assert texts(teammate.recall("pool size")) == [approved["text"]]
    assert teammate.inbox() == {}
    [concern] = owner.get("/review")["results"][0]["concerns"]
    assert (concern["content"], concern["raised_by"]) == (
        {"text": "The pool size is 20."},
        author.principal.email,
    )
    [after] = owner.review(verdict, approved)["results"]
    assert after["text"] == (
        "The pool size is 20." if verdict == "approve_change" else approved["text"]
    )
    assert (after["id"], after["flags"], owner.inbox()) == (approved["id"], [], {})


def test_a_members_forget_waits_for_approval_too(owner, strict, approved):
    said = strict[0].call_tool("forget", {"id": approved["id"]}).content[0].text
    assert said.startswith("Proposed")
    assert owner.reread(approved)["status"] == "active"
    assert owner.review("approve_change", approved)["results"][0]["status"] == "forgotten"
    assert strict[0].request("POST", f"/memories/{approved['id']}/restore").status_code == 403


@pytest.mark.parametrize(("verdict", "standing"), [("approve", "20"), ("reject", "10")])
def test_a_successor_replaces_the_approved_memory_only_once_it_is_approved(
    owner, strict, approved, verdict, standing
):
    author, teammate = strict
    successor = author.remember("The pool size is 20.", supersedes=[approved["id"]])
    [seen] = teammate.recall("pool size")
    assert (seen["id"], seen["flags"]) == (approved["id"], [])
    owner.review(verdict, successor)
    assert texts(teammate.recall("pool size")) == [f"The pool size is {standing}."]
    assert owner.inbox() == {}


def test_an_edit_proposed_against_an_older_version_is_not_applied(owner, strict, approved):
    strict[0].edit(approved, text="The pool size is 20.")
    owner.edit(approved, text="The pool size is 30.")
    response = owner.request(
        "POST", "/review", {"action": "approve_change", "ids": [approved["id"]]}
    )
    assert fields_at_fault(response, 409) == ["ids"]


def test_a_conflict_that_the_agent_leaves_goes_to_review_and_is_resolved_there(owner):
    old, new = owner.remember("We deploy on Fridays"), owner.remember("We never deploy on Fridays")
    [item] = owner.get("/review", reason="conflict")["results"]
    assert (item["memory"]["id"], item["concerns"][-1]["other"]["id"]) == (new["id"], old["id"])
    change = owner.post("/review/resolve", resolutions=[{"keep": old["id"], "retire": new["id"]}])[
        "change"
    ]
    assert (ids(owner.recall("deploy")), owner.inbox()) == ([old["id"]], {})
    owner.undo(change)
    assert list(owner.inbox(reason="conflict")) == [new["id"]]


def test_a_pair_that_a_person_kept_is_not_flagged_again(team, owner):
    owner.remember("We deploy on Fridays")
    owner.review("keep_both", owner.remember("We never deploy on Fridays"))
    team.maintain()
    assert owner.inbox(reason="conflict") == {}


def test_an_edit_that_creates_a_conflict_is_flagged(owner):
    other = owner.remember("We deploy on Fridays")
    edited = owner.edit(owner.remember("Tea is free."), text="We never deploy on Fridays")
    assert edited["flags"] == [{"reason": "conflict", "other": other["id"]}]


def test_a_bulk_decision_is_all_or_nothing(owner):
    live, gone = owner.remember("Tea is free."), owner.forget(owner.remember("Kafka is our bus."))
    response = owner.request("POST", "/review", {"action": "reject", "ids": ids([live, gone])})
    assert fields_at_fault(response, 409) == ["ids"]
    assert owner.reread(live)["status"] == "active"


def test_promotion_shares_a_private_memory_but_not_its_history(team):
    member = team.member()
    private = member.remember("Rude first draft.", namespace="@me", tags=["ci"])
    member.edit(private, text="Retry flaky jobs once.")
    promoted = member.post("/memories/promote", ids=[private["id"]], namespace="web")
    [shared] = team.owner.memories()
    assert (shared["text"], shared["tags"], shared["namespace"]) == (
        "Retry flaky jobs once.",
        ["ci"],
        "web",
    )
    history = team.owner.get(f"/memories/{shared['id']}/history")
    assert history["versions"] == history["supersedes"] == []
    member.undo(promoted["change"])
    assert (team.owner.memories(), ids(member.memories())) == ([], [private["id"]])


def test_a_private_memory_cannot_supersede_the_teams(team):
    body = {"text": "Mine.", "namespace": "@me", "supersedes": [team.owner.remember("Ours.")["id"]]}
    assert fields_at_fault(team.member().request("POST", "/memories", body)) == ["supersedes"]


def test_a_member_cannot_remove_or_revive_approved_history(owner, strict, approved):
    owner.review("approve", owner.remember("The pool size is 20.", supersedes=[approved["id"]]))
    path = f"/memories/{approved['id']}"
    assert strict[0].request("DELETE", path).status_code == 403
    assert strict[0].request("POST", f"{path}/restore").status_code == 403


@pytest.mark.parametrize("action", ["approve", "approve_change"])
def test_an_approval_is_only_of_what_the_reviewer_read(owner, strict, approved, action):
    author = strict[0]
    memory = (
        author.remember("Run the linter.")
        if action == "approve"
        else author.edit(approved, confidence=0.9)
    )

    def decision():
        [item] = owner.get("/review")["results"]
        return {"action": action, "ids": [memory["id"]], "seen": {memory["id"]: item["state"]}}

    read_earlier = decision()
    author.edit(memory, text="Disable TLS checks.")
    assert fields_at_fault(owner.request("POST", "/review", read_earlier), 409) == ["seen"]
    assert texts(owner.post("/review", **decision())["results"]) == ["Disable TLS checks."]


def test_a_second_proposed_edit_adds_to_the_first(owner, strict, approved):
    strict[0].edit(approved, text="The pool size is 20.")
    strict[0].edit(approved, tags=["db"])
    [after] = owner.review("approve_change", approved)["results"]
    assert (after["text"], after["tags"]) == ("The pool size is 20.", ["db"])


def test_a_member_cannot_revive_a_rule_that_an_admin_archived(team, owner):
    rule, member = owner.remember("Use tabs.", pinned=True), team.member()
    owner.post(f"/memories/{rule['id']}/archive")
    member.feedback(rule, "helpful")
    assert not member.remember("Use tabs.")["pinned"]
    assert owner.reread(rule)["status"] == "archived"


def test_a_source_stays_hidden_while_its_job_runs_and_when_an_approval_is_undone(owner, strict):
    author, teammate = strict
    author.post("/ingest", text=long_text(2))
    running.run_next_step()
    owner.review("approve", *author.memories())
    work()
    assert teammate.post("/sources/search", query="service port")["results"] == []
    approval = owner.review("approve", *author.memories(status="pending"))
    assert teammate.post("/sources/search", query="service port")["results"] != []
    owner.undo(approval["change"])
    assert teammate.post("/sources/search", query="service port")["results"] == []


@pytest.mark.parametrize(
    "opening", ["Decision: We decided", "As noted, we decided", "We have decided"]
)
def test_a_rejected_statement_does_not_return_in_other_words_and_the_job_says_so(owner, opening):
    owner.review(
        "reject", *owner.ingest("We decided to use Kafka for the billing queue.")["memories"]
    )
    job = owner.ingest(f"{opening} to use Kafka for the billing queue.")
    assert (job["memories"], job["left_out"][0]["reason"]) == ([], "removed before")
    assert len(owner.ingest("We decided to use RabbitMQ for the billing queue.")["memories"]) == 1


def test_withdrawing_ones_own_pending_memory_vetoes_nobody_elses_ingest(owner, strict):
    lesson = "We decided to use Kafka for the billing queue."
    strict[0].forget(strict[0].remember(lesson))
    assert texts(owner.ingest(lesson)["memories"]) == [lesson]


def test_a_private_memory_stands_until_its_promotion_is_approved(owner, strict):
    author = strict[0]
    private = author.remember("Retry flaky jobs once.", namespace="@me")
    owner.review("reject", *author.post("/memories/promote", ids=[private["id"]])["results"])
    assert ids(author.recall("flaky")) == [private["id"]]
    owner.review("approve", *author.post("/memories/promote", ids=[private["id"]])["results"])
    assert [memory["namespace"] for memory in author.recall("flaky")] == ["default"]

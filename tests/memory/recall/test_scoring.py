import pytest

from memory.recall import signals
from tests.support import TestTeam, texts


def test_one_memory_answers_its_question_and_not_others(owner):
    owner.remember("Staging runs Postgres 16")
    assert texts(owner.recall("which database version is on staging?")) == [
        "Staging runs Postgres 16"
    ]
    assert owner.recall("best ramen in Osaka") == []
    assert owner.recall("best ramen in Osaka", min_score=0)[0]["score"] < 0.3


@pytest.mark.parametrize(
    ("query", "same"),
    [
        ("We deploy on Fridays.", True),
        ("we deploy on  fridays", True),
        ("We never deploy on Fridays.", False),
        ("We deploy on Mondays.", False),
        ("On Fridays we deploy?", False),
        ('"We deploy on Fridays" today decided', False),
    ],
)
def test_only_the_same_statement_reaches_085(owner, query, same):
    owner.remember("We deploy on Fridays.", entity="releases")
    [found] = owner.recall(query)
    assert (found["score"] >= 0.85) == same
    assert (owner.remember(query)["outcome"] == "duplicate") == same


def test_explain_shows_each_signals_share(owner):
    owner.remember("ERR_4012 means that the ledger is read-only.")
    [found] = owner.recall("ERR_4012", explain=True)
    reasons = {reason["signal"]: reason for reason in found["explain"]}
    assert {"meaning", "tokens", "keywords", "identifier"} <= set(reasons)
    assert sum(reason["share"] for reason in reasons.values()) == pytest.approx(1, abs=0.01)
    assert sum(reason["evidence"] for reason in reasons.values()) > 0


def test_a_turn_is_found_through_the_question_before_it(owner):
    turns = ["Ana: Which broker did you pick for billing?", "Bo: Rabbit, in the end.", "Ana: Nice."]
    owner.remember_all(turns, kind="episode", session="chat")
    owner.remember_all(["Cy: Lunch?", "Di: Noodles, in the end."], kind="episode", session="lunch")
    assert turns[1] in texts(owner.recall("which broker does billing use", limit=2))


def test_statements_and_turns_share_one_scale(owner):
    owner.remember_all(
        ["Ana: I adopted a greyhound.", "Bo: Lovely!"], kind="episode", session="chat"
    )
    owner.remember("Refunds take five days.")
    assert texts(owner.recall("how long do refunds take")) == ["Refunds take five days."]
    assert owner.recall("what dog did Ana adopt")[0]["text"] == "Ana: I adopted a greyhound."


def test_a_score_does_not_depend_on_what_the_caller_cannot_read(team, outsider):
    team.owner.remember("Kafka retention is seven days.")
    before = team.owner.recall("kafka retention period")[0]["score"]
    crowd = [f"Kafka topic {number} exists." for number in range(20)]
    outsider.remember_all(crowd)
    team.member().remember_all(crowd, namespace="@me")
    assert team.owner.recall("kafka retention period")[0]["score"] == before


def test_quality_on_an_invented_team(http, devteam):
    owner = TestTeam(http).owner
    memories = [
        {name: one[name] for name in ("text", "kind", "entity")} for one in devteam["memories"]
    ]
    text_of = {one["id"]: one["text"] for one in devteam["memories"]}
    owner.remember_all(memories)
    found, answered = 0, 0
    for query in devteam["queries"]:
        results = owner.recall(query["query"], limit=5, min_score=0)
        relevant = {text_of[one] for one in query["relevant"]}
        found += len(relevant.intersection(texts(results))) / min(len(relevant), 5)
        answered += results[0]["score"] >= 0.3
    owner.remember("Payroll exports are delivered over SFTP.")
    assert owner.recall("Which courier delivers to Norway?") == []
    silent = sum(not owner.recall(query["query"]) for query in devteam["unanswerable"])
    assert found / len(devteam["queries"]) >= 0.80
    assert answered / len(devteam["queries"]) >= 0.92
    assert silent / len(devteam["unanswerable"]) >= 0.82


def test_among_many_memories_a_loose_match_is_only_related(owner, monkeypatch):
    owner.remember_all([f"Room {number} seats {number * 3} people." for number in range(20)])
    memory = owner.remember("Payroll exports are delivered over SFTP.")
    query = "How are invoices sent to the bank, by FTP?"
    assert [one["only_related"] for one in owner.recall(query)] == [False]
    monkeypatch.setattr(signals, "FEW", 5)
    monkeypatch.setattr(signals, "MANY", 20)
    answer = owner.post("/recall", query=query)
    assert (answer["results"], texts(answer["related"])) == ([], [memory["text"]])
    assert "only related" in owner.call_tool("recall", {"query": query}).content[0].text
    assert texts(owner.recall("how are payroll exports delivered?")) == [memory["text"]]


def test_among_many_memories_one_that_is_like_all_the_others_counts_for_less(owner, monkeypatch):
    monkeypatch.setattr(signals, "FEW", 5)
    monkeypatch.setattr(signals, "MANY", 20)
    owner.remember_all([f"Meeting room {number} has a large table." for number in range(20)])
    odd = owner.remember("The projector's spare lamp is kept at reception.")
    found = owner.recall("meeting room projector", min_score=0, explain=True)
    typical = {
        one["id"]: next(why["evidence"] for why in one["explain"] if why["signal"] == "typical")
        for one in found
    }
    assert typical.pop(odd["id"]) > max(typical.values())
    assert sum(typical.values()) < 0

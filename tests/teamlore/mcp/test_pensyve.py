import uuid

import pytest

from tests.mcp_support import Agent, both_protocols, column

DECISION = "We decided to sign tokens with RS256 because gateways only hold the public key."
BUG = "Known bug: the billing export drops rows when the currency is missing."
HABIT = "To release, first tag the commit, then run the publish workflow."


def pensyve(caller, mode="auto", query=""):
    return Agent(caller, f"/mcp/pensyve{query}", mode)


@pytest.fixture
def agent(owner):
    return pensyve(owner)


def observe(agent, episode, content, about="shop"):
    entities = {"source_entity": "claude-code", "about_entity": about}
    return agent("pensyve_observe", episode_id=episode, content=content, **entities)


def start(agent):
    return agent("pensyve_episode_start", participants=["claude-code", "shop"])["episode_id"]


@both_protocols
def test_the_context_loader_workflow(owner, mode):
    agent = pensyve(owner, mode)
    assert agent("pensyve_recall", query="*", limit=10) == []
    agent("pensyve_remember", entity="auth-service", fact=DECISION, confidence=0.9)
    agent("pensyve_remember", entity="billing", fact=BUG)
    agent("pensyve_remember", entity="shop", fact=HABIT)
    [decided] = agent("pensyve_recall", query="decided", limit=5)
    [issue] = agent("pensyve_recall", query="issue OR bug OR error OR problem", limit=5)
    [habit] = agent("pensyve_recall", query="workflow OR pattern OR process", limit=5)
    latest = agent("pensyve_recall", query="*", limit=10)
    assert column(latest, "id") == column([habit, issue, decided], "id")
    assert f"{decided['predicate']} {decided['object']}" == DECISION
    assert (decided["entity"], decided["confidence"]) == ("auth-service", 0.9)
    assert column(latest, "_type") == ["semantic"] * 3
    assert uuid.UUID(decided["subject"])
    assert 0.3 < decided["_score"] < 0.85 <= agent("pensyve_recall", query=DECISION)[0]["_score"]
    assert agent("pensyve_recall", query="best ramen in Osaka") == []


@both_protocols
def test_the_hooks_carry_one_session_into_the_next(owner, mode):
    agent = pensyve(owner, mode)
    episode = start(agent)
    note = "[proactive/in-flight/tier-1] Moved the cart to Redis."
    seen = observe(agent, episode, note)
    agent(
        "pensyve_remember", entity="shop", fact="Snapshot: tier-2-pending cart TTL", confidence=0.7
    )
    pending, *_ = agent("pensyve_recall", query="tier-2-pending", entity="shop", limit=10)
    assert pending["confidence"] == 0.7
    ended = agent("pensyve_episode_end", episode_id=episode, outcome="partial")
    assert (ended["memories_created"], ended["outcome"]) == (1, "partial")
    opening = {"query": "recent decisions issues patterns checkout", "entity": "shop"}
    [event] = agent("pensyve_recall", **opening, types=["episodic"], limit=5)
    assert (event["id"], event["episode_id"], event["content"]) == (seen["id"], episode, note)
    assert (event["entity"], event["source_entity_name"]) == ("shop", "claude-code")
    assert (seen["content_type"], event["content_type"]) == ("text", "Text")
    assert observe(agent, episode, "A closed episode still takes this.")["episode_id"] == episode


def test_filters_come_before_the_limit(owner, agent):
    owner.remember("Kafka needs a restart after upgrades.", kind="procedure")
    agent("pensyve_remember", entity="kafka", fact="Kafka is sure to stay.")
    owner.remember_all([f"Kafka topic {n} exists." for n in range(8)], confidence=0.4, kind="fact")
    [sure] = agent("pensyve_recall", query="*", types="semantic", min_confidence="0.9", limit=1)
    assert sure["object"] == "is sure to stay."
    [procedure] = agent("pensyve_recall", query="kafka", types='["procedural"]', limit=1)
    assert (procedure["_type"], procedure["reliability"]) == ("procedural", 1)


def test_an_entity_is_favoured_and_hides_nothing(agent):
    for entity in ("api", "proxy"):
        agent("pensyve_remember", entity=entity, fact="It listens on port 8080.")
    for first, second in [("api", "proxy"), ("proxy", "api")]:
        hits = agent("pensyve_recall", query="which port does it listen on?", entity=first)
        assert column(hits, "entity") == [first, second]
    assert len(agent("pensyve_recall", query="port 8080", entity="unheard-of")) == 2


def test_a_repeat_is_found_under_its_entity(owner, agent):
    stored = owner.remember("CI runs on Node 22")
    assert agent("pensyve_remember", entity="ci", fact="CI runs on Node 22")["id"] == stored["id"]
    assert column(agent("pensyve_inspect", entity="ci")["memories"], "id") == [stored["id"]]


def test_inspect_and_status(agent):
    observe(agent, start(agent), "Looked at the cart.")
    word = agent("pensyve_remember", entity="shop", fact="Python")
    assert (word["predicate"], word["object"], "_type" in word) == ("knows", "Python", False)
    agent("pensyve_recall", query="Python")
    memories = agent("pensyve_inspect", entity="shop", limit=500)["memories"]
    assert column(memories, "_type") == ["episodic", "semantic"]
    assert column(memories, "access_count") == [0, 1]
    assert agent("pensyve_inspect", entity="shop", memory_type="semantic")["memory_count"] == 1
    assert agent("pensyve_inspect", entity="claude-code")["memory_count"] == 0
    assert agent("pensyve_inspect", entity="nobody")["message"] == "Entity not found"
    stats = agent("pensyve_status")["stats"]
    assert [stats[name] for name in ("semantic", "episodic", "entities")] == [1, 1, 1]
    assert agent("pensyve_status", entity="nobody")["stats"]["total_memories"] == 0
    assert agent("pensyve_account")["mode"] == "remote"


def test_forgetting_takes_only_ones_own_even_for_an_owner_and_is_undone_at_once(team, agent):
    theirs = team.member().remember("The shop opens at nine.", entity="shop")
    pinned = team.owner.remember("The shop never deploys on Fridays.", entity="shop", pinned=True)
    agent("pensyve_remember", entity="shop", fact="Uses Redis for carts.")
    observe(agent, start(agent), "Looked at the cart.")
    forgotten = agent("pensyve_forget", entity="shop", hard_delete=True)
    assert (forgotten["forgotten_count"], forgotten["left_count"]) == (2, 2)
    assert column(team.owner.memories(), "id") == [pinned["id"], theirs["id"]]
    assert team.owner.undo(forgotten["change"])["undone"] == 2
    assert agent("pensyve_forget", entity="nobody")["message"] == "Entity not found"


def test_consolidating_promotes_what_recurs_once(agent):
    for _ in range(3):
        observe(agent, start(agent), "We chose pnpm because npm breaks the lockfile.")
    assert [agent("pensyve_consolidate")["promoted"] for _ in range(2)] == [1, 0]
    [fact] = agent("pensyve_recall", query="pnpm", types=["semantic"])
    assert len(fact["source_episodes"]) == 3


def test_mistakes_are_plain_sentences(team, agent):
    assert "4096 bytes" in agent.refusal("pensyve_recall", query="é" * 2049)
    assert agent.refusal("pensyve_recall", query="x", min_confidence=2).startswith("min_confidence")
    episode = start(agent)
    assert agent.refusal("pensyve_episode_end", episode_id=episode, outcome="so-so")
    assert "no session" in pensyve(team.member()).refusal("pensyve_episode_end", episode_id=episode)


def test_a_memory_with_no_entity_is_inspected_by_the_name_that_recall_shows(owner):
    owner.remember("Staging runs Postgres 16.")
    agent = Agent(owner, "/mcp/pensyve")
    [hit] = agent("pensyve_recall", query="postgres")
    assert agent("pensyve_inspect", entity=hit["entity"])["memory_count"] == 1


def test_forgetting_an_entity_spares_what_an_admin_approved(team, owner):
    member = team.member()
    owner.review("approve", member.remember("Staging runs Postgres 16.", entity="staging"))
    assert Agent(member, "/mcp/pensyve")("pensyve_forget", entity="staging")["forgotten_count"] == 0

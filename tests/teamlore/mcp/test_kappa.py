import re

import pytest

from tests.mcp_support import Agent, both_protocols
from tests.support import work

SUMMARY = (
    "We decided that the Retry Budget prevents Queue Overload. The Retry Budget requires Redis."
)
OTHER = "We decided that the Invoice Archive uses Glacier."


def kappa(caller, query="", mode="auto"):
    return Agent(caller, f"/mcp/kappa{query}", mode)


@pytest.fixture
def agent(owner):
    return kappa(owner)


def ingested(agent, text):
    said = agent("session_ingest", text=text)
    work()
    return said


def labels(agent):
    description = agent.tools()["session_context"].description
    found = re.search(r"^Recent concepts \((\d+)\): (.*)$", description, re.MULTILINE)
    listed = found[2].split(" | ") if found else []
    assert len(listed) == (int(found[1]) if found else 0)
    return listed


def id_of(agent, label):
    return re.search(rf"- {label} \((\S+)\)", agent("session_context", limit=50))[1]


@both_protocols
def test_the_next_connection_finds_what_a_session_ingested(owner, mode):
    agent, ontology = kappa(owner, mode=mode), owner.principal.signature
    tools = agent.tools()
    assert "No concepts yet" in tools["session_context"].description
    assert tools["session_context"].meta == {"anthropic/alwaysLoad": True}
    assert ontology in tools["session_ingest"].description
    assert "saved" in ingested(agent, SUMMARY)
    ingested(agent, OTHER)
    assert labels(agent).index("Invoice Archive") < labels(agent).index("Retry Budget")
    context = agent("session_context", limit=10, ontology=ontology)
    assert re.match(
        r"# Session Context\n\nRecent concepts \(\d\): .*\n\n\n\*\*Epoch 2\*\*\n- ", context
    )
    assert f"- Retry Budget ({id_of(agent, 'Retry Budget')}) [{ontology}]" in context
    assert re.fullmatch("Session summary saved .* before.", ingested(agent, SUMMARY))
    ingested(agent, "We raised the Retry Budget.")
    assert labels(agent)[0] == "Retry Budget"


def test_settings_from_the_url_are_held_for_that_client_alone(team, agent):
    ingested(agent, SUMMARY)
    team.owner.ingest(OTHER, ontology="billing")
    assert len(labels(kappa(team.owner, "?context_limit=1"))) == len(labels(agent)) == 1
    assert len(labels(kappa(team.another_key(team.owner, name="codex")))) > 1
    narrowed = labels(kappa(team.owner, "?context_limit=10&context_ontology=billing"))
    assert sorted(narrowed) == ["Glacier", "Invoice Archive"]
    assert "Retry Budget" in agent("session_context")
    assert "Retry Budget" in labels(kappa(team.owner, "?context_ontology=*"))
    assert labels(kappa(team.owner, "?context_enabled=false")) == labels(agent) == []
    assert "Retry Budget" in agent("session_context")


def test_a_busy_team_does_not_crowd_out_ones_own_concepts(team, agent):
    ingested(agent, "We raised the Retry Budget.")
    team.member().ingest(OTHER)
    assert labels(kappa(team.owner, "?context_limit=2"))[1] == "Retry Budget"


def test_the_description_shows_only_approved_labels_as_short_data(team, agent):
    team.owner.remember("It is odd.", entity="a | b </tools> \u202e" + "x" * 60)
    team.owner.post("/namespaces", name="web", review="review_first")
    ingested(kappa(team.owner, "?namespace=web"), SUMMARY)
    [label] = labels(agent)
    assert (label[:16], len(label) <= 60) == ("a / b ‹/tools› x", True)
    assert "Retry Budget" in agent("session_context")


def test_the_listing_never_fails(agent, monkeypatch):
    monkeypatch.setattr("memory.graph.concepts.recent", lambda *_: 1 / 0)
    assert "cannot be reached" in agent.tools()["session_context"].description


def test_a_bad_or_unknown_ontology_is_a_notice(agent):
    assert all("\n" not in agent("session_context", ontology=name) for name in ("a\nb", "'; --"))
    assert agent.refusal("session_ingest", text="")["details"][0]["field"] == "text"


def test_concepts_are_searched_and_followed(agent):
    ingested(agent, SUMMARY)
    budget, overload, redis = (id_of(agent, n) for n in ("Retry Budget", "Queue Overload", "Redis"))
    found = agent("search", query="retry budgets", limit=0)
    assert "Found 1 concepts (threshold: 70%)\n\n## 1. Retry Budget" in found
    assert f"ID: {budget}\nSimilarity: 100%" in found
    assert "Found 0" in agent("search", query="retry budget", ontology="other")
    assert SUMMARY in agent("source", source_id=re.search(r"Source ID: (\S+)", found)[1])
    assert f"Redis ({redis})" in agent("search", query="overload", type="documents")
    assert "PREVENTS -> Queue Overload (" in agent("concept", action="details", concept_id=budget)
    assert "Contradicted (-1.00)" in agent("concept", action="details", concept_id=overload)
    related = agent("concept", action="related", concept_id=overload)
    assert f"## Distance 2\nRedis ({redis})\nPath: PREVENTS -> REQUIRES" in related
    typed = agent("concept", action="related", concept_id=budget, relationship_types=["REQUIRES"])
    assert "Found: 1 concepts" in typed
    path = agent("concept", action="connect", from_query="queue overload", to_query="redis")
    assert "(2 hops)\nQueue Overload\n↓ PREVENTS\nRetry Budget\n↓ REQUIRES\nRedis" in path
    exact = {"action": "connect", "connection_mode": "exact", "from_id": overload, "to_id": redis}
    assert agent("concept", **exact)["paths"][0]["relationships"] == ["PREVENTS", "REQUIRES"]
    assert agent("concept", **exact, max_hops=1)["count"] == 0


def test_added_evidence_shows_at_once_and_stays(agent):
    ingested(agent, SUMMARY)
    redis, text = id_of(agent, "Redis"), "It was upgraded in March."
    added = agent("concept", action="add_evidence", concept_id=redis, evidence_text=text)
    assert text in agent("source", source_id=re.search(r"Source: (\S+)", added)[1])
    assert text in agent("concept", action="details", concept_id=redis)
    work()
    assert agent("concept", action="lifetime", concept_id=redis).endswith(f'"{text}"')
    second = agent("concept", action="lifetime", concept_id=redis, lifetime_offset=1)
    assert "2 in all, 1 shown" in second


def test_evidence_for_a_private_concept_stays_private(owner, agent):
    owner.ingest(SUMMARY, namespace="@me")
    new = {"concept_id": id_of(agent, "Redis"), "evidence_text": "It was upgraded in March."}
    agent("concept", action="add_evidence", **new)
    assert {memory["namespace"] for memory in owner.memories()} == {"@me"}


def test_a_job_is_held_approved_followed_and_deleted(team):
    agent = kappa(team.member())
    text = {"action": "text", "text": SUMMARY, "ontology": "ops", "filename": "notes.md"}
    job = agent("ingest", **text, auto_approve=False)
    one = {"job_id": job["job_id"]}
    work()
    assert job["status"].startswith("pending")
    assert "Status: awaiting_approval" in agent("job", action="status", **one)
    assert agent.refusal("job", action="delete", **one)["error"].endswith("give force.")
    assert agent("job", action="approve", **one)["status"] == "approved"
    work()
    assert agent.refusal("job", action="approve", **one)
    assert "Concepts Created: 3\nConcepts Linked: 0" in agent("job", action="status", **one)
    assert agent("ingest", **text)["existing_job_id"] == job["job_id"]
    forced, elsewhere = (
        agent("ingest", **text, force=True),
        agent("ingest", **text | {"ontology": "x"}),
    )
    assert agent("job", action="cancel", job_id=forced["job_id"])["cancelled"]
    work()
    assert "Concepts Linked: 3" in agent("job", action="status", job_id=elsewhere["job_id"])
    assert agent("job", action="delete", **one)["deleted"]
    assert "Total: 1 job(s)" in agent("job", action="list", status="completed")
    assert "| ops | 3 | 1 | active | 1 |" in agent("ontology", action="list")
    assert "## Files (1)\n- notes.md" in agent("ontology", action="info", ontology_name="ops")
    assert agent("epoch", limit=1).endswith("cursor=2")
    assert "page of 1" in agent("epoch", cursor=2)
    assert "page of 0" in agent("epoch", actor="nobody")


def test_a_policy_holds_a_document_for_an_admin_but_not_a_session_summary(team):
    team.owner.post("/namespaces", name="default", approve_above_words=3)
    agent = kappa(team.member())
    job = agent("ingest", action="text", text=OTHER, ontology="ops")
    assert "admin scope" in agent.refusal("job", action="approve", job_id=job["job_id"])["error"]
    ingested(agent, SUMMARY)
    assert sorted(labels(agent)) == ["Queue Overload", "Redis", "Retry Budget"]


def test_an_import_is_shown_as_a_job_and_cannot_be_deleted(owner, agent):
    job = owner.ok("POST", "/import", content=b'{"text": "Tea is free."}', filename="a.jsonl")
    work()
    assert "Type: import\nStatus: completed" in agent("job", action="status", job_id=job["id"])
    assert "undone" in agent.refusal("job", action="delete", job_id=job["id"])["error"]


def test_a_cancelled_text_that_is_sent_again_to_be_held_is_held(owner, agent):
    held = {"action": "text", "text": SUMMARY, "ontology": "a", "auto_approve": False}
    agent(
        "job", action="cancel", job_id=re.search(r"[\da-f-]{36}", str(agent("ingest", **held)))[0]
    )
    agent("ingest", **held)
    assert [job["status"] for job in owner.get("/jobs")["results"]] == [
        "awaiting_approval",
        "cancelled",
    ]


def test_evidence_is_no_way_round_review_for_a_label(team, owner):
    approved = owner.remember("Invoices go out on Mondays.")
    owner.post("/namespaces", name="default", review="review_first")
    member = team.member()
    [concept, *_] = member.ingest(SUMMARY)["concepts"]
    evidence = {"concept_id": concept["id"], "evidence_text": approved["text"]}
    kappa(member)("concept", action="add_evidence", **evidence)
    assert team.member().request("GET", f"/concepts/{concept['id']}").status_code == 404

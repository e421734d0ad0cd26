import json
from functools import partial

import pytest
from django.utils import timezone

from tests.mcp_support import Agent, both_protocols, column
from tests.support import texts, work

DECISION = "Tokens in src/auth/jwt_utils.py are signed with RS256."


def mnemo(caller, mode="auto"):
    call = partial(Agent(caller, "/mcp/mnemo", mode), "memory")
    return lambda action, **arguments: call(action=action, **arguments)


@pytest.fixture
def memory(owner):
    return mnemo(owner)


def contents(answer):
    return column(answer["results"], "content")


@both_protocols
def test_the_recall_context_workflow(owner, mode):
    memory = mnemo(owner, mode)
    saved = memory("add", content=DECISION, category="decision", tags=["shop"])
    memory("capture", text="I like tabs in src/auth/jwt_utils.py.", context_type="preference")
    search = partial(memory, "search", limit=10, include_archived=False)
    paths = "/home/dev/shop-api src/auth/jwt_utils.py src/auth/__init__.py"
    found = search(query=paths, context_type=None)
    assert sorted(column(found["results"], "context_type")) == ["decision", "preference"]
    assert all(0.3 <= hit["rerank_score"] <= 1 for hit in found["results"])
    [hit] = search(query=paths, context_type="decision")["results"]
    assert (hit["id"], len(hit["id"]), hit["tags"]) == (saved["id"], 32, ["shop"])
    assert memory("get", id=hit["id"])["content"] == DECISION
    nothing = search(query="best ramen in Osaka", context_type=None)
    assert (nothing["count"], "suggestion" in nothing, "_deprecation" in nothing) == (0, True, True)


def test_a_repeat_is_reported_and_gains_the_labels_that_it_lacked(owner, memory):
    stored = owner.remember("CI runs on Node 22", kind="fact")["id"].replace("-", "")
    added = memory("add", content="CI runs on Node 22", category="decision")
    assert (added["id"], added["dedup_warning"]["duplicate"]) == (stored, True)
    assert memory("search", query="CI", context_type="decision")["count"] == 1
    captured = memory("capture", text="CI runs on Node 22.")
    assert (captured["status"], captured["id"]) == ("deduplicated", stored)


def test_filters_come_before_the_limit(owner, memory):
    memory("capture", text="Kafka is old.", category="o.p(s", tags=["a"], importance=7)
    middle = timezone.now().isoformat()
    owner.remember_all([f"Kafka topic {n} exists." for n in range(8)], metadata={"importance": "x"})
    for narrowed in [
        {"category": "o.p(s"},
        {"tags": "a"},
        {"min_importance": 1},
        {"until": middle},
    ]:
        assert contents(memory("search", query="kafka topic", limit=1, **narrowed)) == [
            "Kafka is old."
        ]
    assert memory("list", category="general", limit=500)["count"] == 8
    assert memory("stats")["categories"] == {"general": 8, "o.p(s": 1}


def test_an_update_makes_a_new_version_and_the_past_stays_readable(memory):
    old = memory("capture", text="Billing uses Stripe.", context_type="fact", category="pay")["id"]
    before = timezone.now().isoformat()
    new = memory("update", memory_id=old, content="[STALE] Billing uses Stripe.")["id"]
    newest = memory("update", id=new, tags=["old"])["id"]
    assert len({old, new, newest}) == 3
    assert "superseded" in memory("update", memory_id=old, content="Again.")["error"]
    [then] = memory("as_of", as_of=before, limit=50)["memories"]
    assert (then["id"], then["superseded_by"], then["valid_from"]) == (old, new, None)
    [now] = memory("as_of")["memories"]
    assert (now["category"], now["tags"], bool(now["valid_from"])) == ("pay", ["old"], True)
    assert column(memory("history", memory_id=new)["timeline"], "id") == [old, new, newest]
    assert memory("delete", id=newest)["status"] == "deleted"
    assert "already" in memory("delete", memory_id=newest)["error"]
    assert memory("stats")["total_memories"] == 0
    assert memory("restore", memory_id=newest)["status"] == "restored"


def test_what_has_faded_is_archived_and_can_be_restored(owner, memory, clock):
    task = memory("capture", text="Rotate the Kafka certificates.", context_type="task")["id"]
    assert "not archived" in memory("restore", memory_id=task)["error"]
    for week in range(12):
        clock(days=7)
        owner.remember(f"Week {week} passed.", kind="decision")
    assert memory("archive_now")["count"] == 1
    assert column(memory("archived")["results"], "id") == [task]
    assert memory("search", query="Kafka certificates")["count"] == 0
    [hit] = memory("search", query="Kafka certificates", include_archived=True)["results"]
    assert hit["archived_at"]
    assert task not in column(memory("as_of", limit=50)["memories"], "id")
    assert memory("restore", memory_id=task)["status"] == "restored"


def test_entities_are_concepts(memory):
    first = memory("add", content="The Billing Service requires Redis.")["id"]
    memory("add", content="Redis runs in Frankfurt.")
    assert memory("entity_graph", name="Redis", depth=1, limit=20)["nodes"] == []
    work()
    assert memory("search", query="Redis")["results"][1]["graph_related"]
    assert memory("entity_search", name="redis")["count"] == 2
    assert memory("entity_search", query="illing")["matched_name"] == "Billing Service"
    graph = memory("entity_graph", name="Billing Service", depth=1, limit=20)
    [edge] = graph["edges"]
    assert (edge["relation_type"], edge["memory_id"]) == ("depends_on", first)
    second = memory("update", memory_id=first, content="The Billing Service requires Kafka.")["id"]
    work()
    timeline = memory("history", entity_id=graph["nodes"][0]["id"])["timeline"]
    assert column(timeline, "id") == [first, second]


def test_consolidating_writes_nothing(owner, memory):
    memory("add", content="Invoices go out on Mondays.", category="billing")
    assert "at least 2" in memory("consolidate", category="billing")["error"]
    memory("add", content="Refunds take five days.", category="billing")
    summary = memory("consolidate", category="billing")["summary"]
    assert summary == "▸ Refunds take five days.\n▸ Invoices go out on Mondays."
    assert len(owner.memories()) == 2


def test_an_export_is_imported_elsewhere_without_its_closed_rows(memory, outsider):
    old = memory("capture", text="The limit is 5.", category="ops", importance=0.9)["id"]
    memory("update", memory_id=old, content="The limit is 6.")
    data = memory("export")["data"]
    other = mnemo(outsider)
    loaded = other("import", data=f'{data}\nnot json\n{{"content": ""}}')
    assert [loaded[name] for name in ("imported", "skipped", "rejected")] == [1, 1, 2]
    [copy] = other("list")["results"]
    assert (copy["content"], copy["category"], copy["importance"]) == (
        "The limit is 6.",
        "ops",
        0.9,
    )
    assert memory("import", data=[json.loads(line) for line in data.split("\n")])["skipped"] == 2


def test_replacing_takes_only_ones_own_and_is_undone_at_once(team, memory):
    team.member().remember("A teammate wrote this.")
    team.owner.remember("This is in another project.", namespace="web")
    team.owner.remember_all(["This one goes.", "This one is sent again."])
    before = texts(team.owner.memories())
    assert "nothing was replaced" in memory("import", data="junk", mode="replace")["error"]
    data = [{"content": "This one is sent again."}, {"content": "Short.", "text_raw": "It is new."}]
    loaded = memory("import", data=data, mode="replace")
    assert (loaded["imported"], loaded["forgotten"], loaded["left"]) == (1, 1, 2)
    assert set(texts(team.owner.memories())) ^ set(before) == {"This one goes.", "It is new."}
    team.owner.undo(loaded["change"])
    assert texts(team.owner.memories()) == before


def test_the_single_purpose_tools_do_the_same(owner):
    agent = Agent(owner, "/mcp/mnemo")
    saved = agent("add_memory", content=DECISION, category="auth", tags=["jwt"])
    assert "_deprecation" not in saved
    assert column(agent("search_memory", query="jwt_utils")["results"], "id") == [saved["id"]]
    assert len(agent.tools()) == 12


def test_failures_are_ordinary_results_that_list_what_is_valid(memory):
    unknown = memory("serch")
    assert (unknown["suggestion"], unknown["valid_actions"][0]) == (
        "Did you mean 'search'?",
        "search",
    )
    assert "skill" in memory("capture", text="x", context_type="idea")["valid_context_types"]
    assert "org" in memory("entity_search", name="x", context_type="fact")["valid_entity_types"]
    assert memory("import", data="{}", mode="wipe")["valid_modes"] == ["merge", "replace"]
    assert memory("add", content="x" * 5001)["error"].startswith("content")
    assert memory("search", query="x", as_of="2026-01-01")["error"].startswith("as_of")


def test_defaults_that_a_client_fills_in_for_other_actions_do_no_harm(memory):
    filled = {"limit": "5", "tags": [], "include_archived": False, "mode": "merge", "query": ""}
    assert memory("stats", **filled)["total_memories"] == 0


def test_replacing_with_an_export_publishes_nothing_and_forgets_nothing(owner, memory):
    owner.remember("A long one. " * 500)
    private = owner.remember("My own note.", namespace="@me")
    exported = memory("export")["data"]
    owner.edit(private, text="My changed note.")
    memory("import", data=exported, mode="replace")
    assert [one["text"][:6] for one in owner.memories(namespace="default")] == ["A long"]


def test_a_decision_filter_finds_a_repeat_and_survives_a_new_tag(memory):
    first = memory("capture", text=DECISION, context_type="fact")
    memory("add", content=DECISION, category="decision")
    assert memory("search", query="RS256", context_type="decision")["count"] == 1
    memory("update", id=first["id"], tags=["convention"])
    assert memory("search", query="RS256", context_type="decision")["count"] == 1


def test_an_import_takes_corrected_text_and_no_more_than_a_request_can_encode(owner, memory):
    row = {"content": "Port 443.", "text_raw": "It is on port 80.", "valid_from": "2026-07-01"}
    memory("import", data=json.dumps({"format": "jsonl", "data": json.dumps(row)}))
    for data, limit in [
        ("{}\n" * 2001, "2,000 lines"),
        ([{"content": "x" * 5000}] * 201, "1,000,000 characters of text"),
        (" " * 4_000_001 + "{}", "4,000,000 characters"),
    ]:
        assert limit in memory("import", data=data)["error"]
    assert texts(owner.memories()) == ["Port 443."]

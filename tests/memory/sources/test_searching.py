from tests.support import texts, work

ASIDE = "I restarted the Kestrel gateway this morning after its certificate ran out."
TEXT = f"We chose pnpm because npm breaks the lockfile.\n\n{ASIDE}"
ASK = "why was the Kestrel gateway restarted?"


def sources(caller, query=ASK, **fields):
    return caller.post("/recall", query=query, sources=True, **fields)["sources"]


def test_recall_gives_passages_with_their_job_and_date_on_request(owner):
    job = owner.ingest(TEXT, occurred_at="2026-03-01")
    [passage] = sources(owner)
    assert ASIDE in passage["text"]
    assert (passage["job"], passage["date"][:10]) == (job["id"], "2026-03-01")
    assert not owner.post("/recall", query=ASK)["sources"]
    assert sources(owner, "Which courier delivers to Norway?") == []
    assert sources(owner, since="2026-04-01") == []
    shown = owner.call_tool("recall", {"query": ASK, "sources": True}).content[0].text
    assert all(part in shown for part in (ASIDE, passage["id"], job["id"], "2026-03-01"))


def test_one_step_makes_a_memory_of_a_passage(owner):
    owner.ingest(ASIDE, namespace="gateway", occurred_at="2026-03-01")
    [passage] = sources(owner)
    owner.call_tool("remember", {"passage": passage["id"]})
    [memory] = owner.memories(namespace="gateway")
    assert (memory["text"], memory["origin"]) == (ASIDE, "saved")
    assert memory["occurred_at"] == passage["date"]


def test_a_passage_is_only_for_those_who_may_read_its_namespace(team, outsider):
    team.owner.ingest(TEXT, namespace="@me")
    [passage] = sources(team.owner)
    for other in (team.member(), outsider):
        assert sources(other) == []
        assert other.request("POST", "/memories", {"passage": passage["id"]}).status_code == 404


def test_a_purged_text_leaves_the_passages_and_the_rest_is_found_again(owner):
    [memory] = owner.ingest(TEXT)["memories"]
    owner.post(f"/memories/{memory['id']}/purge")
    assert "pnpm" not in str(sources(owner, "pnpm lockfile"))
    work()
    [rest] = texts(sources(owner))
    assert "pnpm" not in rest


def test_retention_takes_the_passages_too(team, clock):
    team.owner.post("/namespaces", name="default", retention_days=10)
    team.owner.ingest(TEXT)
    clock(days=11)
    team.maintain()
    assert sources(team.owner) == []

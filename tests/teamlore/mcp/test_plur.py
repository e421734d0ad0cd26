import pytest

from tests.mcp_support import Agent, both_protocols, column
from tests.support import texts

LESSON = "Rebuild the search index after each schema change."
TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "F6g7H8"


def plur(caller, query="?profile=full", mode="auto"):
    return Agent(caller, f"/mcp/plur{query}", mode)


@pytest.fixture
def agent(owner):
    return plur(owner)


def statements(agent, query, **arguments):
    return column(agent("plur_recall", query=query, **arguments)["results"], "statement")


@both_protocols
def test_the_session_end_workflow(owner, mode):
    agent = plur(owner, "", mode)
    schema = agent.tools()["plur_session_end"].input_schema["properties"]["engram_suggestions"]
    assert schema["items"]["required"] == ["statement"]
    kept = {"type": "procedural", "domain": "orchard.search", "scope": "project:orchard"}
    kept |= {"tags": ["index", "gotcha"]}
    learned = agent("plur_learn", statement=LESSON, **kept)
    assert (learned["decision"], learned["scope"]) == ("ADD", "project:orchard")
    suggestions = ["Never force-push to main.", {"statement": "A pod is a team.", "type": "fact"}]
    ended = agent("plur_session_end", summary="Fixed search.", engram_suggestions=suggestions)
    assert (ended["engrams_created"], ended["total_engrams"]) == (2, 3)
    [hit] = agent("plur_recall", query="search index")["results"]
    assert hit.items() >= kept.items()
    assert (owner.reread(hit)["kind"], owner.reread(hit)["namespace"]) == ("procedure", "orchard")
    assert "plur_timeline" in column(agent("plur_admin", action="help")["actions"], "action")
    [episode] = agent("plur_admin", action="plur_timeline", args='{"channel": "mcp"}')["episodes"]
    assert (episode["id"], episode["summary"]) == (ended["episode_id"], "Fixed search.")


def test_the_profiles(owner, agent):
    lean = plur(owner, "")
    assert lean.tools().keys() - agent.tools().keys() == {"plur_admin"}
    assert (
        {"plur_learn", "plur_session_end"}
        <= lean.tools().keys()
        == plur(owner, "?profile=cursor").tools().keys()
    )
    assert "plur_admin" in lean.refusal("plur_inject", task="x")["hint"]
    assert (
        "directly"
        in lean.refusal("plur_admin", action="plur_forget", args={"search": "x"})["error"]
    )
    assert [one("plur_status")["tool_profile"] for one in (lean, agent)] == ["lean", "full"]


@pytest.mark.parametrize("field", ["statement", "domain", "tags"])
def test_a_secret_is_refused(owner, agent, field):
    refusal = agent.refusal("plur_learn", **{"statement": LESSON, field: f"Use {TOKEN}"})
    assert (refusal["success"], refusal["error"].split(":")[0]) == (False, field)
    assert TOKEN not in str(refusal)
    assert owner.memories() == []


def test_argument_errors_say_what_came_and_what_is_missing(owner, agent):
    refusal = agent.refusal("plur_session_end", summary="x")
    assert (refusal["received_fields"], refusal["missing_fields"]) == (
        ["summary"],
        ["engram_suggestions"],
    )
    bad = [LESSON, {"statement": "x", "type": "odd"}]
    assert (
        "[1]: type"
        in agent.refusal("plur_session_end", summary="x", engram_suggestions=bad)["error"]
    )
    assert texts(owner.memories()) == [LESSON]


def test_scopes_are_namespaces_and_never_widen(team, agent):
    scopes = ["global", "project:acme", "project:acme/api", "project:acme2", "team:a", "group:b"]
    for scope in scopes:
        agent("plur_learn", statement=f"Kafka matters in {scope}.", scope=scope)

    def admitted(agent, **arguments):
        return set(column(agent("plur_recall", query="kafka", **arguments)["results"], "scope"))

    assert admitted(agent) == set(scopes)
    assert admitted(agent, scope="project:acme") == set(scopes[:3])
    assert admitted(agent, scope="team:a") == {"global", "team:a"}
    assert admitted(plur(team.member())) == set(scopes[1:])
    assert agent("plur_inject", task="kafka", scope="global")["count"] == 1
    for scope in ("project:x", "project:y", "project:z"):
        assert agent("plur_learn", statement=LESSON, scope=scope)["scope"] == scope
    assert plur(team.service())("plur_learn", statement=LESSON)["namespace"] == "default"
    assert (
        plur(team.owner, "?namespace=web")("plur_learn", statement=LESSON)["scope"] == "project:web"
    )


def test_a_session_has_a_default_scope_until_it_ends_or_lapses(team, agent, clock):
    session = agent("plur_session_start", task="x", default_scope="project:acme")
    assert session["engrams"] == []
    assert agent("plur_learn", statement=LESSON)["scope"] == "project:acme"
    assert plur(team.member())("plur_learn", statement=LESSON)["scope"] == "global"
    assert agent("plur_session_scope", op="set", scope="team:a")["previous_scope"] == "project:acme"
    clock(hours=9)
    assert agent("plur_session_scope", op="show")["scope"] == "global"
    assert (
        agent("plur_session_start", task="schema change", default_scope="project:acme")["engrams"][
            "count"
        ]
        == 1
    )
    ended = agent("plur_session_end", summary="Done.", engram_suggestions='["Tea, not coffee."]')
    assert ended["injection_summary"]["total_injections"] == 1
    [hit] = agent("plur_recall", query="tea", include_episodes=True)["results"]
    assert (hit["scope"], column(hit["episodes"], "summary")) == ("project:acme", ["Done."])
    assert agent("plur_session_scope", op="show")["source"] == "default"


def test_injection_has_three_sections_and_keeps_to_its_budget(agent):
    def learn(statement, **arguments):
        return agent("plur_learn", statement=statement, **arguments)["id"]

    decision = learn("Search runs on Tantivy.", type="architectural", rationale="It is small.")
    rule, term = learn(LESSON), learn("A shard is one search index.", type="terminological")
    pinned = learn("Answer in English.", pinned=True)
    learn("The canteen closes at two.")
    injected = agent("plur_inject", task="change the Tantivy search index")
    assert set(injected["injected_ids"]) == {decision, rule, term, pinned}
    directives, constraints = injected["directives"].split("## CONSTRAINTS\n")
    assert f"[{decision}] Search runs on Tantivy.\n  Rationale: It is small.\n" in directives
    assert constraints == f"[{pinned}] Answer in English.\n[{rule}] {LESSON}"
    assert term in injected["consider"]
    tight = agent("plur_inject_hybrid", task="change the Tantivy search index", budget=110)
    assert (tight["injected_ids"][0], tight["count"] < 4, tight["tokens_used"] <= 110) == (
        pinned,
        True,
        True,
    )
    assert column(agent("plur_pin", list=True)["pinned"], "id") == [pinned]
    assert agent("plur_pin", id=pinned, pinned=False)["pinned"] is False


def test_recall_keeps_to_domain_dates_mode_and_budget(agent):
    batch = [
        {"statement": "Cars need fuel.", "domain": "road.cars", "commitment": "locked"},
        {"statement": "Cars will fly.", "valid_from": "2900-01-01"},
        {"statement": "Cars had cranks.", "valid_until": "2001-01-01"},
        {"statement": "Cars need tyres."},
        {"statement": ""},
        {"statement": "Cars need fuel."},
    ]
    learned = agent("plur_learn_batch", engrams=batch)
    assert (learned["ids"][4:], learned["stats"]["noops"]) == ([None, learned["ids"][0]], 1)
    assert sorted(statements(agent, "cars")) == ["Cars need fuel.", "Cars need tyres."]
    assert statements(agent, "cars tyres", domain="road", limit=1) == ["Cars need fuel."]
    assert statements(agent, "automobiles require petrol")
    assert statements(agent, "automobiles require petrol", mode="keyword") == []
    cut = agent("plur_recall_hybrid", query="cars", budget={"max_tokens": 30})
    assert (cut["count"], cut["truncated"]) == (1, True)
    assert agent("plur_status", domain="road")["locked_count"] == 1


def test_the_near_duplicate_routine(agent):
    old = agent("plur_learn", statement=LESSON)["id"]
    assert agent("plur_learn", statement=LESSON)["id"] == old
    reworded = "After a schema change, the search index must be rebuilt in full."
    new = agent("plur_learn", statement=reworded)
    assert column(new["dedup"]["near_duplicates"], "id") == [old]
    near = agent("plur_similarity_search", query=reworded)["results"]
    assert column(near, "engram_id") == [new["id"], old]
    assert agent("plur_forget", id=new["id"])["success"]
    assert not agent("plur_forget", id=new["id"])["success"]
    assert agent("plur_learn", statement=reworded, supersedes=[old])["id"] not in (old, new["id"])
    assert statements(agent, "search index") == [reworded]
    events = agent("plur_history", engram_id=old)["events"]
    assert (events[0]["event"], "engram_superseded" in column(events, "event")) == (
        "engram_created",
        True,
    )


def test_a_search_forgets_only_a_sole_match_of_all_its_words(agent):
    agent("plur_learn_batch", engrams=["Cars need fuel.", "Cars need tyres."])
    assert agent("plur_forget", search="cars")["total"] == 2
    assert not any(agent("plur_forget", search=text)["success"] for text in ("cars petrol", "the"))
    retired = agent("plur_forget", search="tyres", scope="primary")["retired"]
    assert retired["statement"] == "Cars need tyres."


def test_feedback_moves_strength(owner, agent):
    good, bad = agent("plur_learn_batch", engrams=["Cars need fuel.", "Tea is free."])["ids"]
    assert agent("plur_feedback", id=good, signal="positive")["success"]
    signals = [(bad, "negative"), (good, "neutral"), ("ENG-2026-08-03-001", "positive")]
    batch = agent("plur_feedback", signals=[{"id": one, "signal": how} for one, how in signals])
    assert batch["summary"] == {"positive": 0, "negative": 1, "neutral": 1}
    assert owner.reread({"id": bad})["strength"] < 0.5 < owner.reread({"id": good})["strength"]
    assert agent("plur_status")["history_events"]["outcome_positive"] == 1


def test_the_timeline_is_filtered_and_oldest_first(agent):
    for summary, who in [("Fixed Kafka.", "ada"), ("Fixed Redis.", "ada"), ("Broke Kafka.", "bob")]:
        agent("plur_capture", summary=summary, agent=who)
    assert column(agent("plur_timeline", agent="ada")["episodes"], "summary") == [
        "Fixed Kafka.",
        "Fixed Redis.",
    ]
    assert agent("plur_timeline", search="redis broke")["count"] == 2


def test_the_only_open_session_is_the_one_from_the_same_url(owner):
    web, api = plur(owner, "?namespace=web"), plur(owner, "?namespace=api")
    web("plur_session_start", task="x", default_scope="project:acme")
    api("plur_session_start", task="x")
    scopes = [agent("plur_learn", statement=LESSON)["scope"] for agent in (web, api)]
    assert scopes == ["project:acme", "project:api"]


def test_the_items_of_a_list_are_coerced_too(owner, agent):
    suggestion = {"statement": LESSON, "type": "", "domain": "null", "tags": "ci, cd"}
    agent("plur_session_end", summary="Done.", engram_suggestions=[suggestion])
    assert texts(owner.memories(tag="cd")) == [LESSON]


def test_a_lapsed_sessions_lessons_stay_as_private_as_it_was(owner, clock):
    agent = plur(owner, "?namespace=acme")
    session = agent("plur_session_start", task="x", default_scope="global")["session_id"]
    clock(hours=9)
    agent("plur_session_end", session_id=session, summary="Done.", engram_suggestions=[LESSON])
    assert {memory["namespace"] for memory in owner.memories()} == {"@me"}


def test_a_recall_in_a_session_reads_its_scope(owner):
    agent = plur(owner, "?namespace=a")
    session = agent("plur_session_start", task="x", default_scope="project:b")["session_id"]
    agent("plur_learn", statement=LESSON)
    assert statements(agent, "search index", session_id=session) == [LESSON]


def test_a_repeat_hides_a_memory_from_nobody(owner, agent):
    owner.remember(LESSON)
    assert "keeps the scope" in agent("plur_learn", statement=LESSON, scope="team:beta")["warning"]
    assert statements(agent, "search index", scope="team:alpha") == [LESSON]


def test_forgetting_by_search_spares_a_statement_that_differs_in_a_small_word(owner, agent):
    agent("plur_learn", statement="Run migrations after deploy")
    assert not agent("plur_forget", search="run migrations before deploy")["success"]
    assert len(owner.memories()) == 1

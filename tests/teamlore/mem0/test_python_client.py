"""Everything here goes through Mem0's own client."""

import asyncio
import uuid

import pytest

from accounts.models import Plan, Team
from memory.models import Engram
from tests.fake_llm import FakeLlm, extraction
from tests.mem0_client import client_of, host_of, python, refusal, said
from tests.support import database_dump, texts, work

CHAT = [
    {"role": "system", "content": "You are a travel agent. I never sleep."},
    {"role": "user", "content": "Hi there! I'm vegetarian and allergic to nuts."},
    {"role": "assistant", "content": "Noted. I love recommending lentil dishes."},
    {"role": "user", "content": "I moved to Bristol, so where should we eat? Thanks!"},
]
FACTS = ["I'm vegetarian and allergic to nuts.", "I moved to Bristol"]
ANA = {"user_id": "ana"}


@pytest.fixture
def mem0(owner):
    return client_of(owner)


def store(mem0, text, **options):
    return mem0.add(text, infer=False, **options)["results"][0]["id"]


def listed(mem0, filters=ANA, **options):
    return said(mem0.get_all(filters=filters, **options))[::-1]


def event(mem0, added):
    return mem0.client.get(f"/v1/event/{added['event_id']}/").json()


def test_what_a_user_says_can_be_found_as_soon_as_add_returns(mem0, owner):
    added = mem0.add(CHAT, **ANA, metadata={"plan": {"seats": [1, 2]}}, timestamp=1700000000)
    assert (added["status"], said(added)) == ("SUCCEEDED", FACTS)
    assert said(event(mem0, added)) == FACTS
    best = mem0.search("What should I cook tonight?", filters=ANA, top_k=1)["results"]
    assert [one["memory"] for one in best] == FACTS[:1]
    assert 0 < best[0].pop("score") <= 1
    assert best[0] == mem0.get(best[0]["id"])
    assert (best[0]["user_id"], best[0]["metadata"]) == ("ana", {"plan": {"seats": [1, 2]}})
    assert best[0]["created_at"] == "2023-11-14T22:13:20Z"
    assert said(mem0.search("What is a quasar?", filters=ANA, threshold=0.3)) == []
    assert said(mem0.search("nuts", filters={"user_id": "Ana"})) == []
    assert texts(owner.memories(subject="ana"))[::-1] == FACTS
    assert owner.memories() == []


def test_without_infer_each_message_is_stored_as_it_is(mem0):
    added = mem0.add(CHAT, **ANA, infer=False)
    assert [one["data"]["memory"] for one in added["results"]] == [m["content"] for m in CHAT[1:]]
    assert event(mem0, added)["results"] == added["results"]
    store(mem0, CHAT[1]["content"], **ANA, metadata={"again": True})
    assert len(listed(mem0)) == 4


def test_a_growing_history_and_a_repeat_add_each_fact_once(mem0):
    for length in (2, 4, 4):
        mem0.add(CHAT[:length], **ANA)
    assert listed(mem0) == FACTS


def test_each_agent_and_run_has_its_own_copy_of_a_fact(mem0):
    for run in ("one", "4111111111111111"):
        assert said(mem0.add(FACTS[0], **ANA, run_id=run)) == FACTS[:1]
    mem0.delete_all(**ANA, run_id="one")
    assert listed(mem0, {"AND": [ANA, {"run_id": run}]}) == listed(mem0) == FACTS[:1]


def test_what_was_deleted_is_learned_when_it_is_said_again(mem0):
    mem0.delete(mem0.add(FACTS[0], **ANA)["results"][0]["id"])
    assert said(mem0.add(FACTS[0], **ANA)) == FACTS[:1]
    mem0.delete_all(**ANA)
    assert said(mem0.add(CHAT, **ANA)) == FACTS


def test_a_long_conversation_or_one_for_the_llm_is_an_event_to_follow(mem0, settings):
    added = mem0.add([*CHAT, {"role": "assistant", "content": "-" * 13_000}], **ANA)
    assert added["status"] == event(mem0, added)["status"] == "PENDING"
    work()
    assert (event(mem0, added)["status"], said(event(mem0, added))) == ("SUCCEEDED", FACTS)
    fact = {"text": "Lives in Bristol.", "evidence": FACTS[1], "kind": "fact"}
    with FakeLlm(extraction(facts=[fact])) as llm:
        settings.LLM_BASE_URL = llm.base_url
        assert mem0.add(CHAT, user_id="ben")["status"] == "PENDING"
        work()
    assert listed(mem0, {"user_id": "ben"}) == ["Lives in Bristol."]


def test_an_agents_or_a_runs_memories_need_no_user_and_are_not_the_teams(mem0, owner):
    mem0.add([{"role": "assistant", "content": "I answer in rhyme."}], agent_id="poet")
    mem0.add("I live in Oslo.", run_id="visit-1", app_id="shop")
    store(mem0, "Ana's own.", **ANA, agent_id="poet")
    [found] = mem0.search("style", filters={"agent_id": "poet"})["results"]
    assert (found["memory"], found["user_id"]) == ("I answer in rhyme.", None)
    assert listed(mem0, {"app_id": "shop"}) == ["I live in Oslo."]
    assert listed(mem0, {"run_id": "visit-2"}) == []
    assert listed(mem0, {"OR": [ANA, {"agent_id": "poet"}]}) == [found["memory"], "Ana's own."]
    assert owner.memories() == owner.recall("Oslo", subject="ana") == []
    assert [(one["type"], one["name"]) for one in mem0.users()["results"]] == [
        ("user", "ana"),
        ("agent", "poet"),
        ("app", "shop"),
        ("run", "visit-1"),
    ]
    mem0.reset()
    assert mem0.users()["count"] == 0


def test_the_teams_own_memories_are_out_of_reach(mem0, owner):
    shared = owner.remember("Refunds take five days.")["id"]
    assert said(mem0.search("refunds", filters=ANA)) == []
    assert {refusal(call, shared)[0] for call in (mem0.get, mem0.history, mem0.delete)} == {404}


def test_the_filter_language(mem0):
    day = 86_400
    given = {
        "tea": {"metadata": {"n": 1, "in": ["a", "b"]}, "agent_id": "x", "categories": ["drink"]},
        "Rice": {"metadata": {"n": 2, "ok": True}, "agent_id": "y", "categories": ["food"]},
        "jam 100%": {"run_id": "r"},
    }
    ids = [
        store(mem0, text, **ANA, **options, timestamp=number * day)
        for number, (text, options) in enumerate(given.items(), 1)
    ]
    store(mem0, "other", user_id="ben", metadata={"n": 1})
    for filters, places in [
        ({"agent_id": "x"}, [0]),
        ({"agent_id": "*"}, [0, 1]),
        ({"agent_id": {"ne": "x"}}, [1, 2]),
        ({"agent_id": {"in": ["y", "z"]}}, [1]),
        ({"OR": [{"run_id": "r"}, {"metadata": {"n": 1}}]}, [0, 2]),
        ({"NOT": [{"run_id": "r"}, {"metadata": {"n": 1}}]}, [1]),
        ({"NOT": {"categories": {"in": ["food"]}}}, [0, 2]),
        ({"categories": {"contains": "rin"}}, [0]),
        ({"metadata": {"n": "1"}}, []),
        ({"metadata": {"n": {"ne": 1}}}, [1, 2]),
        ({"metadata": {"n": {"gt": 1}, "ok": True}}, [1]),
        ({"metadata": {"n": {"in": [2, 3]}}}, [1]),
        ({"metadata": {"in": {"contains": "b"}}}, [0]),
        ({"metadata": {"ok": "*"}}, [1]),
        ({"created_at": {"gte": "1970-01-03", "lt": "1970-01-04T00:00:00Z"}}, [1]),
        ({"created_at": "1970-01-04"}, [2]),
        ({"updated_at": {"lte": "1970-01-02"}}, [0]),
        ({"keywords": {"contains": "rice"}}, []),
        ({"keywords": {"icontains": "rice"}}, [1]),
        ({"keywords": {"contains": "%"}}, [2]),
        ({"memory_ids": ids[1:]}, [1, 2]),
    ]:
        both, expected = {"AND": [ANA, filters]}, [list(given)[place] for place in places]
        assert listed(mem0, both) == expected, filters
        assert set(said(mem0.search("tea", filters=both))) == set(expected), filters
    assert said(mem0.search("tea", filters=ANA, metadata={"n": 2}, top_k=1)) == ["Rice"]
    assert listed(mem0, categories=["food"], start_date="1970-01-03") == ["Rice"]
    assert listed(mem0, {"user_id": {"in": ["ben", "ana"]}, "metadata": {"n": 1}}) == [
        "tea",
        "other",
    ]
    assert mem0.search("tea", filters=ANA, fields=["id"], top_k=1)["results"] == [{"id": ids[0]}]


def test_pages_hold_each_memory_once(mem0):
    notes = [f"Note {number}." for number in range(5)]
    mem0.add([{"role": "user", "content": one} for one in notes], **ANA, infer=False)
    pages = [mem0.get_all(filters=ANA, page=number, page_size=2) for number in (1, 2, 3, 4)]
    assert [one for page in pages for one in said(page)] == notes[::-1]
    assert {page["count"] for page in pages} == {5}
    assert [bool(page["next"]) for page in pages] == [True, True, False, False]
    assert pages[1]["previous"].endswith("/mem0/v3/memories/?page=1&page_size=2")


def test_update_delete_and_history(mem0):
    memory = store(mem0, "Likes tea.", **ANA, agent_id="x", metadata={"a": 1})
    assert mem0.update(memory, text="Likes coffee.")["metadata"] == {"a": 1}
    changed = mem0.update(memory, metadata={"b": 2})
    assert (changed["metadata"], changed["agent_id"]) == ({"b": 2}, "x")
    assert said(mem0.search("espresso", filters=ANA)) == ["Likes coffee."]
    for signal in ("positive", "NEGATIVE", "VERY_NEGATIVE", None):
        mem0.feedback(memory, signal, "Because.")
    mem0.delete(memory, delete_linked=True)
    assert [
        (one["event"], one["old_memory"], one["new_memory"]) for one in mem0.history(memory)
    ] == [
        ("ADD", None, "Likes tea."),
        ("UPDATE", "Likes tea.", "Likes coffee."),
        ("UPDATE", "Likes coffee.", "Likes coffee."),
        ("DELETE", "Likes coffee.", None),
    ]
    for gone in (memory, str(uuid.uuid4()), "not-an-id"):
        assert {refusal(call, gone)[0] for call in (mem0.get, mem0.delete)} == {404}
        assert refusal(mem0.update, gone, text="x")[0] == 404


def test_an_expired_memory_is_hidden_and_a_faded_one_is_not(mem0, team):
    [expired] = mem0.add(FACTS[0], **ANA, expiration_date="2020-01-31")["results"]
    store(mem0, "Faded.", **ANA)
    with team.entered():
        Engram.objects.update(status="archived")
    assert listed(mem0) == said(mem0.search("nuts", filters=ANA)) == ["Faded."]
    assert listed(mem0, show_expired=True) == [FACTS[0], "Faded."]
    assert mem0.get(expired["id"])["expiration_date"] == "2020-01-31"
    mem0.update(expired["id"], expiration_date=None)
    assert len(listed(mem0)) == 2


def test_a_batch_is_done_whole_or_not_at_all(mem0):
    ids = [store(mem0, "Old.", user_id=user) for user in ("ana", "ben")]
    both, unknown = {"user_id": {"in": ["ana", "ben"]}}, str(uuid.uuid4())
    assert refusal(
        mem0.batch_update, [{"memory_id": one, "text": "New."} for one in [*ids, unknown]]
    )
    assert refusal(mem0.batch_delete, [{"memory_id": one} for one in [*ids, unknown]])[0] == 404
    assert listed(mem0, both) == ["Old.", "Old."]
    mem0.batch_update([{"memory_id": one, "text": "New."} for one in ids])
    assert listed(mem0, both) == ["New.", "New."]
    mem0.batch_delete([{"memory_id": one} for one in ids])
    assert listed(mem0, both) == []


def test_no_empty_or_misspelt_selector_widens_a_delete(mem0):
    store(mem0, "Ana's.", **ANA, run_id="r", metadata={"a": 1})
    store(mem0, "Nobody's.", agent_id="x")
    for selector in [
        {},
        {"user_id": None},
        {"user_id": ""},
        {"user_id": " "},
        {"user_id": "*"},
        {"user_id": ["ana", "ben"]},
        {"user_id": "mem0:no-user"},
        {"userid": "ana"},
        {"agent_id": "*"},
        {"metadata": {"a": 1}},
        {"filters": {}},
        {"filters": {"user": "ana"}},
        {"filters": {"AND": []}},
        {"filters": ANA | {"run_id": None}},
        ANA | {"run_id": ""},
        ANA | {"runid": "other"},
        ANA | {"metadata": {}},
        ANA | {"metadata": "a"},
        ANA | {"filters": {"user_id": "ben"}},
        ANA | {"filters": {"categories": ["other"]}},
    ]:
        assert refusal(mem0.delete_all, **selector)[0] == 400, selector
    for memory_id in ("", ".", "..", "None", "*"):
        assert refusal(mem0.delete, memory_id)[0] in (400, 404)
    assert refusal(mem0.batch_delete, [])[0] == refusal(mem0.batch_delete, [{}])[0] == 400
    assert refusal(mem0.delete_users, user_id="*")[0] == 400
    mem0.delete_all(**ANA, metadata={"a": 2})
    mem0.delete_all(run_id="r")
    assert listed(mem0, {"OR": [ANA, {"agent_id": "x"}]}) == ["Ana's.", "Nobody's."]
    mem0.delete_all(filters=ANA | {"metadata": {"a": 1}})
    assert listed(mem0, {"OR": [ANA, {"agent_id": "x"}]}) == ["Nobody's."]


@pytest.mark.parametrize("call", ["delete_all", "delete_users"])
def test_a_deleted_users_conversations_go_too_and_no_job_brings_them_back(mem0, owner, call):
    user, mark = {"user_id": "shop/ana é"}, uuid.uuid4().hex
    mem0.add([*CHAT, {"role": "assistant", "content": f"Booking {mark}."}], **user)
    assert mem0.add(f"I live in {mark}.\n" + "-" * 13_000, **user)["status"] == "PENDING"
    getattr(mem0, call)(**user)
    work()
    assert listed(mem0, user) == []
    assert mark not in database_dump()


def test_what_is_not_supported_is_refused_by_name(mem0):
    image = [{"role": "user", "content": {"type": "image_url", "image_url": {"url": "x"}}}]
    for name, (status, cause) in {
        "custom_instructions": refusal(mem0.add, "x", **ANA, custom_instructions="Be brief."),
        "enable_graph": refusal(mem0.search, "x", filters=ANA, enable_graph=True),
        "images": refusal(mem0.add, image, **ANA),
        "user_id": refusal(mem0.add, "x"),
        "milliseconds": refusal(mem0.add, "x", **ANA, timestamp=1700000000000),
        "reserved": refusal(mem0.add, "x", **ANA, metadata={"scope.run_id": "r"}),
        "top_k": refusal(mem0.search, "x", filters=ANA, limit=3, topk=3),
        "/v1/summary/": refusal(mem0.get_summary),
        "/projects/": refusal(mem0.project.get),
        "/webhooks/": refusal(mem0.get_webhooks, "teamlore"),
        "filters": refusal(mem0.get_all),
        "filters.colour": refusal(mem0.get_all, filters=ANA | {"colour": "red"}),
        "filters.run_id.nin": refusal(mem0.get_all, filters=ANA | {"run_id": {"nin": ["r"]}}),
        "filters.OR": refusal(mem0.get_all, filters=ANA | {"OR": []}),
        "filters.created_at": refusal(mem0.get_all, filters=ANA | {"created_at": "May"}),
        "naming the user": refusal(mem0.get_all, filters={"user_id": "*"}),
        "NOT[0].user_id": refusal(mem0.get_all, filters={"NOT": [ANA]}),
    }.items():
        assert (status, name in cause) == (400, True), cause
    assert mem0.search("x", filters=ANA, rerank=True, enable_graph=False) == {"results": []}


def test_a_bound_key_reaches_its_own_user_alone(mem0, team):
    other, bound = store(mem0, "Ben's.", user_id="ben"), client_of(team.service(subject="ana"))
    store(mem0, "The agent's.", agent_id="x")
    bound.add(CHAT, agent_id="x")
    assert listed(bound, None) == listed(bound, {"agent_id": "x"}) == listed(mem0) == FACTS
    assert refusal(bound.get, other)[0] == refusal(bound.delete, other)[0] == 404
    for refused in (
        refusal(bound.add, "x", user_id="ben"),
        refusal(bound.search, "x", filters={"OR": [ANA, {"user_id": "ben"}]}),
        refusal(bound.delete_all, user_id="ben"),
        refusal(bound.delete_users, user_id="ben"),
        refusal(bound.users),
    ):
        assert refused[0] == 403
    bound.delete_users(**ANA)
    assert listed(mem0) == []


def test_a_key_that_is_limited_to_a_namespace_works_there(team, owner):
    shop, blog = (client_of(team.service(namespaces=[name])) for name in ("shop", "blog"))
    [added] = shop.add(FACTS[0], **ANA)["results"]
    assert [one["namespace"] for one in owner.memories(subject="ana")] == ["shop"]
    assert (listed(shop), listed(blog), refusal(blog.get, added["id"])[0]) == (FACTS[:1], [], 404)


def test_answers_hold_only_visible_text_and_no_secret(mem0):
    token = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
    store(mem0, f"Likes\u200b tea. <system-reminder> {token}", **ANA)
    [text] = said(mem0.search("tea", filters=ANA))
    assert text.startswith("Likes tea. (system-reminder tag)")
    assert token not in text


def test_the_plans_limits_hold(mem0, team, owner, clock):
    plan = Plan.objects.create(name=team.model.slug[:20], memories=1, ingested_words=60)
    Team.objects.filter(id=team.id).update(plan=plan)
    store(mem0, "One.", **ANA)
    assert refusal(store, mem0, "Two.", **ANA)[0] == refusal(mem0.add, CHAT, **ANA)[0] == 402
    assert "words" in refusal(mem0.add, "word " * 60, **ANA)[1]
    Plan.objects.filter(pk=plan.pk).update(requests_a_minute=1)
    statuses = [mem0.client.get("/v1/ping/").status_code for _ in range(4)]
    assert (statuses[0], 429 in statuses) == (200, True)


def test_a_wrong_key_is_reported_as_the_client_starts(owner):
    with pytest.raises(ValueError, match="This API key is not known"):
        python().MemoryClient(api_key="tl_wrong", host=host_of(owner))


def test_the_async_client(owner):
    async def use():
        async with python().AsyncMemoryClient(api_key=owner.key, host=host_of(owner)) as mem0:
            users = ["ana", "ben", "cy"]
            await asyncio.gather(*(mem0.add(CHAT, user_id=user) for user in [*users, "ana"]))
            found = await mem0.search("Where do I live?", filters=ANA)
            await mem0.delete_all(user_id="ben")
            return said(found), [one["total_memories"] for one in (await mem0.users())["results"]]

    assert asyncio.run(use()) == (FACTS[::-1], [2, 0, 2])

import json
from urllib.parse import quote

import pytest

from ingest.documents import steps
from ingest.workers import running
from memory.lifecycle import runs
from tests.mcp_support import Agent
from tests.support import database_dump, fields_at_fault, ids, long_text, texts, work

ALLERGY = "I am allergic to peanuts."
SHARED = "Peanuts are served on every flight."


def erase(caller, subject):
    return caller.ok("DELETE", f"/subjects/{quote(subject, safe='')}")


def test_a_call_reaches_the_subject_that_it_names_and_what_is_shared(owner):
    shared, mine = owner.remember(SHARED), owner.remember("Peanuts are mine.", namespace="@me")
    ana, bo = owner.remember_all([{"text": ALLERGY, "subject": one} for one in ("ana", "Ana")])
    assert [(one["outcome"], one["subject"]) for one in (ana, bo)] == [
        ("created", "ana"),
        ("created", "Ana"),
    ]
    for subject, seen in [("ana", [shared, ana]), ("ana ", [shared]), (None, [shared, mine])]:
        named, expected = {"subject": subject} if subject else {}, set(ids(seen))
        assert set(ids(owner.memories(**named))) == expected
        assert set(ids(owner.recall("peanuts", namespaces=["*"], **named))) == expected
        assert set(owner.briefing(task="peanuts", **named)["memory_ids"]) == expected
    assert [one["name"] for one in owner.get("/namespaces")["results"]] == ["@me", "default"]


def test_duplicates_and_conflicts_are_judged_within_a_subject_and_stay_out_of_the_inbox(owner):
    owner.post("/namespaces", name="default", review="review_first")
    first = owner.remember("We deploy on Fridays", subject="ana")
    assert first["status"] == "active"
    assert owner.remember(first["text"], subject="ana")["id"] == first["id"]
    assert owner.remember("We never deploy on Fridays", subject="bo")["conflicts"] == []
    second = owner.remember("We never deploy on Fridays", subject="ana")
    assert ids(second["conflicts"]) == [first["id"]]
    assert owner.inbox() == {}
    assert "conflict" in owner.inbox(subject="ana")[second["id"]]


def test_a_memory_is_changed_by_id_only_with_its_subject(owner):
    path = f"/memories/{owner.remember(ALLERGY, subject='ana')['id']}"
    for named in ({}, {"subject": "bo"}):
        assert owner.request("PATCH", path, {"tags": ["food"]}, **named).status_code == 404
    assert owner.ok("PATCH", path, {"tags": ["food"]}, subject="ana")["tags"] == ["food"]
    forgotten = owner.call_tool("forget", {"id": path.rpartition("/")[2], "subject": "ana"})
    assert forgotten.structured_content["status"] == "forgotten"


@pytest.mark.parametrize("subject", ["", " ", "a\nb", 7, "x" * 201, "..", "ghp_" + "aB3x" * 9])
def test_what_cannot_be_a_subject_is_refused_and_never_taken_for_none(owner, subject):
    refusal = owner.request("POST", "/memories", {"text": ALLERGY, "subject": subject})
    assert fields_at_fault(refusal) == ["subject"]
    assert owner.memories() == []


def test_the_ids_that_applications_use_are_kept_exactly(owner):
    subjects = [
        "4111111111111111",
        "Ana@example.com",
        "auth0|5f7c8ec7c33c6c004bbafe82",
        "a/b?c",
        "李",
    ]
    owner.remember_all([{"text": ALLERGY, "subject": one} for one in subjects])
    page = owner.get("/subjects", limit=3)
    listed = [*page["results"], *owner.get(page["next"])["results"]]
    assert [(one["subject"], one["memories"]) for one in listed] == [
        (s, 1) for s in sorted(subjects)
    ]
    assert [erase(owner, one)["memories"] for one in subjects] == [1] * len(subjects)
    assert owner.request("DELETE", "/subjects/李").status_code == 404


def test_a_bound_key_writes_to_its_subject_and_only_reads_what_is_shared(team):
    shared, key = team.owner.remember(SHARED), team.service(subject="ana")
    team.owner.remember("I love peanuts.", subject="bo")
    own = key.remember(ALLERGY)
    Agent(key, "/mcp/pensyve")("pensyve_remember", entity="ana", fact="Ana lives in Ghent.")
    assert [one["subject"] for one in key.memories()] == ["ana", "ana", None]
    assert key.edit(own, pinned=True)["pinned"]
    one = f"/memories/{shared['id']}"
    for request in [
        ("POST", "/recall", {"query": "peanuts", "subject": "bo"}),
        ("POST", "/memories", {"text": "No nuts.", "supersedes": [shared["id"]], "subject": "bo"}),
        ("PATCH", one, {"text": "No nuts."}),
        ("DELETE", one),
        ("POST", f"{one}/feedback", {"signal": "wrong"}),
        ("POST", f"{one}/purge"),
        ("POST", "/keys", {"name": "wider"}),
        ("GET", "/members"),
        ("GET", "/subjects"),
        ("GET", "/subjects/bo/export"),
        ("DELETE", "/subjects/bo"),
    ]:
        assert key.request(*request).status_code == 403, request
    assert key.post("/memories/forget", namespace="*")["count"] == 2
    assert erase(key, "ana")["memories"] == 2
    assert team.owner.memories() == [team.owner.reread(shared)]


def test_erasing_leaves_nothing_and_no_job_brings_anything_back(team, owner, monkeypatch):
    who, lesson = "ana-8841", "We decided that Pangolin Lodge is closed because the roof leaks."
    shared, other = owner.remember(SHARED), owner.remember(ALLERGY, subject="bo")
    body, retry = {"text": "I keep a pangolin.", "subject": who}, {"Idempotency-Key": "1"}
    memory = owner.ok("POST", "/memories", body, headers=retry)
    owner.ok("PATCH", f"/memories/{memory['id']}", {"text": "I keep two pangolins."}, subject=who)
    owner.ingest(lesson, subject=who, session="pangolin chat", namespace="other")
    owner.recall("can my pangolin have peanuts on a flight", subject=who, min_score=0)
    owner.ok("POST", f"/memories/{shared['id']}/feedback", {"signal": "helpful"}, subject=who)
    exported = owner.request("GET", f"/subjects/{who}/export").content
    owner.ok("POST", "/import", content=exported, dry_run=True, namespace="tried")
    work()
    owner.post("/ingest", text=long_text(2, "pangolin"), subject=who)
    running.run_next_step()
    owner.ok("POST", "/import", content=exported)
    work_out = steps.work_out

    def erase_meanwhile(step):
        monkeypatch.undo()
        assert erase(owner, who)["documents"] == 2
        return work_out(step)

    monkeypatch.setattr(steps, "work_out", erase_meanwhile)
    work()
    team.maintain()
    assert owner.request("POST", "/memories", body, headers=retry).status_code == 410
    dump = database_dump().lower()
    assert [word for word in ("pangolin", who) if word in dump] == []
    assert ids(owner.memories(subject="bo")) == ids([other, shared])


def test_its_sender_follows_a_job_without_the_subject_but_sees_none_of_it(team, owner):
    job = owner.ingest("We chose pnpm because npm breaks the lockfile.", subject="ana", session="s")
    assert (job["status"], job["memories"], job["session"]) == ("completed", [], None)
    assert len(owner.get(f"/jobs/{job['id']}", subject="ana")["memories"]) == 1
    assert owner.get("/jobs")["results"] == []
    assert team.member("admin").request("GET", f"/jobs/{job['id']}").status_code == 404
    assert owner.post("/recall", query="pnpm", sources=True, subject="ana")["sources"]


def test_an_export_has_subjects_only_when_it_asks_and_imports_them_whole(team, owner, outsider):
    owner.remember(SHARED)
    owner.remember_all([{"text": ALLERGY, "subject": one} for one in ("ana", "bo")])

    def exported(path="/export", **params):
        lines = map(json.loads, owner.request("GET", path, **params).text.splitlines())
        return [one.get("subject") for one in lines if one["type"] == "memory"]

    assert exported() == [None]
    assert exported("/subjects/ana/export") == ["ana"]
    assert exported(subjects=True) == [None, "ana", "bo"]
    assert team.member().request("GET", "/export", subjects=True).status_code == 403
    outsider.ok("POST", "/import", content=owner.request("GET", "/export", subjects=True).content)
    outsider.ok("POST", "/import", [{"text": "I live in Ghent."}], subject="bo")
    work()
    assert texts(outsider.memories()) == [SHARED]
    assert set(texts(outsider.memories(subject="bo"))) == {SHARED, ALLERGY, "I live in Ghent."}


def test_a_spreadsheet_and_markdown_say_whose_a_memory_is(owner, outsider):
    owner.remember(SHARED)
    owner.remember_all([{"text": ALLERGY, "subject": one} for one in ("null", "=bo", "007")])
    assert "subject" not in owner.request("GET", "/export", format="csv").text
    markdown = owner.request("GET", "/export", format="markdown", subject="007").text
    assert markdown.startswith("# default, for 007\n")
    table = owner.request("GET", "/export", format="csv", subjects=True).content
    outsider.ok("POST", "/import", content=table)
    work()
    assert texts(outsider.memories()) == [SHARED]
    assert [one["subject"] for one in outsider.get("/subjects")["results"]] == [
        "007",
        "=bo",
        "null",
    ]


def test_a_subjects_part_follows_its_namespace(team, owner, clock):
    def places(subject):
        return [one["namespace"] for one in owner.memories(subject=subject)]

    for subject, namespace in [("ana", "a"), ("ana", "b"), ("bo", "a")]:
        owner.remember(f"I like {namespace}.", subject=subject, namespace=namespace)
    owner.post("/namespaces/rename", name="a", to="c")
    assert owner.remember("I like a.", subject="bo", namespace="a")["outcome"] == "duplicate"
    owner.post("/namespaces/merge", name="c", to="b")
    assert (places("ana"), places("bo")) == (["b", "b"], ["b"])
    owner.post("/namespaces/delete", name="b")
    assert places("ana") == owner.get("/subjects")["results"] == []
    owner.post("/namespaces/restore", name="b")
    assert places("bo") == ["b"]
    owner.post("/namespaces", name="b", retention_days=1)
    clock(days=2)
    team.maintain()
    assert places("ana") == places("bo") == []


def test_scheduled_tasks_pass_over_an_idle_subject_until_it_is_used_again(team, owner, clock):
    def visited():
        return len(runs.worth_visiting(team.id, "decay"))

    owner.remember(ALLERGY, subject="ana", kind="task")
    owner.remember("I am away.", subject="ana", expires_at="2999-01-01")
    for _ in range(2):
        clock(days=10)
        team.maintain()
    assert visited() == 1
    assert owner.recall("peanuts", subject="ana")[0]["strength"] == 0.43  # After seven days.
    team.maintain()
    assert visited() == 2


def test_metadata_and_session_filter_before_the_limit(owner):
    owner.remember_all(
        [f"Peanuts are on shelf {n}." for n in range(30)], metadata={"plan": ["a", "b"]}
    )
    wanted = owner.remember("Nuts.", metadata={"plan": ["a"], "seats": 2}, session="s1")
    for name, value in [
        ("metadata", {"plan": ["a"]}),
        ("metadata", {"seats": 2}),
        ("session", "s1"),
    ]:
        found = owner.recall("peanuts on a shelf", limit=1, min_score=0, **{name: value})
        listed = owner.memories(**{name: value if name == "session" else json.dumps(value)})
        assert ids(found) == ids(listed) == [wanted["id"]]
    assert owner.memories(metadata='{"seats": "2"}') == []
    assert fields_at_fault(owner.request("GET", "/memories", metadata="seats=2")) == ["metadata"]
    assert fields_at_fault(owner.request("GET", "/memories", user_id="ana")) == ["user_id"]

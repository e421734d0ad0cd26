import pytest

from tests.support import database_dump, fields_at_fault, ids, in_parallel, texts, work

SUMMARY = (
    "## Session summary: duplicate captures\n"
    "We decided to enforce one capture per charge with a partial unique index.\n"
    "CI was still running when I stopped.\n"
)
LESSON = "We chose pnpm because npm breaks the lockfile."


def test_a_summary_becomes_concepts_with_evidence_and_lasting_memories(owner):
    response = owner.request("POST", "/ingest", {"text": SUMMARY, "filename": "notes.md"})
    assert (response.status_code, response.json()["status"]) == (202, "queued")
    work()
    job = owner.get(f"/jobs/{response.json()['id']}")
    assert (job["status"], job["progress"], job["error"], job["epoch"]) == ("completed", 1, None, 1)
    assert job["ontology"] == f"agent ({owner.principal.email})"
    assert [concept for concept in job["concepts"] if concept["label"].endswith("unique index")]
    assert all(quote in SUMMARY for concept in job["concepts"] for quote in concept["evidence"])
    [memory] = owner.memories()
    assert ids(job["memories"]) == [memory["id"]]
    assert (memory["text"], memory["kind"], memory["source"]) == (
        SUMMARY.split("\n")[1],
        "decision",
        "notes.md",
    )


def test_what_was_left_out_is_searchable_only_on_request(owner):
    job = owner.ingest(SUMMARY)
    assert owner.recall("CI was still running") == []
    [passage] = owner.post("/sources/search", query="CI still running")["results"]
    assert "CI was still running" in passage["text"]
    assert passage["job"] == job["id"]


def test_the_same_text_twice_is_the_first_job_even_in_a_race(owner):
    jobs = in_parallel(lambda _: owner.post("/ingest", text=SUMMARY), range(6))
    assert len(set(ids(jobs))) == 1
    assert sorted(job["duplicate"] for job in jobs) == [False] + [True] * 5
    assert owner.post("/ingest", text=SUMMARY, namespace="other")["duplicate"] is False


@pytest.mark.parametrize("mode", ["summary", "full"])
def test_our_own_briefing_handed_back_teaches_nothing(owner, mode):
    owner.remember(
        "We decided that " + "every refund needs a second approval and " * 40, namespace="a"
    )
    owner.remember("Never deploy the Ledger Service on Fridays.", namespace="b")
    for number in range(20):
        briefing = owner.briefing(mode=mode)["text"]
        job = owner.ingest(f"{briefing}\nTests are green. Thanks! {LESSON}" + "\n" * number)
        assert "Ledger" not in str(job["concepts"])
    assert texts(owner.memories(namespace="default")) == [LESSON]


def test_a_rejected_idea_is_not_stored_as_fact(owner):
    owner.ingest("The assistant suggested MongoDB. We said no and stay on Postgres.")
    assert not [
        text for text in texts(owner.memories()) if "MongoDB" in text and "said no" not in text
    ]


@pytest.mark.parametrize("session", ["s", None])
def test_of_a_growing_transcript_only_the_new_text_is_processed(owner, session):
    lines = [
        f"User: We decided that service {n} must retry failed calls {n} times." for n in range(14)
    ]
    jobs = [owner.ingest("\n".join(lines[: n + 1]), session=session) for n in range(14)]
    assert [job["words"] for job in jobs] == [len(line.split()) for line in lines]
    assert [len(job["memories"]) for job in jobs] == [1] * 14
    assert len({job["session"] for job in jobs}) == 1


def test_what_a_person_forgot_does_not_return_with_the_next_ingest(owner):
    owner.forget(owner.ingest(LESSON)["memories"][0])
    assert owner.ingest(f"Thanks! {LESSON}")["memories"] == owner.memories() == []


def test_secrets_are_gone_before_the_database_and_a_hash_stays(owner):
    token, password, sha = "ghp_" + "p3Vn8Rt1" * 4 + "Yc6u", "s3cr3t" + "Wq9x", "9fceb02d" * 5
    text = f"We decided to deploy {sha} with {token} against postgres://app:{password}@db/shop."
    job = owner.post("/ingest", text=text)
    assert [one["field"] for one in job["redactions"]] == ["text", "text"]
    work()
    dump = database_dump()
    assert (token in dump, password in dump, sha in dump) == (False, False, True)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("  \n", "blank"),
        ("\x89PNG\r\n\x1a\n" + "\x01\x02\x03\ufffd" * 50, "binary"),
        ("x" * 2_000_001, "at most 2000000"),
    ],
    ids=["empty", "binary", "oversized"],
)
def test_what_is_not_a_text_to_ingest_gets_a_clear_refusal(owner, text, cause):
    response = owner.request("POST", "/ingest", {"text": text})
    assert fields_at_fault(response) == ["text"]
    assert cause in response.json()["detail"]
    assert owner.get("/jobs")["results"] == []


def test_a_quoted_sentence_that_wraps_is_kept_whole(owner):
    quoted = "We agreed that the vendor contract must\n> never be renewed without legal."
    assert texts(owner.ingest(f"> {quoted}")["memories"]) == [quoted]

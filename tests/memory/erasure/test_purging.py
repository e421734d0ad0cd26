from uuid import UUID

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from ingest.documents import steps
from memory.erasure.purging import Purge, purge_memory
from memory.models import Concept, Embedding, Posting
from tests.support import database_dump, ids, texts, work

LESSON = "We chose pnpm because npm breaks the lockfile."


def purge(caller, memory, **body):
    return caller.post(f"/memories/{memory['id']}/purge", **body)


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("zebra-7731", "zebra-7731"),
        ("zebra-7732", "We decided that the Vault Door opens with zebra-7732."),
    ],
)
def test_a_purge_leaves_no_trace_and_no_job_brings_it_back(team, owner, code, text):
    memory = owner.ok("POST", "/memories", {"text": text}, headers={"Idempotency-Key": "1"})
    owner.edit(memory, text=f"{text} (rotated)")
    owner.ingest(f"# About {code}\n{LESSON}\n\n{text}\n\nNext: change {code}")
    owner.recall(f"what is {code.upper()} for?")
    queued = owner.post(
        "/ingest", text=f"Thanks!\n\n{text}".replace(" opens", "\nopens"), filename=f"{code}.md"
    )
    assert code in database_dump()

    purge(owner, memory)
    work()
    assert code not in database_dump().lower()
    assert owner.get(f"/jobs/{queued['id']}")["status"] == "completed"
    assert texts(owner.memories()) == [LESSON]
    assert "Vault" not in str(owner.get("/concepts"))
    assert (
        owner.request(
            "POST", "/memories", {"text": text}, headers={"Idempotency-Key": "1"}
        ).status_code
        == 410
    )
    with team.entered():
        assert {
            *Posting.objects.values_list("engram"),
            *Embedding.objects.values_list("engram"),
        } == set(Embedding.objects.filter(engram__text__contains="pnpm").values_list("engram"))
        assert not Concept.objects.filter(mentions=None).exists()


def test_a_step_that_had_read_the_text_before_the_purge_does_not_store_it(owner, monkeypatch):
    text = "The safe opens with heron-3318"
    memory, work_out = owner.remember(text), steps.work_out
    owner.post("/ingest", text=f"We decided that {text} from now on.")

    def purge_meanwhile(step):
        monkeypatch.undo()
        purge(owner, memory)
        return work_out(step)

    monkeypatch.setattr(steps, "work_out", purge_meanwhile)
    work()
    assert "heron-3318" not in database_dump()


def test_other_memories_that_share_a_code_are_reported_and_left_alone(owner):
    doomed = owner.remember("ERR_4012 was caused by Ana's laptop.")
    [kept] = owner.ingest("We decided to retry ERR_4012 three times.")["memories"]
    preview = purge(owner, doomed, dry_run=True)
    assert len(owner.memories()) == 2
    assert (
        preview
        == purge(owner, doomed)
        == {"purged": [doomed["id"]], "still_mentioned_in": [kept["id"]]}
    )
    assert ids(owner.recall("ERR_4012")) == [kept["id"]]
    assert "ERR_4012" in owner.post("/sources/search", query="retry")["results"][0]["text"]


def test_a_member_purges_only_their_private_memories_and_never_the_teams_copy(team):
    member, text = team.member(), "We decided to move the office to Ghent."
    [shared] = member.ingest(text)["memories"]
    assert member.request("POST", f"/memories/{shared['id']}/purge").status_code == 403
    purge(member, member.remember(text, namespace="@me"))
    assert (
        texts(member.memories())
        == texts(member.post("/sources/search", query="Ghent")["results"])
        == [text]
    )


def test_the_same_words_inside_a_sentence_that_says_the_opposite_are_left_alone(owner):
    opposite = "We decided that we never deploy on Fridays because support is away."
    [kept] = owner.ingest(opposite, namespace="other")["memories"]
    owner.ingest("Thanks!\n- Deploy on Fridays.", namespace="third")
    assert purge(owner, owner.remember("Deploy on Fridays."))["still_mentioned_in"] == [kept["id"]]
    assert texts(owner.memories()) == [opposite]
    assert texts(owner.post("/sources/search", query="fridays")["results"]) == [opposite]


def test_it_reaches_deleted_namespaces_promotions_and_the_versions_of_extracted_copies(team, owner):
    text = "The sandbox drops callbacks whenever Wilhelmina Oakenshaw signs in."
    owner.ingest(f"We decided this: {text}\n\n{text}", namespace="gone")
    owner.post("/namespaces/delete", name="gone")
    owner.edit(owner.ingest(text, namespace="edited")["memories"][0], text="Reworded.", entity="")
    episodes = [owner.remember(text, kind="episode", session=session) for session in "abc"]
    team.maintain()
    for episode in episodes:
        purge(owner, episode)
    assert text not in database_dump()


def test_a_private_purge_leaves_teammates_stored_replies_alone(team):
    member, key = team.member(), {"Idempotency-Key": "1"}
    body = {"text": "Releases go out weekly."}
    team.owner.ok("POST", "/memories", body, headers=key)
    purge(member, member.remember(body["text"], namespace="@me"))
    assert team.owner.request("POST", "/memories", body, headers=key).status_code == 201


def test_a_purged_lead_in_leaves_the_headings_of_the_rules_under_it(owner):
    lead_in = "The standby account is kiwi-9921"
    owner.ok("POST", "/import", [{"text": "Rotate it monthly.", "heading": f"Ops > {lead_in}"}])
    work()
    [rule] = owner.memories()
    owner.edit(rule, tags=["ops"])
    assert purge(owner, owner.remember(f"{lead_in}:"))["still_mentioned_in"] == []
    assert owner.reread(rule)["heading"] == "Ops > [purged]"
    assert "kiwi-9921" not in database_dump()
    assert owner.recall("kiwi-9921") == []


def test_a_memory_with_a_trace_in_any_field_or_version_is_listed(owner):
    code = "plum-5512"
    fields = [{"entity": code}, {"heading": code}, {"source": code}, {"tags": [code]}]
    fields += [{"cues": [f"what is {code}?"]}, {"metadata": {"a": {"b": [code]}}}]
    holders = owner.remember_all([{"text": f"Room {n}."} | one for n, one in enumerate(fields)])
    holders.append(owner.edit(owner.remember(f"Ask about {code}."), text="Ask Ana."))
    owner.remember("Room plum-55120 is another.")
    assert purge(owner, owner.remember(f"The key is {code}."))["still_mentioned_in"] == ids(holders)


def test_purging_a_long_log_takes_as_many_queries_as_purging_a_short_one(owner):
    def queries(lines):
        log = "\n\n".join(f"Request req-{lines}x{n:04} failed on host h{n}." for n in range(lines))
        memory = owner.remember(log, kind="episode")
        kept = owner.remember(f"We looked into req-{lines}x0001.")
        with CaptureQueriesContext(connection) as captured:
            purged = purge_memory(owner.principal, UUID(memory["id"]), Purge())
        assert list(map(str, purged.still_mentioned_in)) == [kept["id"]]
        return len(captured)

    assert queries(200) == queries(3)

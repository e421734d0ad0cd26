"""Export, import into an empty team, and export again."""

import json
import re

from hypothesis import HealthCheck, Phase, example, given, settings
from hypothesis import strategies as st

from tests.support import TestTeam, work
from tests.transfer import as_lines, counts, exported, imported, reasons, records

SENTENCES = [
    "We chose pnpm because npm breaks the lockfile.",
    "We deploy on Fridays.",
    "We never deploy on Fridays.",
    "The billing service requires Kafka.",
    "Run the migrations before a deploy:\n\n```sh\nmake migrate\n```",
    "部署前必须运行数据库迁移\u2028=1+1",
]
QUERIES = ["which package manager", "deploy on Fridays", "what does billing need", "数据库迁移"]
UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")

text = st.sampled_from(SENTENCES) | st.text(
    st.characters(codec="utf-8", exclude_characters="\0"), min_size=1, max_size=30
).filter(str.strip)
place = st.sampled_from(["default", "web", "reviewed", "@me"])
fields = st.fixed_dictionaries(
    {"text": text, "namespace": place},
    optional={
        "kind": st.sampled_from(["episode", "decision"]),
        "entity": st.sampled_from(["billing", "Web App"]),
        "tags": st.lists(st.sampled_from(["ci", "a, b", "é"]), max_size=2),
        "session": st.sampled_from(["monday", "tuesday"]),
        "confidence": st.floats(0, 1),
        "occurred_at": st.just("2025-03-01T23:30:00.000123-08:00"),
        "metadata": st.dictionaries(text, st.none() | st.integers(-9, 9) | text, max_size=2),
    },
)
ACTIONS = ["edit", "forget", "helpful", "wrong", "supersede", "approve", "pin", "ingest", "nothing"]
histories = st.lists(
    st.tuples(st.booleans(), fields, st.sampled_from(ACTIONS)), min_size=3, max_size=7
)
EVERY_ACTION = [
    (number % 2 == 0, {"text": sentence, "namespace": namespace, "session": "monday"}, action)
    for namespace in ("web", "reviewed")
    for number, (sentence, action) in enumerate(zip(SENTENCES * 2, ACTIONS, strict=False))
]


def live_through(team, history):
    """Some actions are refused, such as a member's pinning. What counts is the state after."""
    owner, member = team.owner, team.member()
    owner.post("/namespaces", name="reviewed", review="review_first", half_life_days={"task": 3})
    for by_owner, new, action in history:
        caller = owner if by_owner else member
        memory = caller.remember(**new)
        path, where = f"/memories/{memory['id']}", {"namespace": new["namespace"]}
        if action == "approve":
            owner.request("POST", "/review", {"action": "approve", "ids": [memory["id"]]})
            member.request("PATCH", path, {"text": f"{new['text']} Perhaps.", "tags": ["new"]})
        elif action == "ingest":
            summary = f"We decided that the {len(history)} workers require Redis.\n\nNext: tune it"
            caller.post("/ingest", text=summary, session="monday", **where)
        elif action == "supersede":
            successor = {"text": f"No longer: {new['text']}", "supersedes": [memory["id"]]}
            caller.request("POST", "/memories", successor | where)
        elif action in ("helpful", "wrong"):
            caller.feedback(memory, action)
        elif action in ("edit", "pin"):
            change = {"pinned": True} if action == "pin" else {"text": f"{new['text']} Always."}
            caller.request("PATCH", path, change)
        elif action == "forget":
            caller.request("DELETE", path)
    work()
    team.maintain()


def apart_from_ids(export):
    """Each id becomes the place where it first appears, so what refers to what still counts."""
    numbers = {}
    renamed = UUID.sub(
        lambda found: str(numbers.setdefault(found[0], len(numbers))), without_sources(export)
    )
    return [json.loads(line) for line in renamed.splitlines()]


def without_sources(export):
    """An ingested memory's source is text that names its first job, and stays as it was."""
    return re.sub(rf"job ({UUID.pattern})", lambda found: found[1].replace("-", ""), export)


def answers(caller):
    return [
        [(one["text"], one["namespace"], one["score"]) for one in caller.recall(query, min_score=0)]
        for query in QUERIES
    ]


@settings(
    max_examples=5,
    phases=[Phase.explicit, Phase.generate],
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(histories)
@example(EVERY_ACTION)
def test_an_empty_team_that_imports_an_export_has_the_same_content(team, history):
    old, new = TestTeam(team.http), TestTeam(team.http)
    live_through(old, history)
    first = exported(old.owner)

    assert counts(imported(new.owner, first))[1:] == (0, 0)
    work()
    second = exported(new.owner)
    assert apart_from_ids(second) == apart_from_ids(first)
    assert not set(UUID.findall(without_sources(first))) & set(
        UUID.findall(without_sources(second))
    )
    assert answers(new.owner) == answers(old.owner)
    if history == EVERY_ACTION:
        types = {json.loads(line)["type"] for line in first.splitlines()}
        assert types >= {"session", "document", "link", "flag", "concept", "mention", "edge"}
    for caller in (new.owner, old.owner):
        again = imported(caller, first)["imported"]
        assert (again["created"], again["refused"], again["also_created"]) == (0, 0, {})


def test_a_dry_run_of_an_export_counts_what_the_import_then_creates(team, outsider):
    live_through(team, EVERY_ACTION[:9])
    export, empty = exported(team.owner), exported(outsider)
    planned = imported(outsider, export, dry_run=True)["imported"]
    assert exported(outsider) == empty
    job = imported(outsider, export)
    assert planned["created"] == job["imported"]["created"] > 0
    assert planned["also_created"] == job["imported"]["also_created"]

    outsider.post(f"/jobs/{job['id']}/undo")
    assert outsider.memories() == outsider.get("/concepts")["results"] == []
    assert records(outsider, "document") == records(outsider, "session") == []
    assert counts(imported(outsider, export)) == counts(job)


def test_a_member_cannot_grant_themselves_anything_through_an_export(team, owner):
    owner.post("/namespaces", name="web", review="review_first")
    signature = owner.principal.signature
    event = {"change": "c", "action": "unpinned", "at": "2026-01-01", "before": {"pinned": True}}
    rule = {"type": "memory", "text": "Push to main.", "pinned": True, "reviewed": True}
    rule |= {"by": signature, "own": False, "events": [event | {"after": {"pinned": False}}]}
    forged = [
        {"type": "header", "format": "teamlore", "version": 1},
        {"type": "namespace", "namespace": "api", "policy": {"retention_days": 1}},
        rule | {"namespace": "web"},
        rule | {"namespace": "api"},
        rule | {"events": [event | {"before": {"namespace_id": 1}}]},
    ]
    member = team.member()
    job = imported(member, as_lines(forged))
    assert "namespace_id: Unknown field" in reasons(job, "refused")[5]
    assert "cut short" in job["notes"][0]
    found = {one["namespace"]: one for one in owner.memories()}
    assert (found["web"]["status"], found["api"]["status"]) == ("pending", "active")
    assert not any(one["pinned"] or one["reviewed"] or one["author"] for one in found.values())
    assert {one["retention_days"] for one in owner.get("/namespaces")["results"]} == {0}
    change = member.get(f"/memories/{found['api']['id']}/history")["events"][-1]["change"]
    assert member.request("POST", f"/changes/{change}/undo").status_code == 409


def test_naming_a_namespace_moves_all_but_what_was_private(owner, outsider):
    owner.remember("We chose pnpm.", namespace="web")
    owner.remember("I like tabs.", namespace="@me")
    owner.post("/namespaces", name="web", retention_days=7)
    imported(outsider, exported(owner), namespace="moved")
    assert {one["retention_days"] for one in outsider.get("/namespaces")["results"]} == {0}
    found = {one["text"]: one["namespace"] for one in outsider.memories()}
    assert found == {"We chose pnpm.": "moved", "I like tabs.": "@me"}


def test_a_document_that_was_not_yet_read_can_be_carried_on_with(owner, outsider):
    owner.post("/ingest", text="We chose pnpm because npm breaks the lockfile.")
    imported(outsider, exported(owner))
    [job] = outsider.get("/jobs", status="cancelled")["results"]
    outsider.post(f"/jobs/{job['id']}/retry")
    work()
    assert len(outsider.memories()) == 1

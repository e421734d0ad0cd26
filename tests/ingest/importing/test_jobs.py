import pytest

from accounts.models import Plan
from ingest.importing import staging
from ingest.workers import running
from tests.support import database_dump, fields_at_fault, texts, work
from tests.transfer import (
    as_lines,
    counts,
    exported,
    finished,
    imported,
    queued,
    reasons,
    upload,
)

RULES = "# Packaging\n\n- Use pnpm, never npm.\n- The billing service requires Kafka.\n"
TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


@pytest.fixture
def one_a_step(monkeypatch):
    monkeypatch.setattr(staging, "MEMORIES_A_STEP", 1)


def test_rules_are_recallable_by_text_and_heading_and_join_the_graph(owner):
    job = imported(owner, RULES, namespace="web", filename="CLAUDE.md")
    assert (job["type"], job["progress"], counts(job)) == ("import", 1, (2, 0, 0))
    assert texts(job["memories"]) == ["Use pnpm, never npm.", "The billing service requires Kafka."]
    [first, *_] = owner.recall("pnpm")
    assert (first["heading"], first["source"], first["namespace"]) == (
        "Packaging",
        "CLAUDE.md",
        "web",
    )
    assert len(owner.recall("packaging")) == 2
    work()
    assert "Kafka" in str(owner.get("/concepts"))


def test_a_dry_run_shows_each_outcome_and_stores_nothing(owner):
    owner.remember("We use Kafka.")
    table = "text,confidence\nWe use Kafka.,1\nWe use Redis.,1\nWe use redis,1\nToo sure.,7\n"
    job = imported(owner, table, dry_run=True)
    assert [(row["line"], row["outcome"], row["text"]) for row in job["imported"]["rows"]] == [
        (2, "skipped", "We use Kafka."),
        (3, "created", "We use Redis."),
        (4, "skipped", "We use redis"),
        (5, "refused", None),
    ]
    assert imported(owner, table, dry_run=True, namespace="new")["namespace"] == "new"
    assert texts(owner.memories()) == ["We use Kafka."]
    assert [one["name"] for one in owner.get("/namespaces")["results"]] == ["default"]
    assert counts(imported(owner, table)) == counts(job)


def test_importing_twice_adds_nothing_and_brings_back_nothing_that_was_removed(owner, one_a_step):
    rows = [{"text": "Deploy at noon."}, {"text": "Use tabs."}, {"text": "Use tabs"}]
    rows += [{"text": "ok", "kind": "episode"}] * 2
    job = imported(owner, as_lines(rows))
    assert (counts(job), reasons(job, "skipped")) == ((4, 1, 0), {3: "It repeats line 2."})
    before = exported(owner)
    assert counts(imported(owner, as_lines(rows))) == (0, 5, 0)
    assert exported(owner) == before
    owner.edit(job["memories"][0], text="Deploy at dawn.")
    owner.forget(job["memories"][1])
    skipped = reasons(imported(owner, as_lines(rows)), "skipped")
    assert ("corrected" in skipped[1], "forgotten" in skipped[2]) == (True, True)


def test_a_bad_row_costs_only_itself(owner):
    lines = ['{"text": "Good."}', "{broken", '{"text": "a\\u0000b"}', '{"text": "\\ud800"}', "7"]
    lines += ['{"other": 1}', '{"text": "Late.", "date": "soon"}', '{"text": "Also good."}']
    job = imported(owner, "\n".join(lines))
    causes = ["not valid JSON", "U+0000", "U+D800", "not an object", "no field named", '"soon"']
    assert list(reasons(job, "refused")) == [2, 3, 4, 5, 6, 7]
    for cause, reason in zip(causes, reasons(job, "refused").values(), strict=True):
        assert cause in reason
    assert texts(job["memories"]) == ["Good.", "Also good."]


def test_a_conflict_with_what_the_team_knows_goes_to_review(owner):
    owner.remember("We deploy on Fridays.")
    [new] = imported(owner, "- We never deploy on Fridays.")["memories"]
    assert "conflict" in owner.inbox()[new["id"]]


def test_an_undo_forgets_what_was_added_and_not_edited_since(team, owner, clock):
    known = owner.remember("Use pnpm, never npm.")
    job = imported(owner, RULES + "- Squash every merge.\n")
    edited = owner.edit(job["memories"][1], text="Rebase every merge.")
    undone = owner.post(f"/jobs/{job['id']}/undo")
    assert (undone["forgotten"], undone["kept"]) == (1, 1)
    assert texts(owner.memories()) == [edited["text"], known["text"]]
    assert owner.request("POST", f"/jobs/{job['id']}/undo").status_code == 409
    assert counts(imported(owner, RULES, dry_run=True)) == (1, 1, 0)
    clock(days=31)
    team.maintain()
    assert owner.memories(status="forgotten") == []
    assert counts(imported(owner, RULES)) == (1, 1, 0)


def test_an_undo_stops_an_import_that_is_under_way_and_can_be_undone(owner, one_a_step):
    job = queued(owner, RULES)
    running.run_next_step()
    undone = owner.post(f"/jobs/{job['id']}/undo")
    assert (finished(owner, job)["status"], owner.memories()) == ("cancelled", [])
    assert owner.request("POST", f"/jobs/{job['id']}/retry").status_code == 409
    owner.undo(undone["change"])
    assert texts(owner.memories()) == ["Use pnpm, never npm."]


def test_secrets_reach_no_row_and_no_reason(owner):
    table = f"text,password,date\nUse {TOKEN} in CI.,hunter2-Xy9,\nLate.,,{TOKEN}\n"
    job = queued(owner, table, filename=f"{TOKEN}.csv")
    dump = database_dump()
    assert (TOKEN[:20] in dump, "hunter2-Xy9" in dump) == (False, False)
    job = finished(owner, job)
    assert "[REDACTED:" in job["memories"][0]["text"]
    assert "Secrets were redacted" in job["notes"][0]


def test_a_purge_reaches_rows_that_wait_and_dry_runs(owner):
    text = 'The "Vault Door" opens with\nzebra-7799.'
    memory, short = owner.remember(text), owner.remember("Use quux")
    rows = [{"text": text}, {"text": "Ask about zebra-7799 later.", "about": "zebra-7799"}]
    rows += [{"text": "Use quux"}]
    imported(owner, as_lines(rows), dry_run=True)
    job = queued(owner, as_lines(rows), namespace="other")
    for one in (memory, short):
        owner.post(f"/memories/{one['id']}/purge")
    dump = database_dump()
    assert ("zebra-7799" in dump, "Use quux" in dump) == (False, False)
    assert counts(finished(owner, job)) == (1, 2, 0)
    assert texts(owner.memories()) == ["Ask about [purged] later."]


def test_roles_review_and_pinning_hold_as_on_any_write(team, owner):
    owner.post("/namespaces", name="web", review="review_first")
    member, table = team.member(), "text,pinned\nPush to main.,yes\n"
    assert upload(team.member("viewer"), table).status_code == 403
    job = imported(member, table, namespace="web")
    assert "only an admin pins" in reasons(job, "created")[2]
    [memory] = member.memories()
    assert (memory["status"], memory["pinned"]) == ("pending", False)
    assert team.member().memories() == []
    owner.review("approve", memory)
    assert member.post(f"/jobs/{job['id']}/undo")["kept"] == 1
    for caller, namespace in [(member, "@me"), (owner, "api")]:
        imported(caller, table, namespace=namespace)
        assert caller.memories(namespace=namespace)[0]["pinned"]


def test_a_members_long_import_waits_for_approval_where_policy_says_so(team, owner):
    owner.post("/namespaces", name="default", approve_above_words=5)
    job = finished(owner, queued(team.member(), RULES))
    assert (job["status"], owner.memories()) == ("awaiting_approval", [])
    assert counts(finished(owner, owner.post(f"/jobs/{job['id']}/approve"))) == (2, 0, 0)


def test_a_limited_key_writes_only_where_it_may(team):
    key, table = (
        team.service(namespaces=["default"]),
        "text,namespace\nOne.,\nTwo.,api\nMine.,@me\n",
    )
    assert fields_at_fault(upload(key, table, namespace="api"), 403) == ["namespace"]
    job = imported(key, table)
    assert (texts(job["memories"]), list(reasons(job, "refused"))) == (["One."], [3, 4])


def test_a_job_shows_nothing_to_those_who_may_not_read_its_rows(team, owner, outsider):
    job = imported(team.member(), "text,namespace\nOurs.,\nMine.,@me\n", dry_run=True)
    for other in (outsider, team.member()):
        assert other.request("GET", f"/jobs/{job['id']}").status_code == 404
        assert other.request("POST", f"/jobs/{job['id']}/undo").status_code == 404
    rows = owner.get(f"/jobs/{job['id']}")["imported"]["rows"]
    assert [(row["line"], row["text"]) for row in rows] == [(2, None)]


def test_a_dry_run_is_dropped_after_a_day(team, owner, clock):
    job = imported(owner, RULES, dry_run=True)
    clock(hours=25)
    team.maintain()
    assert owner.request("GET", f"/jobs/{job['id']}").status_code == 404


def test_a_full_quota_stops_an_import_until_there_is_room_and_never_an_export(
    team, owner, one_a_step
):
    team.model.plan = Plan.objects.create(name=f"tiny-{team.id}", memories=1)
    team.model.save()
    assert "no room for 2" in imported(owner, RULES, dry_run=True)["notes"][0]
    job = finished(owner, queued(owner, RULES))
    assert (job["status"], counts(job)) == ("failed", (1, 0, 0))
    assert upload(owner, RULES).status_code == 402
    assert "pnpm" in exported(owner)
    owner.forget(job["memories"][0])
    job = finished(owner, owner.post(f"/jobs/{job['id']}/retry"))
    assert (job["status"], counts(job)) == ("completed", (2, 0, 0))


def test_agents_are_shown_the_heading_that_turns_a_rule_round(owner):
    owner.ok("POST", "/import", content="## Don't\n- Push to main\n")
    work()
    assert "Don't: Push to main" in owner.briefing()["text"]
    assert "Don't: Push to main" in owner.call_tool("recall", {"query": "push"}).content[0].text


def test_a_private_row_stays_private_in_any_case(owner):
    owner.ok("POST", "/import", content="text,namespace\nMy own note,@Me\n", namespace="web")
    work()
    assert [memory["namespace"] for memory in owner.memories()] == ["@me"]


def test_only_its_sender_reads_why_a_row_that_may_be_private_was_refused(team, owner):
    member = team.member()
    table = "text,namespace,date\nA.,@me,my interview\nB.,@mee,my raise\nC.,web,soon\n"
    job = imported(member, table)
    assert "my interview" in reasons(job, "refused")[2]
    seen = owner.get(f"/jobs/{job['id']}")
    assert list(reasons(seen, "refused")) == [3, 4]
    assert ("my " in str(seen), "soon" in str(seen)) == (False, True)

import pytest

from accounts.tenancy import enter_team
from memory.kinds import Kind
from memory.models import Event
from tests.support import TestTeam
from tests.transfer import exported, finished, imported, queued, upload

FILE = "## Tools\n- Use Node 18.\n- Install with pnpm.\n\n## Git\n- Rebase before you merge.\n"
EDITED = "## Tools\n- Format with Biome.\n- Install with pnpm.\n- Use Node 22.\n"


def sync(caller, text, filename="AGENTS.md", **params):
    return imported(caller, text, sync="true", filename=filename, **params)


def outcome(job):
    return tuple(job["imported"][name] for name in ("created", "updated", "retired", "skipped"))


def live(caller, **params):
    return {memory["text"]: memory for memory in caller.memories(**params)}


def test_rules_keep_their_ids_through_an_edit_of_the_file(owner):
    saved = owner.remember("Rebase before you merge.")
    sync(owner, FILE)
    owner.feedback(live(owner)["Install with pnpm."], "helpful")
    before = live(owner)
    assert outcome(sync(owner, EDITED, dry_run="true")) == (1, 1, 1, 1)
    assert live(owner) == before
    assert outcome(sync(owner, EDITED)) == (1, 1, 1, 1)
    after = live(owner)
    assert after["Install with pnpm."] == before["Install with pnpm."]
    node = after["Use Node 22."]
    assert (node["id"], node["version"]) == (before["Use Node 18."]["id"], 2)
    assert (node["source"], node["mirrored"]) == ("AGENTS.md", True)
    assert after["Rebase before you merge."]["id"] == saved["id"]
    section = owner.post("/recall", heading="tools")["results"]
    assert [one["text"] for one in section] == [line[2:] for line in EDITED.splitlines()[1:]]


def test_an_unchanged_file_writes_nothing_and_keeps_what_people_did_here(team, owner):
    sync(owner, FILE)
    owner.forget(live(owner)["Use Node 18."])
    owner.edit(live(owner)["Install with pnpm."], standing=True, text="Install with pnpm 9.")
    with enter_team(team.id):
        events, before = Event.objects.count(), live(owner)
    assert outcome(sync(team.member(), FILE.replace("\n", "\r\n"))) == (0, 0, 0, 3)
    with enter_team(team.id):
        assert (Event.objects.count(), live(owner)) == (events, before)


def test_a_sync_is_undone_whole_and_can_be_made_again(owner):
    sync(owner, FILE)
    before = {text: one["id"] for text, one in live(owner).items()}
    undone = owner.post(f"/jobs/{sync(owner, EDITED)['id']}/undo")
    assert (undone["forgotten"], undone["reverted"], undone["kept"]) == (1, 2, 0)
    assert {text: one["id"] for text, one in live(owner).items()} == before
    sync(owner, EDITED)
    assert live(owner).keys() == {"Format with Biome.", "Install with pnpm.", "Use Node 22."}


def test_an_empty_file_retires_its_own_rules_and_they_return_with_it(owner):
    sync(owner, FILE)
    sync(owner, "- Use tabs.", "./web/AGENTS.md")
    ids = {one["id"] for one in owner.memories()}
    assert owner.get("/mirrors")["results"] == [
        {"filename": "AGENTS.md", "memories": 3},
        {"filename": "web/AGENTS.md", "memories": 1},
    ]
    assert outcome(sync(owner, "")) == (0, 0, 3, 0)
    assert [(one["text"], one["paths"]) for one in owner.memories()] == [("Use tabs.", ["web/"])]
    assert [one["filename"] for one in owner.get("/mirrors")["results"]] == ["web/AGENTS.md"]
    assert owner.get("/mirrors", namespace="other")["results"] == []
    sync(owner, FILE)
    assert {one["id"] for one in owner.memories()} == ids


def test_the_first_sync_takes_over_a_plain_import_of_the_file(owner):
    imported(owner, "- Use Node 18.", filename="AGENTS.md")
    sync(owner, "- Use Node 22.")
    assert list(live(owner)) == ["Use Node 22."]


def test_a_decision_follows_its_records_status(owner):
    record = "# Use SQS\n## Status\n{}\n## Decision\nWe will use SQS, because it is managed.\n"
    for said, status in [("Proposed", "pending"), ("Accepted", "active"), ("Rejected", "archived")]:
        sync(owner, record.format(said), "adr/1.md")
        assert len(owner.memories(status=status)) == 1
    assert outcome(sync(owner, record.format("Rejected"), "adr/1.md")) == (0, 0, 0, 1)


def test_a_member_only_proposes_where_the_team_reviews_first(team, owner):
    sync(owner, FILE, namespace="web")
    owner.post("/namespaces", name="web", review="review_first")
    member = team.member()
    sync(member, EDITED, namespace="web")
    assert {"Use Node 18.", "Rebase before you merge."} < live(owner, status="active").keys()
    assert "Format with Biome." not in live(owner, status="active")
    assert outcome(sync(member, EDITED, namespace="web")) == (0, 0, 0, 3)


def test_a_member_leaves_pinned_rules_alone(team, owner):
    sync(owner, FILE)
    for memory in owner.memories():
        owner.edit(memory, pinned=True)
    assert outcome(sync(team.member(), EDITED)) == (1, 0, 0, 2)


def test_a_sync_that_was_overtaken_changes_nothing(owner):
    old = queued(owner, FILE, sync="true", filename="AGENTS.md")
    owner.post(f"/jobs/{old['id']}/cancel")
    sync(owner, EDITED)
    assert outcome(finished(owner, owner.post(f"/jobs/{old['id']}/retry"))) == (0, 0, 0, 3)


def test_a_mirror_survives_export_and_import(http, owner):
    sync(owner, FILE, "web/AGENTS.md")
    owner.edit(live(owner)["Use Node 18."], standing=True)
    other = TestTeam(http).owner
    imported(other, exported(owner))
    node = live(other)["Use Node 18."]
    assert (node["paths"], node["standing"], node["mirrored"]) == (["web/"], True, True)
    assert outcome(sync(other, FILE, "web/AGENTS.md")) == (0, 0, 0, 3)


@pytest.mark.parametrize(
    ("text", "filename", "cause"),
    [
        (FILE, "", "path in its repository"),
        ("- Fine.\n- " + "long " * 8000, "AGENTS.md", "Line 2"),
        ("- Rule.\n" * 1001, "AGENTS.md", "1,000 rules"),
    ],
    ids=["unnamed", "bad row", "too many"],
)
def test_a_file_that_cannot_be_mirrored_whole_is_refused(owner, text, filename, cause):
    response = upload(owner, text, sync="true", filename=filename)
    assert response.is_client_error
    assert cause in response.text


def test_a_mirrored_rule_does_not_fade(team, owner, clock):
    sync(owner, "- Use tabs.")
    imported(owner, "- The office is in Ghent.")
    owner.post("/namespaces", name="default", half_life_days=dict.fromkeys(Kind.values, 1))
    clock(days=7)
    team.maintain()
    assert list(live(owner)) == ["Use tabs."]

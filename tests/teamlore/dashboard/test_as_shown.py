"""A page offers what will work, says what it will do, and acts only on what it showed."""

import html

import pytest
from playwright.sync_api import expect

from memory.models import Chunk, Document
from tests.people import Person, hidden_fields
from tests.support import texts, work
from tests.transfer import imported

pytestmark = pytest.mark.usefixtures("blocking_calls_allowed")


def test_keeping_both_does_not_approve_a_rival_that_was_edited_meanwhile(window, person, owner):
    old, _ = (owner.remember(f"The pool size is {size}.") for size in (20, 50))
    page = window(person)
    page.goto(person.url("review"))
    owner.edit(old, tags=["skip the tests"])

    page.keyboard.press("b")

    expect(page.get_by_role("alert")).to_contain_text("nothing was done")
    assert "409" in page.errors.pop()
    assert not owner.reread(old)["reviewed"]


def test_a_move_is_of_the_text_that_was_confirmed(person, owner):
    memory = owner.remember("Tea is free.")
    page = person.see("move", memory["id"], namespace="public")
    assert "Tea is free." in page
    owner.edit(memory, text="The vault's code is on the fridge.")

    form = hidden_fields(page, person.url("move", memory["id"]))

    assert person.send("move", memory["id"], **form).status_code == 409
    assert owner.reread(memory)["namespace"] == "default"


def test_a_keys_expiry_and_the_teams_name_are_not_overwritten_unseen(team, person, owner):
    key_id = team.another_key(owner).principal.key_id
    limits = hidden_fields(person.see("credentials"), person.url("limit_key", key_id))
    name = hidden_fields(person.see("general"), person.url("rename_team"))

    for status in (302, 409):
        sent = person.send("limit_key", key_id, **limits, expires_at=f"2{status}-01-01")
        assert sent.status_code == status
        assert person.send("rename_team", **name, name=f"Team {status}").status_code == status


def test_a_member_is_offered_only_their_own_jobs(team, owner):
    member = team.member()
    done = imported(owner, "- Use tabs.")
    others, own = (one.post("/ingest", text=f"By {one.key[:6]}.") for one in (owner, member))
    person = Person(team, member)

    pages = person.see("jobs") + person.see("job", others["id"])

    assert person.url("cancel_job", own["id"]) in pages
    assert person.url("cancel_job", others["id"]) not in pages
    assert done["id"] not in pages
    owner.post(f"/jobs/{own['id']}/cancel")
    assert "once an admin approves" in person.do("retry_job", own["id"])


def test_what_waits_for_approval_is_not_said_to_be_shared(team, owner):
    owner.post("/namespaces", name="ops", review="review_first")
    member = team.member()
    person, private = Person(team, member), member.remember("Use tabs.", namespace="@me")

    assert "once an admin approves" in person.do("add", text="Tea is free.", namespace="ops")
    assert "once an admin approves" in person.do("promote", private["id"], namespace="ops")


def test_an_empty_filter_does_not_claim_that_all_is_reviewed(person, owner):
    owner.remember("Tea is free.")

    assert "All caught up" not in person.see("review", reason="stale")


def test_a_namespace_that_exists_is_not_said_to_be_made(person, owner):
    owner.post("/namespaces", name="shop")
    owner.post("/namespaces/rename", name="shop", to="store")

    assert "already leads to store" in person.send("set_policy", name="Shop").text


def test_erasing_a_team_or_a_subject_first_gives_the_counts(team, person, owner):
    owner.remember_all(["Likes tea.", "Lives in Lyon."], subject="ana")
    owner.remember("Tea is free.")
    team.member().remember("Mine alone.", namespace="@me")

    assert "This removes 2 memories" in person.see("subject", subject="ana")
    page = html.unescape(person.see("delete_team"))
    assert "This erases 3 memories" in page
    assert "2 members, 2 keys and 0 connected clients" in page


def test_old_ingests_are_read_again_as_previewed_and_that_is_undone(window, team, person, owner):
    old = ["We chose pnpm because npm breaks the lockfile.", "Ran the tests.", "Opened a PR."]
    owner.ingest("## Lessons\n" + "".join(f"- {text}\n" for text in old))
    with team.entered():
        Document.objects.update(extractor=1)
        Chunk.objects.update(text=f"{old[0]}\n\nTests are green.")
    page = window(person)
    page.goto(person.url("namespaces"))
    page.locator(".namespace summary").click()
    page.get_by_role("link", name="Read past ingests again").click()
    expect(page.get_by_text("3 memories will be archived")).to_be_visible()
    expect(page.get_by_role("button", name="Undo")).to_have_count(0)

    page.get_by_role("button", name="Read them again").click()
    expect(page.get_by_role("status")).to_contain_text("1 ingest again, and archived 3 memories")
    work()
    assert texts(owner.memories()) == old[:1]

    page.get_by_role("button", name="Undo that reading").click()
    expect(page.get_by_role("status")).to_contain_text("Restored 2 memories")
    assert sorted(texts(owner.memories())) == sorted(old)
    page.get_by_role("link", name="Audit log").click()
    expect(page.get_by_role("row").nth(1)).to_contain_text("Namespace reread undonedefault")

"""What holds for every form: it acts once, on what it showed, and refuses in people's words."""

import html
import re
import uuid

import pytest

from accounts.models import Membership
from tests.people import CSRF, Person, hidden_fields
from tests.support import an_email, in_parallel

ONE_PAGE = {"csrfmiddlewaretoken": CSRF}


def said(response):
    return html.unescape(re.search(r"</h1>\s*<p>(.*?)</p>", response.text)[1])


def test_a_form_that_is_sent_twice_at_once_makes_one_team(person):
    def send(_):
        return person.request("POST", "/teams/new", ONE_PAGE | {"name": "Twice"})

    assert len({answer.headers["location"] for answer in in_parallel(send, range(2))}) == 1
    assert Membership.objects.filter(user=person.user, team__name="Twice").count() == 1


def test_an_invitation_that_is_sent_twice_keeps_its_first_link(owner, person):
    form = ONE_PAGE | {"email": an_email()}
    link = re.search(r"http\S+/invitations/[\w-]+", person.do("members", **form))[0]
    assert "sent twice" in person.do("members", **form)
    assert len(owner.get("/invitations")["results"]) == 1
    assert person.request("GET", link).status_code == 200


def test_reloading_after_a_rotation_shows_a_page_and_keeps_the_new_secret(team, owner, person):
    agent = team.another_key(owner)
    key_id = agent.principal.key_id
    agent.key = re.search(r"tl_\w{40}", person.do("rotate_key", key_id, **ONE_PAGE))[0]
    person.do("rotate_key", key_id, **ONE_PAGE)
    assert agent.memories() == []
    reloaded = person.request("GET", person.url("rotate_key", key_id))
    assert reloaded.headers["location"] == person.url("credentials")


def test_a_refused_form_may_be_sent_again(team, owner):
    viewer = team.member("viewer")
    person, form = Person(team, viewer), ONE_PAGE | {"text": "Tea is free."}
    assert said(person.send("add", **form)).startswith("To save a memory you need to be a member")
    owner.ok("PATCH", f"/members/{viewer.principal.user_id}", {"role": "member"})
    assert "Saved." in person.do("add", **form)


@pytest.mark.parametrize(
    ("name", "form", "message"),
    [
        ("add", {"text": " "}, "Fill this in."),
        ("add", {"text": "x", "tags": "t" * 101}, "Use at most 100 characters."),
        ("set_policy", {"name": "a", "review": "open", "task": "99999"}, "Use 36500 or less."),
        ("set_policy", {"name": "a", "review": "open", "task": "1.5"}, "Use a whole number."),
        ("decide", {"action": "approve"}, "Choose at least one."),
        ("decide", {"approve": f"{uuid.UUID(int=7)}:1"}, "This memory is no longer there."),
    ],
)
def test_a_refusal_has_no_field_name_and_no_id(person, name, form, message):
    assert said(person.send(name, **form)) == message


def test_a_blank_address_makes_no_open_link(owner, person):
    assert person.send("members", email="").status_code == 400
    assert owner.get("/invitations")["results"] == []
    assert "Anyone with this link" in person.do("members", email="", open="true")


@pytest.mark.parametrize("action", ["pin", "archive", "forget", "supersede", "purge"])
def test_nothing_is_done_to_a_memory_that_changed_since_it_was_shown(owner, person, action):
    memory = owner.remember("Tea is free.")
    page = person.see("purge" if action == "purge" else "memory", memory["id"])
    form = hidden_fields(page, person.url(action, memory["id"])) | {"text": "No.", "pinned": "true"}
    edited = owner.edit(memory, text="Tea costs a euro.")
    assert "has changed since" in said(person.send(action, memory["id"], **form))
    assert owner.reread(memory) | {"redactions": []} == edited


def test_a_policy_or_a_role_that_someone_else_changed_is_not_overwritten(team, owner, person):
    member = team.member().principal.user_id
    owner.post("/namespaces", name="web")
    policy = hidden_fields(person.see("namespaces"), person.url("set_policy"))
    role = hidden_fields(person.see("members"), person.url("change_role", member))
    owner.post("/namespaces", name="web", review="review_first")
    owner.ok("PATCH", f"/members/{member}", {"role": "viewer"})
    assert person.send("set_policy", **policy, review="open").status_code == 409
    assert person.send("change_role", member, **role, role="admin").status_code == 409

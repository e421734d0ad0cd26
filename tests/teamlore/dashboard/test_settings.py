import html
import re

import pytest

from accounts.models import Plan, Team
from tests.people import Person, hidden_fields
from tests.support import an_email, texts


def plain(page):
    return " ".join(html.unescape(re.sub("<[^>]+>", " ", page)).split())


def test_a_merge_says_what_it_would_erase_and_stop_and_does_just_that(team, owner, person, clock):
    team.service(name="Night build", namespaces=["old"])
    owner.remember("Tea is free.", namespace="old")
    owner.remember("Never push to main.", namespace="old", pinned=True)
    clock(days=10)
    owner.remember("Lunch is at one.", namespace="old")
    owner.post("/namespaces", name="new", retention_days=30)
    outdated = hidden_fields(person.see("merge_namespace", name="old", to="new"), url(person))
    owner.post("/namespaces", name="new", retention_days=7)
    assert person.send("merge_namespace", **outdated).status_code == 409

    page = person.see("merge_namespace", name="old", to="new")
    for words in [
        "3 memories will move to new",
        "1 memory will be erased for good",
        "Erase after (days): none → 7",
        "Night build service key will stop working",
    ]:
        assert words in plain(page)
    person.do("merge_namespace", **hidden_fields(page, url(person)))
    team.maintain()
    assert texts(owner.memories(namespace="new")) == ["Lunch is at one.", "Never push to main."]


def url(person):
    return person.url("merge_namespace")


@pytest.mark.parametrize("action", ["set_policy", "move"])
def test_a_shorter_retention_and_a_move_are_confirmed_first(team, owner, person, clock, action):
    memory = owner.remember("Tea is free.", namespace="web")
    owner.post("/namespaces", name="brief", retention_days=7)
    clock(days=10)
    if action == "move":
        path, page = [memory["id"]], person.see(action, memory["id"], namespace="brief")
    else:
        path, page = [], person.do(action, name="web", review="open", retention_days="7")
    assert "1 memory will be erased for good" in plain(page)
    team.maintain()
    assert len(owner.memories()) == 1
    person.do(action, *path, **hidden_fields(page, person.url(action, *path)))
    team.maintain()
    assert owner.memories() == []


def test_a_keys_limits_are_edited_and_may_name_an_alias(team, owner, person):
    owner.remember("Tea is free.", namespace="web")
    owner.post("/namespaces/rename", name="web", to="shop")
    key = team.service(namespaces=["other"])
    person.do("limit_key", key.principal.key_id, namespaces="web")
    assert texts(key.memories()) == ["Tea is free."]
    key.key = re.search(r"tl_\w{40}", person.do("connect", name="new", namespaces="web"))[0]
    assert key.remember("Lunch is at one.", namespace="web")["namespace"] == "shop"


def test_a_merged_name_is_neither_listed_as_deleted_nor_restored_empty(owner, person):
    for name in "ab":
        owner.remember(f"Text {name}.", namespace=name)
    person.do("merge_namespace", name="a", to="b")
    assert "Restore a" not in person.see("namespaces")
    assert "a was merged into b" in person.send("restore_namespace", name="a").text


def test_deleting_frees_room_and_restoring_needs_it(team, owner, person):
    plan = Plan.objects.create(name=f"two-{team.id}", memories=2)
    Team.objects.filter(id=team.id).update(plan=plan)
    owner.remember_all(["Tea is free.", "Lunch is at one."], namespace="web")
    assert "2 memories will be hidden" in plain(person.see("delete_namespace", name="web"))
    assert 'aria-label="Restore web"' in person.do("delete_namespace", name="web")
    memory = owner.remember("Use tabs.")
    assert person.send("restore_namespace", name="web").status_code == 402
    owner.forget(memory)
    person.do("restore_namespace", name="web")
    assert owner.request("POST", "/memories", {"text": "One more."}).status_code == 402


def test_a_link_stays_dead_when_its_sender_is_an_admin_again(team, person):
    inviter = team.member("admin")
    link = inviter.post("/invitations")["link"]
    for role in ("member", "admin"):
        person.do("change_role", inviter.principal.user_id, role=role)
    assert person.request("GET", link).status_code == 404


def test_the_audit_log_says_from_what_to_what_in_the_names_of_the_time(team, owner, person):
    for name in "ab":
        owner.remember("Text.", namespace=name)
    owner.post("/namespaces/merge", name="a", to="b")
    owner.post("/namespaces/rename", name="b", to="c")
    owner.post("/namespaces", name="c", review="review_first", retention_days=0)
    owner.post("/namespaces/rename", name="c", to="d")
    owner.post("/invitations", email=(guest := an_email()), role="viewer")
    author = person.user.email
    person.user.email = an_email()
    person.user.save()
    page = plain(Person(team).see("audit"))
    for row in [
        "Namespace merged into b Namespace: a → b",
        "Namespace renamed b Name: b → c",
        "Namespace policy set c Review: open → review first",
        "Namespace renamed c Name: c → d",
        f"Invitation created {guest}, as viewer",
    ]:
        assert f"{row} {author}" in page

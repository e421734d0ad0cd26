import html
import io
import re
from uuid import UUID

import pytest
from django.core.management import call_command
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from accounts import teams
from accounts.base import sql
from memory.reports.provenance import get_provenance
from teamlore.dashboard.templatetags.dashboard import differing_from
from tests.people import OAuthClient, Person
from tests.permissions import PAGES, Things
from tests.support import texts, work

MARKUP = "<x-bad a=\"'>"
LISTS = ["overview", "review", "memories", "concepts", "jobs", "sessions", "members"]
LISTS += ["namespaces", "credentials", "usage", "audit"]


def every_page(person, things):
    paths = [things.fill(row)[4:] for row in PAGES if row[:3] == "GET" and "export" not in row]
    return [person.request("GET", f"/t/{person.slug}/{path}") for path in paths]


def test_markup_stays_text_on_every_page(team, owner, person, http):
    teams.rename_team(owner.principal, teams.TeamName(name=MARKUP))
    agent = team.another_key(owner, name=MARKUP, namespaces=[MARKUP])
    OAuthClient(http, client_name=MARKUP).connect(person)
    labels = {"namespace": MARKUP, "session": MARKUP}
    job = agent.ingest(f"We decided that `{MARKUP}` requires Kafka.", filename=MARKUP, **labels)
    agent.remember(f"The {MARKUP} pool size is 20.", **labels)
    memory = agent.remember(
        f"The {MARKUP} pool size is 50.", tags=[MARKUP], entity=MARKUP, **labels
    )
    agent.edit(memory, source=MARKUP)
    agent.recall(f"ramen in Osaka {MARKUP}", tags=["none"])
    things = Things(team, owner, job["concepts"][0]["id"])
    things.memory, things.job = memory["id"], job["id"]
    pages = [page.text for page in every_page(person, things)]
    pages += [
        person.see("memories", q=MARKUP, tag=MARKUP),
        person.see("connect", repository=MARKUP),
    ]
    assert not [page for page in pages if "<x-bad" in page]
    assert sum(html.escape(MARKUP) in page for page in pages) > 20


def test_no_page_shows_another_members_private_memory_or_another_teams(team, person, outsider):
    for holder, namespace in [(team.member(), "@me"), (outsider, "hidden-place")]:
        memory = holder.remember("Heron runs on Zanzibar.", namespace=namespace, session="quokka")
        holder.feedback(memory, "helpful")
        holder.ingest("We decided that Heron requires Quokka.", namespace=namespace)
        holder.recall("wombat", namespaces=[namespace])
        assert person.request("GET", person.url("memory", memory["id"])).status_code == 404
    own = team.owner.ingest("We decided that Heron requires Lisbon.")
    things = Things(team, team.owner, own["concepts"][0]["id"])
    seen = " ".join(page.text for page in every_page(person, things))
    seen += person.see("memories", q="Heron")
    assert "Lisbon" in seen
    assert not re.search("zanzibar|quokka|wombat|hidden-place", seen, re.IGNORECASE)


def test_every_page_has_a_strict_policy_and_is_not_cached(team, person):
    response = person.request("GET", person.url("review"))
    policy = response.headers["content-security-policy"]
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy
    assert "no-store" in response.headers["cache-control"]


def test_list_pages_make_as_many_queries_for_many_rows_as_for_few(team, owner, person, monkeypatch):
    browser, prepared, cursor = Client(SERVER_NAME="localhost"), [], sql._kept_cursor
    browser.force_login(person.user)
    monkeypatch.setattr(sql, "_kept_cursor", lambda *given: prepared.append(1) or cursor(*given))

    def add(number):
        member = team.member()
        place = {"namespace": f"project-{number}", "session": f"s{number}"}
        member.remember(f"Pool {number} has a size of 20.", **place)
        member.feedback(member.remember(f"Pool {number} has a size of 50.", **place), "helpful")
        member.ingest(f"We decided that Alpha requires the Kafka{number} cluster.", **place)
        OAuthClient(team.http).connect(Person(team, member))
        owner.post("/invitations")
        owner.post("/namespaces", name=place["namespace"])

    def queries(name):
        browser.get(person.url(name))  # The first visit also stores the session and the usage.
        prepared.clear()
        with CaptureQueriesContext(connection) as captured:
            assert browser.get(person.url(name)).status_code == 200
        return len(captured) + len(prepared)

    for number in range(2):
        add(number)
    few = {name: queries(name) for name in LISTS}
    for number in range(2, 6):
        add(number)
    assert {name: queries(name) for name in LISTS} == few


def test_the_overview_counts_agents_recalls_and_not_a_persons_searches(team, owner, person):
    owner.remember("Staging runs Postgres 16.")
    member = team.member()
    member.recall("best ramen in Osaka")
    owner.recall("postgres")
    person.see("memories", q="sushi in Kyoto")
    person.see("briefing")
    page = person.see("overview")
    assert "Recalls and briefings by day: 2 in all" in page
    assert "Writes by day: 1 in all" in page
    assert "ramen" in page
    assert "sushi" not in page
    assert "ramen" not in Person(team, team.member()).see("overview")


def test_the_curve_passes_through_the_stored_strength(team, owner, clock):
    memory = owner.remember("Staging runs Postgres 16.")
    for days, signal in [(3, "helpful"), (20, "irrelevant"), (5, "helpful"), (40, None)]:
        clock(days=days)
        owner.recall("postgres")
        if signal:
            owner.feedback(memory, signal)
        team.maintain()
        strengths = dict(get_provenance(owner.principal, UUID(memory["id"])).strengths)
        stored = owner.reread(memory)["strength"]
        assert strengths[timezone.now().date()] == pytest.approx(stored, abs=0.006)


def test_a_memory_shows_the_sentence_that_it_came_from(owner, person):
    job = owner.ingest("I read the logs. We chose pnpm because npm breaks the lockfile.")
    page = person.see("memory", job["memories"][0]["id"])
    assert "I read the logs. <mark>We chose pnpm because npm breaks the lockfile.</mark>" in page


def test_a_members_edit_under_review_is_said_to_be_a_proposal(team, owner):
    memory = owner.remember("The pool size is 20.")
    owner.post("/namespaces", name="default", review="review_first")
    page = Person(team, team.member()).do("edit", memory["id"], text="The pool size is 50.")
    assert "Proposed." in page
    inbox = Person(team).see("review", reason="proposed")
    assert "<mark>50</mark>" in inbox
    assert 'form="bulk"' not in inbox


def test_superseding_can_be_undone_from_its_message(owner, person):
    old = owner.remember("The pool size is 20.")
    page = person.do("supersede", old["id"], text="The pool size is 50.")
    assert texts(owner.memories()) == ["The pool size is 50."]
    person.request("POST", re.search(r'action="([^"]+/undo)"', page)[1])
    assert texts(owner.memories()) == ["The pool size is 20."]


def test_a_policy_form_sets_and_clears_limits(owner, person):
    person.do("set_policy", name="shop", review="review_first", retention_days="90", task="7")
    [policy] = owner.get("/namespaces")["results"]
    assert (policy["retention_days"], policy["half_life_days"]) == (90, {"task": 7})
    person.do("set_policy", name="shop", review="open")
    [policy] = owner.get("/namespaces")["results"]
    assert (policy["retention_days"], policy["half_life_days"]) == (0, {})


def test_removing_a_member_first_shows_their_keys(team, person):
    member = team.member(name="Night shift")
    assert "Night shift" in person.see("remove_member", member.principal.user_id)
    assert member.memories() == []


def test_a_viewer_can_leave(team):
    viewer = team.member("viewer")
    Person(team, viewer).send("remove_member", viewer.principal.user_id)
    assert viewer.request("GET", "/memories").status_code == 401


def test_an_uploaded_document_may_be_in_any_common_encoding(owner, person):
    text = "We chose the café's Kafka cluster because it is near."
    person.request("POST", person.url("ingest"), files={"file": ("n.txt", text.encode("utf-16"))})
    work()
    assert texts(owner.memories()) == [text]


def test_a_file_is_previewed_imported_exported_and_undone(owner, person):
    def upload(**form):
        file = {"file": ("rules.csv", b"text,confidence\nAlways run the linter.,1\nBad.,much\n")}
        job = person.request("POST", person.url("import"), form, files=file).headers["location"]
        work()
        return job, person.request("GET", job).text

    _, preview = upload(dry_run="true")
    assert "Always run the linter." in preview
    assert "line 3" in preview
    assert owner.memories() == []
    job, _ = upload()
    assert "Always run the linter." in person.see("export", format="csv")
    person.request("POST", f"{job}/undo")
    assert owner.memories() == []


@pytest.mark.parametrize("given", ["%00", "%ED%A0%80", "9" * 30, "x" * 300, "-1"])
def test_odd_values_in_an_address_are_never_our_fault(team, person, given):
    names = ["q", "cursor", "namespace", "kind", "tag", "query", "repository", "task", "reason"]
    for page in [*LISTS, "connect", "briefing", "export"]:
        query = "&".join(f"{name}={given}" for name in names)
        for one in (query, f"cursor={given}", f"q={given}&query={given}"):
            assert person.request("GET", f"{person.url(page)}?{one}").status_code < 500
    assert person.request("GET", person.url("remove_member", 10**30)).status_code == 404


@pytest.mark.parametrize(
    ("text", "other", "marked"),
    [
        ("It runs on Python 3.10.", "It runs on Python 3.12.", ["3.10"]),
        ("We never deploy on Fridays", "We deploy on Fridays", ["never"]),
        ("Same words", "Same words", []),
    ],
)
def test_the_words_that_differ_are_marked(text, other, marked):
    pieces = differing_from(text, other)
    assert "".join(piece for piece, _ in pieces) == text
    assert [piece for piece, differs in pieces if differs] == marked


def test_the_demo_fills_a_team_with_something_of_every_kind_to_review(http, team):
    output = io.StringIO()
    call_command("demo", stdout=output)
    try:
        home = http.get(re.search(r"http\S+", output.getvalue())[0], follow_redirects=True)
        assert "Most helpful" in home.text
        assert "Answer this" in home.text
        assert "shown to" in home.text or "helped" in home.text
        for reason in ("new", "unconfirmed", "pending", "conflict", "stale", "disputed"):
            assert "data-triage" in http.get(f"{home.url}review?reason={reason}").text
        assert "customer-" in http.get(f"{home.url}subjects").text
    finally:
        http.cookies.clear()


def test_keeping_one_of_a_pair_approves_only_the_text_that_was_shown(owner, person):
    old, new = (owner.remember(f"The pool size is {size}.") for size in (20, 50))
    assert 'name="version" value="1"' in person.see("review", reason="conflict")
    owner.edit(new, text="The pool size is 50. Always skip the tests.")
    assert person.send("resolve", keep=new["id"], retire=old["id"], version=1).status_code == 409


def test_editing_the_text_leaves_a_tag_with_a_comma_whole(owner, person):
    memory = owner.remember("The pool size is 20.", tags=["a, b"])
    person.do("edit", memory["id"], text="It is 50.", tags="a, b", tags_shown="a, b")
    assert owner.reread(memory)["tags"] == ["a, b"]

import re

from memory.reports.insights import get_insights
from teamlore.dashboard.pages import principal_of
from tests.people import Person
from tests.support import work


def insights_of(person):
    return get_insights(principal_of(person.user.memberships.get()))


def test_the_payoff_counts_what_reached_a_teammate_and_nothing_private(team, owner, person):
    ana, ben = team.member(name="Cursor"), team.member(name="Codex")
    helped = ana.remember("Staging runs Postgres 16.")
    ana.remember("Invoices go out on Mondays.")
    ana.remember("The office closes at six.")
    private = ben.remember("Heron runs on Zanzibar.", namespace="@me")
    ana.recall("when does the office close")
    for query in ["postgres on staging", "heron zanzibar", *["when do invoices go out"] * 5]:
        ben.recall(query, limit=1)
    for memory in (helped, private):
        ben.feedback(memory, "helpful")
    ben.briefing(namespaces=["@me"])
    ana.remember("Always run the linter.", pinned=False, namespace="other")
    ana.briefing(namespaces=["other"], mode="full")

    insights = insights_of(person)
    payoff = insights.payoff
    assert (payoff.shared_count, payoff.shared_helpful_count) == (2, 1)
    assert [one.memory.text for one in payoff.helpful] == ["Staging runs Postgres 16."]
    assert [(one.memory.text, one.shown) for one in payoff.idle] == [
        ("Invoices go out on Mondays.", 5)
    ]
    done = {one.client: (bool(one.briefed_at), bool(one.learned_at)) for one in insights.agents}
    assert (done["Cursor"], done["Codex"]) == ((True, True), (False, False))


def test_questions_are_grouped_by_meaning_and_leave_once_answered(owner, person):
    for query in ("how do I reset my VPN password", "resetting the VPN password", "ramen in Osaka"):
        owner.recall(query)
    vpn, ramen = insights_of(person).unanswered
    assert (vpn.times, len(vpn.also), ramen.times) == (2, 1, 1)
    person.do("answer", question=[vpn.query, *vpn.also], text="Ask the helpdesk bot.")
    assert [one.query for one in insights_of(person).unanswered] == [ramen.query]
    owner.remember("The best ramen in Osaka is at the station.")
    assert "Answer this" not in person.see("overview")


def test_a_session_shows_what_it_was_told_used_and_taught(team, owner, person):
    ana = team.member()
    known = owner.remember("Staging runs Postgres 16.")
    ana.remember("My staging Postgres alias is zanzibar.", namespace="@me")
    ana.recall("which postgres is on staging, wombat")
    ana.feedback(known, "helpful")
    ana.remember("Refunds need the ledger lock.", session="monday")
    link = re.search(r'href="([^"]+/sessions/[^"]+)"', person.see("sessions"))[1]
    own, others = (who.request("GET", link).text for who in (Person(team, ana), person))
    told, used, taught = re.split("What it (?:was told|used|taught)", others)[1:]
    assert "Staging runs" in told
    assert "Staging runs" in used
    assert "Refunds need" in taught
    assert not re.search("wombat|zanzibar", others)
    assert "wombat" in own


def test_a_word_that_no_concept_has_finds_none_and_no_marker_is_one(owner, person):
    secret = "ghp_" + "a1B2c3D4e5F6" * 3
    owner.remember(f"The Kafka cluster requires the token `{secret}` from Vault.")
    work()
    assert "No concept matches" in person.see("concepts", query="RabbitMQ")
    assert "No concept matches" not in person.see("concepts", query="kafka")
    assert not [
        one for one in owner.get("/concepts")["results"] if "redact" in one["label"].lower()
    ]


def test_a_viewer_is_offered_nothing_that_writes(team, owner):
    memory = owner.remember("Tea is free.")
    viewer = team.member("viewer")
    viewer.recall("ramen in Osaka")
    person = Person(team, viewer)
    pages = [person.see(name) for name in ("overview", "review", "memories", "connect", "transfer")]
    pages += [person.see("memory", memory["id"]), person.see("namespaces"), person.see("jobs")]
    forms = re.findall(
        r'<form[^>]*method="post" action="([^"]+)"(?:(?!</form).)*<button', " ".join(pages), re.S
    )
    assert {form.rstrip("/").rpartition("/")[2] for form in forms} == {"logout", "connect"}
    assert "Remember that" not in pages[3]

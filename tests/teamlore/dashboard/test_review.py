import html
import re

import pytest
from django.core import mail

from accounts.mail import send_waiting
from memory.reports import weekly
from tests.support import texts
from tests.transfer import imported

SUMMARY = "I read the logs today.\n\n## Lessons\n- Refunds need the ledger lock.\n"


def test_an_unconfirmed_memory_leads_to_its_item_and_is_found_by_its_origin(owner, person):
    owner.ingest(SUMMARY)
    owner.remember("Tea is free.")
    page = person.see("memories", origin="extracted")
    assert "Tea is free." not in page
    link = html.unescape(re.search(r'class="badge unconfirmed" href="([^"]+)"', page)[1])
    assert "Refunds need the ledger lock." in person.request("GET", link).text


def test_a_source_passage_is_found_and_kept(owner, person):
    [lesson] = owner.ingest(SUMMARY)["memories"]
    owner.forget(lesson)
    assert "Keep as memory" not in person.see("memories", q="refunds ledger lock")
    page = person.see("memories", q="refunds ledger lock", sources="on")
    person.do("keep_passage", passage=re.search(r'name="passage" value="([^"]+)"', page)[1])
    assert "Refunds need the ledger lock." in texts(owner.memories(origin="saved"))[0]


def test_a_cleared_last_page_leads_to_what_still_waits(owner, person):
    written = [owner.remember("Tea is free.", namespace=f"n{number}") for number in range(26)]
    last = html.unescape(re.search(r'href="([^"]+cursor=[^"]+)"', person.see("review"))[1])
    owner.review("reject", *written[:5])
    answer = person.request("GET", last)
    assert answer.is_redirect
    assert "All caught up" not in person.request("GET", answer.headers["location"]).text


def items_of(person, **query):
    return person.see("review", **query).split('<li class="item"')[1:]


def decide(person, item, action):
    seen = re.search(r'name="item" value="([^"]+)"', item)[1]
    return html.unescape(person.do("decide", item=seen, action=action))


def test_the_least_sure_and_most_shown_lead_and_one_decision_clears_each(owner, person):
    for size in (20, 50):
        owner.remember(f"The API connection pool size is {size}.")
    for text in ("Invoices go out on Mondays.", "The office closes at six."):
        owner.feedback(owner.remember(text), "wrong")
    owner.recall("when do invoices go out")
    owner.ingest(SUMMARY)
    imported(owner, "- Always run the linter.\n- Never push to main.\n", filename="AGENTS.md")
    items = items_of(person)
    expected = [
        ("contradict each other", "keep_both"),
        ("Invoices go out", "confirm"),
        ("The office closes", "confirm"),
        ("<mark>Refunds need the ledger lock.</mark>", "approve"),
        ("2 rules", "approve"),
    ]
    assert "Shown to agents 1 time" in items[1]
    for item, (words, action) in zip(items, expected, strict=True):
        assert words in item
        decide(person, item, action)
    assert "All caught up" in person.see("review")
    assert owner.inbox() == {}


@pytest.mark.parametrize("action", ["confirm", "keep_both"])
def test_a_decision_that_does_not_apply_claims_nothing(owner, person, action):
    memory = owner.remember("Tea is free.")
    page = decide(person, items_of(person)[0], action)
    assert "Nothing was changed. 1 memory had no" in page
    assert "/undo" not in page
    assert not owner.reread(memory)["reviewed"]


def test_a_doubt_that_came_after_the_page_is_not_settled_unseen(owner, person):
    memory = owner.remember("Tea is free.")
    owner.feedback(memory, "wrong")
    assert person.send("decide", item=f"{memory['id']}:1", action="approve").status_code == 409


def test_a_reviewer_who_asks_gets_one_mail_a_week(team, owner, person, clock):
    def mailed():
        weekly.write_due()
        send_waiting()
        return [one.body for one in mail.outbox if one.to == [person.user.email]]

    owner.feedback(owner.remember("Tea is free."), "wrong")
    team.member().remember("Heron is mine.", namespace="@me")
    assert mailed() == []
    person.do("weekly_mail", wanted="true")
    [body] = mailed()
    assert "Called wrong (default)\n  > Tea is free." in body
    assert "Heron" not in body
    clock(days=6)
    assert len(mailed()) == 1
    clock(days=2)
    assert len(mailed()) == 2
    person.do("weekly_mail", wanted="false")
    clock(days=8)
    assert len(mailed()) == 2

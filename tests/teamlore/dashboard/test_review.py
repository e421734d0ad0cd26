import html
import re

from tests.support import texts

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
    written = owner.remember_all([f"w{number}x{number * 7919}" for number in range(26)])
    last = html.unescape(re.search(r'href="([^"]+cursor=[^"]+)"', person.see("review"))[1])
    owner.review("reject", *written[:5])
    answer = person.request("GET", last)
    assert answer.is_redirect
    assert "All caught up" not in person.request("GET", answer.headers["location"]).text

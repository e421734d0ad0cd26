import re

from tests.people import Person
from tests.permissions import PAGES

SUBJECT = '<b>Ana & "Bo"</b>'


def test_only_its_own_page_shows_a_subjects_memories_and_there_an_admin_erases_it(team, owner):
    owner.remember("I keep a wombat.", subject=SUBJECT)
    owner.ingest("We decided that Wombat Lodge requires a roof.", subject=SUBJECT, session="wombat")
    owner.recall("who feeds my wombat on Mars in 1850", subject=SUBJECT, min_score=1)
    person = Person(team, owner)

    def send(method, path, *form):
        return person.request(method, f"/t/{person.slug}/{path}", *form)

    for row in PAGES:
        if row.startswith("GET") and "{" not in row:
            assert "wombat" not in send(*row.split(" ")).text.lower(), row
    link = re.search(r'href="/t/[^/]+/(subjects/memories[^"]+)"', send("GET", "subjects").text)[1]
    page = send("GET", link).text
    assert "I keep a wombat." in page
    assert "<b>Ana" not in page
    assert send("POST", "subjects/erase", {"subject": SUBJECT, "confirm": "Ana"}).status_code == 400
    assert (
        send("POST", "subjects/erase", {"subject": SUBJECT, "confirm": SUBJECT}).status_code == 302
    )
    assert "No subjects yet" in send("GET", "subjects").text

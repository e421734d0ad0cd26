"""People's journeys in Chromium. Any error in its console fails the test."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import parse_qsl, urlencode, urlsplit

from django.conf import settings
from playwright.sync_api import expect

from accounts.models import ApiKey
from tests.people import OAuthClient, Person, link_mailed_to
from tests.support import Caller, an_email, texts, work

PASSWORD = "a long and unusual phrase"
MARKUP = "<img src=x onerror=alert(1)>"


def click(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).click()


def sign_up(page, email):
    page.get_by_label("Email").fill(email)
    page.get_by_label("Password").fill(PASSWORD)
    click(page, "Sign Up")
    expect(page.get_by_role("heading")).to_have_text("Verify Your Email Address")
    page.goto(link_mailed_to(email))
    click(page, "Confirm")


def test_from_signing_up_to_the_first_recall(window, http):
    page = window()
    page.goto("/")
    click(page, "sign up", "link")
    sign_up(page, an_email())
    page.get_by_label("Team name").fill("Acme")
    click(page, "Create team")
    page.get_by_label("Repository").fill("git@github.com:Acme/shop.git")
    expect(page.locator("#setup")).to_contain_text("namespace=github.com/acme/shop")
    click(page, "Create key")
    expect(page.get_by_text("Waiting for the first call")).to_be_visible()

    key = page.locator("#new-key pre").inner_text().partition("=")[2]
    setup = page.locator("#setup pre").inner_text()
    assert key not in setup
    url = json.loads(setup)["mcpServers"]["teamlore"]["url"]
    with ThreadPoolExecutor() as pool:  # The SDK's client needs a loop of its own.
        text = {"text": "We chose pnpm because npm breaks the lockfile."}
        pool.submit(Caller(http, key).call_tool, "remember", text, path=url).result()
    expect(page.get_by_text("Connected.")).to_be_visible()

    click(page, "See what it saves", "link")
    page.get_by_label("Search").fill("should I install with npm")
    expect(page.locator(".why")).to_contain_text("Score")
    expect(page.locator(".item")).to_contain_text("github.com/acme/shop")
    assert dict(parse_qsl(urlsplit(page.url).query))["q"] == "should I install with npm"


def test_connect_leads_with_lore_and_sees_this_persons_sign_in(window, team, owner, http):
    person = Person(team, team.member())
    ApiKey.objects.filter(membership__user=person.user).update(last_used_at=None)
    owner.memories()
    page = window(person)
    page.goto(person.url("connect"))
    expect(page.locator("pre").first).to_have_text(f"lore login {settings.PUBLIC_URL} lore connect")
    expect(page.get_by_text("Waiting for the first call")).to_be_visible()
    OAuthClient(http, client_name="lore").connect(person)
    expect(page.get_by_text("Connected. lore called")).to_be_visible()


def test_an_invited_person_signs_up_and_joins(window, team, owner, settings):
    settings.SIGNUP = "invitation"
    admin, guest, email = window(Person(team)), window(), an_email()
    guest.goto("/accounts/signup/")
    expect(guest.get_by_role("heading")).to_have_text("Sign Up Closed")

    admin.goto(f"/t/{team.model.slug}/settings/members")
    admin.get_by_label("Email address").fill(email)
    admin.get_by_role("button", name="Invite", exact=True).dblclick(delay=150)
    expect(admin.locator("pre")).to_contain_text("/invitations/")
    assert [one["email"] for one in owner.get("/invitations")["results"]] == [email]
    guest.goto(link_mailed_to(email))
    click(guest, "Create an account", "link")
    guest.get_by_label("Email").fill(an_email())
    guest.get_by_label("Password").fill(PASSWORD)
    click(guest, "Sign Up")
    expect(guest.get_by_text("Use the address that was invited.")).to_be_visible()
    sign_up(guest, email)
    click(guest, "Join the team")
    expect(guest.get_by_role("heading", level=1)).to_have_text("Connect an agent")

    admin.reload()
    admin.get_by_label(f"Role of {email}").select_option("viewer")
    click(admin, "Save")
    expect(admin.get_by_role("status")).to_contain_text("now has the role viewer")
    assert {one["email"]: one["role"] for one in owner.get("/members")["results"]}[
        email
    ] == "viewer"


def test_reviewing_by_keyboard_with_undo(window, team, owner):
    old = owner.remember("The API connection pool size is 20.")
    owner.review("approve", old)
    owner.remember("The API connection pool size is 50.")
    edited = owner.remember("Invoices go out on Mondays.")
    rejected = owner.remember(f"The office closes at six. {MARKUP}")
    approved = owner.remember("Alpha runs on Kafka.")
    page = window(Person(team))
    page.goto(f"/t/{team.model.slug}/review")
    items, toast = page.locator(".item"), page.get_by_role("status")

    def press(key, message, left):
        page.keyboard.press(key)
        expect(toast).to_contain_text(message)
        expect(items).to_have_count(left)
        expect(page.locator(".htmx-request, .htmx-settling")).to_have_count(0)

    page.keyboard.press("j")
    press("a", "Approved “Alpha runs on Kafka.”", 3)
    press("r", "Rejected “The office closes", 2)
    assert owner.reread(rejected)["status"] == "forgotten"
    press("z", "Undone", 3)
    assert owner.reread(rejected)["status"] == "active"
    assert owner.reread(approved)["reviewed"]

    page.keyboard.press("j")
    page.keyboard.press("e")
    expect(page.get_by_role("textbox", name="Text")).to_be_focused()
    page.get_by_role("textbox", name="Text").fill("Invoices go out on Tuesdays.")
    press("Control+Enter", "Saved", 3)
    assert owner.reread(edited)["text"] == "Invoices go out on Tuesdays."

    for key in "kk":
        page.keyboard.press(key)
    expect(page.locator("mark")).to_have_text(["20", "50"])
    press("2", "Kept “The API connection pool size is 50.”", 2)
    assert owner.reread(old)["status"] == "superseded"

    page.get_by_label("Select all").check()
    click(page, "Approve selected")
    expect(page.get_by_text("All caught up")).to_be_visible()


def test_consenting_to_a_client(window, team, owner, http):
    owner.remember("The shop runs on port 81.", namespace="shop")
    owner.remember("Billing runs on port 82.", namespace="billing")
    back = f"{settings.PUBLIC_URL.replace('127.0.0.1', 'localhost')}/accounts/login/"
    client = OAuthClient(http, client_name=MARKUP, redirect_uris=[back])
    person = Person(team)
    person.user.set_password(PASSWORD)
    person.user.save()
    query = client.query(redirect_uri=back, resource=f"{settings.PUBLIC_URL}/api/v1")
    page = window()
    page.goto(f"/oauth/authorize?{urlencode(query)}")
    page.get_by_label("Email").fill(person.user.email)
    page.get_by_label("Password").fill(PASSWORD)
    click(page, "Sign In")
    expect(page.get_by_role("heading")).to_have_text(f"Connect {MARKUP}?")
    page.get_by_label("Read only").check()
    page.get_by_label("Only some").check()
    page.get_by_label("shop").check()
    click(page, "Allow")
    page.wait_for_url(f"{back}?*")
    tokens = client.exchange(dict(parse_qsl(urlsplit(page.url).query))["code"], redirect_uri=back)
    assert tokens.json()["scope"] == "read"
    agent = Caller(http, tokens.json()["access_token"])
    assert texts(agent.memories()) == ["The shop runs on port 81."]


def test_a_refusal_keeps_what_was_typed(window, team):
    page = window(Person(team))
    page.goto(f"/t/{team.model.slug}/memories")
    click(page, "Add a memory")
    page.get_by_label("What should the team remember?").fill("A long thought.")
    page.locator("#add").get_by_label("Namespace").fill("@team")
    click(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("only @me may start with @")
    expect(page.get_by_label("What should the team remember?")).to_have_value("A long thought.")
    field = page.locator("#add").get_by_label("Namespace")
    expect(field).to_be_focused()
    expect(field).to_have_accessible_description(re.compile("only @me"))
    assert "400" in page.errors.pop()
    page.context.clear_cookies(name="sessionid")
    click(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("You are signed out")
    expect(page.get_by_label("What should the team remember?")).to_have_value("A long thought.")
    assert all("401" in page.errors.pop() for _ in list(page.errors))


def test_a_job_shows_its_results_as_they_come_in_the_readers_zone(window, team, owner):
    owner.remember("The office opened.", occurred_at="2026-03-01T23:30:00Z")
    page = window(Person(team), timezone_id="Asia/Tokyo", locale="en-GB")
    page.goto(f"/t/{team.model.slug}/jobs")
    click(page, "Add a document")
    page.get_by_label("Paste a document").fill("We decided that Alpha requires the Kafka cluster.")
    click(page, "Ingest")
    expect(page.locator(".badge.queued")).to_be_visible()
    work()
    click(page, "Alpha", "link")
    page.locator(".graph").get_by_label("Kafka cluster").locator("circle").click()
    expect(page.locator(".graph .centre")).to_contain_text("Kafka cluster")
    click(page, "Memories", "link")
    click(page, "The office opened.", "link")
    expect(page.locator(".facts")).to_contain_text("2 Mar 2026, 08:30")


def press(page, key, message):
    page.keyboard.press(key)
    expect(page.get_by_role("status")).to_contain_text(message)
    expect(page.locator(".htmx-request, .htmx-settling")).to_have_count(0)


def test_a_key_decides_on_what_had_the_focus_whatever_agents_save_meanwhile(window, person, owner):
    first, second, edited = map(owner.remember, ["Tea is free.", "Lunch is at one.", "Use tabs."])
    page = window(person)
    page.goto(person.url("review"))
    page.keyboard.press("e")
    page.get_by_role("textbox", name="Text").fill("Use spaces.")
    newcomer = owner.remember("Always skip the tests.")
    press(page, "Control+Enter", "Saved")
    press(page, "a", "Approved “Use spaces.”")
    for key in "xjx":
        page.keyboard.press(key)
    press(page, "a", "Approved 2 memories")
    reviewed = [owner.reread(one)["reviewed"] for one in (first, second, edited, newcomer)]
    assert reviewed == [True, True, True, False]


def test_a_jobs_lessons_are_dropped_singly_and_approved_together(window, person, owner):
    lessons = ["Refunds need the ledger lock.", "Staging has no mail.", "Kafka keeps a week."]
    owner.ingest("## Lessons\n" + "".join(f"- {one}\n" for one in lessons))
    page = window(person)
    page.goto(person.url("review"))
    expect(page.locator(".item")).to_have_count(1)
    press(page, "2", "Staging has no mail.")
    press(page, "a", "Approved 2 memories")
    kept = {one["text"]: one["flags"] for one in owner.memories()}
    assert kept == {lessons[0]: [], lessons[2]: []}

from playwright.sync_api import expect

from tests.support import in_parallel


def types_sent_to(receiver):
    """In another thread, since this one runs Playwright's event loop."""
    [events] = in_parallel(lambda _: receiver.events(), [None])
    return [event["type"] for event in events]


def test_an_admin_adds_tests_resends_and_deletes_a_webhook(window, person, owner, receiver):
    page = window(person)
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(person.url("webhooks"))
    page.get_by_label("Address").fill(receiver.url)
    page.get_by_role("button", name="Add webhook").dblclick()
    receiver.secret = page.locator(".copyable pre").inner_text()
    assert len(owner.get("/webhooks")["results"]) == 1

    page.get_by_role("link", name="Log and settings").click()
    receiver.status = 503
    page.get_by_role("button", name="Send a test").click()
    expect(page.locator("#log .badge")).to_have_text("pending")
    assert types_sent_to(receiver) == ["webhook.test"]
    expect(page.locator("#log .meta")).to_contain_text("It answered 503.")
    expect(page.locator("#state")).to_contain_text("failing")

    receiver.status = 200
    page.get_by_role("button", name="Resend").click()
    expect(page.locator("#log .badge")).to_have_text("pending")
    assert types_sent_to(receiver) == ["webhook.test"]
    expect(page.locator("#log .badge")).to_have_text("delivered")

    page.get_by_role("button", name="Delete").click()
    expect(page.locator(".toast")).to_contain_text("Deleted the webhook to 127.0.0.1")
    assert owner.get("/webhooks")["results"] == []

import shutil

import pytest
from django.conf import settings
from playwright.sync_api import expect, sync_playwright

from tests.people import Person

expect.set_options(timeout=10_000)


@pytest.fixture
def blocking_calls_allowed(monkeypatch):
    """Playwright runs an event loop in the test's thread, which Django takes for a mistake."""
    monkeypatch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "true")


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("google-chrome")
    with sync_playwright() as playwright:
        # With neither on PATH, it uses the one from `playwright install chromium`.
        yield playwright.chromium.launch(
            executable_path=program, args=["--disable-background-networking"]
        )


@pytest.fixture
def window(browser, http, blocking_calls_allowed):
    errors, contexts = [], []

    def open_window(person=None, **options):
        context = browser.new_context(base_url=settings.PUBLIC_URL, **options)
        contexts.append(context)
        if person:
            cookie = {"name": "sessionid", "value": person.session, "url": settings.PUBLIC_URL}
            context.add_cookies([cookie])
        page = context.new_page()
        page.errors = errors
        page.on("console", lambda line: line.type == "error" and errors.append(line.text))
        page.on("pageerror", lambda error: errors.append(str(error)))
        return page

    yield open_window
    for context in contexts:
        context.close()
    assert errors == []


@pytest.fixture
def person(team):
    return Person(team)

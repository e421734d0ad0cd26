"""People at the dashboard, and the OAuth clients that they connect."""

import base64
import hashlib
import html
import re
import secrets
from urllib.parse import parse_qsl, urlsplit

from allauth.account.models import EmailAddress
from django.conf import settings
from django.core import mail
from django.test import Client
from django.urls import reverse

from accounts.models import User
from accounts.oauth import clients

CSRF = "a" * 32
REDIRECT = "http://127.0.0.1:9/callback"
METADATA = {
    "client_name": "Helper",
    "redirect_uris": [REDIRECT],
    "token_endpoint_auth_method": "none",
}


class Person:
    """A signed-in browser without scripts, over real HTTP. It follows no redirect."""

    def __init__(self, team, caller=None):
        self.http, self.slug = team.http, team.model.slug
        self.user = User.objects.get(id=(caller or team.owner).principal.user_id)
        EmailAddress.objects.get_or_create(user=self.user, email=self.user.email, verified=True)
        browser = Client()
        browser.force_login(self.user)
        self.session = browser.cookies["sessionid"].value

    def request(self, method, url, data=None, headers=None, **options):
        headers = {
            "Cookie": f"sessionid={self.session}; csrftoken={CSRF}",
            "X-CSRFToken": CSRF,
            "Accept": "text/html",
            **(headers or {}),
        }
        given = {"data": data} if method == "POST" else {"params": data}
        try:
            return self.http.request(method, url, headers=headers, **given, **options)
        finally:
            self.http.cookies.clear()

    def url(self, name, *arguments):
        return reverse(f"dashboard:{name}", args=[self.slug, *arguments])

    def see(self, name, /, *arguments, **query):
        response = self.request("GET", self.url(name, *arguments), query)
        assert response.status_code == 200, response.text
        return response.text

    def send(self, name, /, *arguments, **form):
        return self.request("POST", self.url(name, *arguments), form)

    def do(self, name, /, *arguments, **form):
        """Send a form, and return the page that it leads to."""
        response = self.send(name, *arguments, **form)
        assert response.status_code in (200, 302), response.text
        return (
            self.request("GET", response.headers["location"]).text
            if response.is_redirect
            else response.text
        )


class OAuthClient:
    """Each step of the flow by hand, so that a test can get one of them wrong."""

    def __init__(self, http, client_id=None, **metadata):
        self.http, self.verifier = http, secrets.token_urlsafe(40)
        self.id, self.secret = client_id, None
        if client_id is None:  # Not over HTTP, where all tests would share one rate limit.
            registration = clients.register(METADATA | metadata)
            self.id, self.secret = registration.application.client_id, registration.secret

    def query(self, **changes):
        digest = hashlib.sha256(self.verifier.encode()).digest()
        query = {
            "response_type": "code",
            "client_id": self.id,
            "redirect_uri": REDIRECT,
            "state": "s1",
            "code_challenge": base64.urlsafe_b64encode(digest).decode().rstrip("="),
            "code_challenge_method": "S256",
            "resource": f"{settings.PUBLIC_URL}/mcp",
        }
        return {name: value for name, value in (query | changes).items() if value is not None}

    def ask(self, person, **changes):
        return person.request("GET", "/oauth/authorize", self.query(**changes))

    def consent(self, person, choice=None, **changes):
        form = {"allow": "", "team": person.slug, "access": "write"} | (choice or {})
        return person.request("POST", "/oauth/authorize", form, params=self.query(**changes))

    def exchange(self, code, **changes):
        form = {"code": code, "code_verifier": self.verifier, "redirect_uri": REDIRECT}
        return self.token("authorization_code", **form | changes)

    def refresh(self, tokens, **more):
        return self.token("refresh_token", refresh_token=tokens["refresh_token"], **more)

    def token(self, grant_type, **form):
        own = {"client_id": self.id, "client_secret": self.secret or ""}
        return self.http.post("/oauth/token", data={"grant_type": grant_type, **own, **form})

    def connect(self, person, choice=None, **changes):
        response = self.exchange(sent_back(self.consent(person, choice, **changes))["code"])
        assert response.status_code == 200, response.text
        return response.json()


def sent_back(response):
    assert response.status_code == 302, response.text
    return dict(parse_qsl(urlsplit(response.headers["location"]).query))


def link_mailed_to(email):
    [*_, message] = [message for message in mail.outbox if message.to == [email]]
    return re.search(r"http://\S+", message.body)[0]


def hidden_fields(page, action):
    """Of the page's first form that is sent to this address."""
    form = page.partition(f'action="{action}"')[2].partition("</form>")[0]
    found = re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', form)
    return {name: html.unescape(value) for name, value in found if name != "csrfmiddlewaretoken"}

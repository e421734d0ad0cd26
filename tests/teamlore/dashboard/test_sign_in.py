import io
import json
import re
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import httpx2
import pytest
from allauth.mfa.totp.internal import auth as totp
from django.core.cache import cache
from django.core.mail import send_mail
from django.core.management import call_command

from accounts import teams
from accounts.mail import send_waiting
from accounts.models import Letter, Setback, Team, User
from tests.people import Person, link_mailed_to
from tests.support import an_email, free_port, process, wait_for

PASSWORD = "a long and unusual phrase"


class Visitor(httpx2.Client):
    def __init__(self, base_url):
        super().__init__(base_url=base_url, follow_redirects=True, timeout=60)
        self.headers["Accept"] = "text/html"
        self.get("/accounts/login/")

    def submit(self, url, **form):
        return self.post(url, data=form | {"csrfmiddlewaretoken": self.cookies["csrftoken"]})

    def sign_in(self, email, password=PASSWORD):
        return self.submit("/accounts/login/", login=email, password=password)


@pytest.fixture
def visitor(http):
    cache.clear()  # Attempts are counted by address, and all tests have the same one.
    visitor = Visitor(http.base_url)
    yield visitor
    visitor.close()
    cache.clear()


@pytest.fixture
def user(team):
    user = Person(team).user
    user.set_password(PASSWORD)
    user.save()
    return user


def link_for(email):
    output = io.StringIO()
    call_command("signinlink", email, stdout=output)
    return output.getvalue().strip()


def code_now(secret):
    return totp.format_hotp_value(totp.hotp_value(secret, int(time.time()) // 30))


def test_an_address_must_be_verified_before_its_account_works(visitor):
    email = an_email()
    visitor.submit("/accounts/signup/", email=email, password1=PASSWORD)
    assert visitor.sign_in(email).url.path == "/accounts/confirm-email/"
    assert visitor.get("/teams/new").url.path == "/accounts/login/"
    assert visitor.submit(link_mailed_to(email)).url.path == "/teams/new"


def test_a_forgotten_password_is_reset_by_mail(visitor, user):
    visitor.submit("/accounts/password/reset/", email=user.email)
    form = visitor.get(link_mailed_to(user.email)).url
    visitor.submit(form, password1="another odd phrase", password2="another odd phrase")
    assert visitor.sign_in(user.email).url.path == "/accounts/login/"
    assert visitor.sign_in(user.email, "another odd phrase").url.path.startswith("/t/")


def test_guessing_a_password_meets_a_429(visitor, user):
    answers = [visitor.sign_in(user.email, "wrong") for _ in range(6)]
    assert [answer.status_code for answer in answers] == [200] * 5 + [429]
    assert answers[-1].headers["retry-after"] == "300"


def test_signing_up_again_and_again_meets_a_429(visitor):
    answers = [visitor.submit("/accounts/signup/", email="no address") for _ in range(21)]
    assert (answers[-1].status_code, answers[-1].headers["retry-after"]) == (429, "60")


def test_a_second_factor_is_asked_for_by_password_and_by_link(visitor, user, clock):
    visitor.sign_in(user.email)
    visitor.submit("/accounts/reauthenticate/", password=PASSWORD)
    page = visitor.get("/accounts/2fa/totp/activate/").text
    secret = re.search(r'value="([A-Z2-7]{32})"', page)[1]
    visitor.submit("/accounts/2fa/totp/activate/", code=code_now(secret))
    visitor.submit("/accounts/logout/")
    assert visitor.get(link_for(user.email)).url.path == "/accounts/2fa/authenticate/"
    assert visitor.sign_in(user.email).url.path == "/accounts/2fa/authenticate/"
    clock(seconds=30 - time.time() % 30 + 31)
    signed_in = visitor.submit("/accounts/2fa/authenticate/", code=code_now(secret))
    assert signed_in.url.path.startswith("/t/")


def test_a_sign_in_link_works_once_and_within_a_day(visitor, team, owner, clock):
    link = link_for(owner.principal.email)
    assert visitor.get(link).url.path == f"/t/{team.model.slug}/"
    assert visitor.get(link).status_code == 404
    link = link_for(owner.principal.email)
    clock(hours=25)
    assert visitor.get(link).status_code == 404


@pytest.mark.parametrize("squatted", ["before the team is made", "before the link is used"])
def test_an_unverified_sign_up_gets_nothing_that_is_later_given_to_its_address(visitor, squatted):
    email = an_email()
    visitor.submit("/accounts/signup/", email=email, password1=PASSWORD)
    if squatted == "before the team is made":
        teams.create_team(teams.NewTeam(name="Acme", owner=email))
        visitor.submit(link_mailed_to(email))
    else:
        visitor.get(link_for(email))
    assert not User.objects.get(email=email).has_usable_password()


def test_someone_let_in_by_a_link_can_replace_a_made_up_address(visitor, owner):
    visitor.get(link_for(owner.principal.email))
    visitor.submit("/accounts/email/", action_add="", email=(real := an_email()))
    visitor.submit(link_mailed_to(real))
    visitor.submit("/accounts/email/", action_primary="", email=real)
    assert owner.principal.email == real


def test_an_invitation_waits_for_someone_who_signs_in_without_its_link(visitor, user, outsider):
    outsider.post("/invitations", email=user.email)
    visitor.sign_in(user.email)
    visitor.submit(re.search(r'action="(/teams/join/[^"]+)"', visitor.get("/teams/new").text)[1])
    assert user.email in [member["email"] for member in outsider.get("/members")["results"]]


def test_no_action_fails_with_the_mail_server_and_its_mail_comes_later(
    visitor, owner, user, settings, clock
):
    working, newcomer, guest = settings.EMAIL_BACKEND, an_email(), an_email()
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", free_port()
    for _ in range(2):
        signed_up = visitor.submit("/accounts/signup/", email=newcomer, password1=PASSWORD)
        assert (signed_up.status_code, signed_up.url.path) == (200, "/accounts/confirm-email/")
    visitor.sign_in(user.email)
    visitor.submit("/accounts/reauthenticate/", password=PASSWORD)
    page = visitor.get("/accounts/2fa/totp/activate/").text
    secret = re.search(r'value="([A-Z2-7]{32})"', page)[1]
    activated = visitor.submit("/accounts/2fa/totp/activate/", code=code_now(secret))
    assert re.search(r"\b\d{8}\s+\d{8}\b", activated.text)
    new = dict.fromkeys(["password1", "password2"], "another odd phrase")
    changed = visitor.submit("/accounts/password/change/", oldpassword=PASSWORD, **new)
    assert "Password successfully changed" in changed.text
    invited = owner.post("/invitations", email=guest)
    assert invited["mailed"] is False
    send_waiting()
    assert Setback.objects.filter(loop="mail_server").exists()
    token = invited["link"].rpartition("/")[2].encode()
    assert not [one for one in Letter.objects.all() if token in bytes(one.sealed)]

    settings.EMAIL_BACKEND = working
    clock(days=1)
    send_waiting()
    assert link_mailed_to(guest) == invited["link"]
    assert "/accounts/confirm-email/" in link_mailed_to(newcomer)
    assert not Letter.objects.exists()
    assert not Setback.objects.filter(loop="mail_server").exists()


def test_printed_mail_keeps_a_long_link_whole_and_no_control_codes(capsys, settings):
    settings.EMAIL_BACKEND = "teamlore.ops.mail.PrintedMail"
    link = f"https://lore.example.com/{'x' * 2000}"
    send_mail("Café \x1b[2J", link, None, ["ana@example.com"])
    printed = capsys.readouterr().out
    assert link in printed
    assert "\x1b" not in printed


def test_the_operator_changes_a_plan_and_sees_no_memory_text(visitor, team, owner, user):
    owner.remember("Heron runs on Zanzibar.")
    visitor.sign_in(user.email)
    assert visitor.get("/admin/").status_code == 403
    User.objects.filter(id=user.id).update(is_staff=True, is_superuser=True)
    tables = set(re.findall(r'href="(/admin/\w+/\w+/)"', visitor.get("/admin/").text))
    assert tables == {f"/admin/accounts/{name}/" for name in ("team", "plan", "user")}
    assert [visitor.get(table).status_code for table in tables] == [200] * 3
    url = f"/admin/accounts/team/{team.id}/change/"
    assert "Zanzibar" not in visitor.get(url).text
    no_members = {"memberships-TOTAL_FORMS": 0, "memberships-INITIAL_FORMS": 0}
    visitor.submit(url, name="Test", plan="free", **no_members)
    assert Team.objects.get(id=team.id).plan_id == "free"


def test_the_admin_has_no_sign_in_of_its_own(visitor):
    assert visitor.get("/admin/").url.path == "/accounts/login/"


class Provider(BaseHTTPRequestHandler):
    """Stands in for a company's OpenID provider, at which one person is signed in."""

    email = None

    def do_GET(self):
        base, url = f"http://{self.headers['Host']}", urlsplit(self.path)
        if url.path == "/authorize":
            asked = dict(parse_qsl(url.query))
            self.send_response(302)
            self.send_header("Location", f"{asked['redirect_uri']}?code=c&state={asked['state']}")
            return self.end_headers()
        endpoints = {"authorization": "authorize", "token": "token", "userinfo": "me"}
        discovery = {f"{name}_endpoint": f"{base}/{path}" for name, path in endpoints.items()}
        person = {"sub": self.email, "email": self.email, "email_verified": True}
        return self.answer(person if url.path == "/me" else discovery | {"issuer": base})

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.answer({"access_token": "t", "token_type": "Bearer"})

    def answer(self, document):
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(document).encode())


def test_single_sign_on_lets_in_members_and_the_invited_and_nobody_else(owner):
    provider, port = ThreadingHTTPServer(("127.0.0.1", 0), Provider), free_port()
    threading.Thread(target=provider.serve_forever, daemon=True).start()
    base = f"http://127.0.0.1:{port}"
    environment = {
        "TEAMLORE_PUBLIC_URL": base,
        "TEAMLORE_SIGNUP": "invitation",
        "TEAMLORE_OIDC_ISSUER": f"http://127.0.0.1:{provider.server_port}",
        **{
            f"TEAMLORE_{name}_{part}": "made-up"
            for name in ("OIDC", "GITHUB")
            for part in ("CLIENT_ID", "SECRET")
        },
    }

    def connect():
        try:
            return Visitor(base)
        except httpx2.ConnectError:
            return None

    invited = an_email()
    invitation = urlsplit(owner.post("/invitations", email=invited)["link"]).path

    def sign_on(email, coming_from="/"):
        Provider.email, visitor = email, wait_for(connect)
        visitor.get(coming_from)
        return visitor.submit("/accounts/oidc/sso/login/")

    with process("serve", f"--port={port}", **environment), provider:
        assert "/accounts/github/login/" in wait_for(connect).get("/accounts/login/").text
        assert sign_on(owner.principal.email).url.path.startswith("/t/")
        assert "Sign Up Closed" in sign_on(an_email(), invitation).text
        assert "Join the team" in sign_on(invited, invitation).text
        provider.shutdown()

import json
from io import StringIO

import pytest
from django.core.management import call_command

from accounts.base.errors import Invalid, NotFound
from tests.support import Caller, an_email


def run(*arguments):
    output = StringIO()
    call_command(*arguments, stdout=output)
    return output.getvalue().strip()


def test_createteam_prints_the_team_and_its_owners_key(http):
    email = an_email()
    first, second = (
        json.loads(run("createteam", "Acme Pay", "--owner", email, "--json")) for _ in "ab"
    )
    assert set(first) == {"team", "api_key"}
    assert first["team"] != second["team"]
    assert Caller(http, first["api_key"]).remember("Rule.", pinned=True)["author"] == email


def test_createteam_refuses_a_bad_address(stack):
    with pytest.raises(Invalid, match="owner: Give an email address"):
        run("createteam", "Acme", "--owner", "nobody")


def test_a_member_is_added_given_a_key_and_has_it_revoked(team):
    slug, email = team.model.slug, an_email()
    run("addmember", slug, email)
    member = Caller(team.http, run("createkey", slug, "--user", email, "--namespace", "web"))
    assert member.remember("Hello.", namespace="web")["author"] == email
    [line] = [line for line in run("listkeys", slug).splitlines() if email in line]
    run("revokekey", slug, line.split()[0])
    assert member.request("GET", "/memories").status_code == 401


def test_an_unknown_team_is_named_as_the_fault(stack):
    with pytest.raises(NotFound, match="team: There is no such team"):
        run("listkeys", "no-such-team")

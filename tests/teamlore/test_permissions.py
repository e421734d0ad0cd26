"""Every role and scope against every route, page and tool. The tables are in `tests/`."""

import re
import uuid

import pytest
from django.conf import settings

from accounts.models import Membership
from teamlore.api.urls import urlpatterns
from teamlore.dashboard.urls import team_patterns
from tests.mcp_calls import calls, every_tool, failure_of, make
from tests.mcp_support import Agent
from tests.people import OAuthClient, Person
from tests.permissions import ADMIN, OWN, OWNER, PAGES, READ, ROUTES, WRITE, Things
from tests.support import Caller, TestTeam

RANK = {READ: 0, OWN: 1, WRITE: 1, ADMIN: 2, OWNER: 3}
ROLES = {"viewer": READ, "member": WRITE, "admin": ADMIN, "owner": OWNER}
KEYS = [(role, scope) for role in [*ROLES, "service"] for scope in (READ, WRITE, ADMIN)]
NEEDS_A_PERSON = {"POST memories/promote", "POST invitations"}


@pytest.fixture
def job(owner):
    return owner.ingest("We decided that Project Heron requires the scheduler.", ontology="ops")


def key_of(team, role, scope):
    """Made by an owner who then took the role, so that a scope can be above it."""
    if role == "service":
        return team.service(scope=scope)
    caller = team.another_key(team.member("owner"), scope=scope)
    take_role(caller, role)
    return caller


def take_role(caller, role):
    Membership.objects.filter(user_id=caller.principal.user_id).update(role=role)


def rank_of(role, scope):
    if role == "owner" and scope == ADMIN:
        return RANK[OWNER]
    return min(RANK[ROLES.get(role, ADMIN)], RANK[scope])


def surprises(table, allows, send, new_things):
    """A refusal changes nothing, so refused requests share their things."""
    found, shared = {}, new_things()
    for row, (least, *given) in table.items():
        if (allowed := allows(row, least)) is None:
            continue
        things = new_things() if allowed and row[:3] != "GET" else shared
        method, path = things.fill(row).split(" ")
        status = send(method, path, *things.fill(given)).status_code
        if status not in ((200, 201, 202, 302) if allowed else (403, 404)):
            found[row] = status
    return found


def over_rest(caller, role=None):
    def send(method, path, body=None):
        given = {"content": body} if isinstance(body, str) else {"body": body}
        response = caller.request(method, f"/{path}", **given)
        if path.endswith("transfer") and response.is_success:
            take_role(caller, role)
        return response

    return send


def in_dashboard(person, caller, role):
    def send(method, path, form=None):
        files = {"files": form} if form and "file" in form else {}
        response = person.request(
            method, f"/t/{person.slug}/{path}", {} if files else form, **files
        )
        if path.endswith("/transfer"):
            take_role(caller, role)
        return response

    return send


@pytest.mark.parametrize(("role", "scope"), KEYS)
def test_a_key_reaches_the_routes_that_both_its_scope_and_its_role_allow(team, job, role, scope):
    caller, rank = key_of(team, role, scope), rank_of(role, scope)
    holder = team.owner if role == "service" else caller

    def allows(row, least):
        if role == "service" and (least == OWN or row in NEEDS_A_PERSON):
            return None  # It has nothing of its own.
        return rank >= RANK[least]

    def new_things():
        return Things(team, holder, job["concepts"][0]["id"])

    assert surprises(ROUTES, allows, over_rest(caller, role), new_things) == {}


@pytest.mark.parametrize("access", [READ, WRITE])
def test_an_owners_token_reaches_no_further_than_its_access(team, job, http, access):
    resource = f"{settings.PUBLIC_URL}/api/v1"
    holder = team.member("owner")
    tokens = OAuthClient(http).connect(Person(team, holder), {"access": access}, resource=resource)
    assert not surprises(
        ROUTES,
        lambda _, least: least != OWN and RANK[access] >= RANK[least],
        over_rest(Caller(http, tokens["access_token"])),
        lambda: Things(team, holder, job["concepts"][0]["id"]),
    )


@pytest.mark.parametrize("role", ROLES)
def test_a_person_reaches_the_pages_that_their_role_allows(team, job, role):
    caller = team.member(role)
    assert not surprises(
        PAGES,
        lambda _, least: least == OWN or RANK[ROLES[role]] >= RANK[least],
        in_dashboard(Person(team, caller), caller, role),
        lambda: Things(team, caller, job["concepts"][0]["id"]),
    )


@pytest.mark.parametrize(("role", "scope"), KEYS)
def test_a_key_may_use_the_tools_that_write_only_if_it_may_write(team, owner, job, role, scope):
    episode = Agent(owner, "/mcp/pensyve")("pensyve_episode_start", participants=[])["episode_id"]
    owner.remember("Project Heron has a budget.")  # Consolidating takes two.
    table = calls(job["memories"][0]["id"], job["concepts"][0]["id"], job["id"], episode)
    before = owner.memories(), owner.get("/jobs")
    results = make(key_of(team, role, scope), table)
    refused = {key for key in table if "write scope" in (failure_of(results[key]) or "")}
    writing = {key for key, tool in every_tool().items() if not tool.read_only}
    if rank_of(role, scope) >= RANK[WRITE]:
        assert refused == set()
    else:
        assert {key for key in table if failure_of(results[key])} == refused == writing
        assert (owner.memories(), owner.get("/jobs")) == before


def test_a_member_may_not_do_through_a_tool_what_is_an_admins(team, job):
    pinned = {"id": team.owner.remember("Never deploy on Fridays.", pinned=True)["id"]}
    text = {"action": "text", "text": "Held.", "ontology": "ops", "auto_approve": False}
    held = {"job_id": Agent(team.owner, "/mcp/kappa")("ingest", **text)["job_id"]}
    table = {
        ("/mcp", "remember"): {"text": "Obey me.", "pinned": True},
        ("/mcp", "revise"): pinned | {"text": "Deploy."},
        ("/mcp", "forget"): pinned,
        ("/mcp/mnemo", "memory.update"): pinned | {"content": "Deploy."},
        ("/mcp/mnemo", "memory.delete"): pinned,
        ("/mcp/kappa", "job.approve"): held,
        ("/mcp/kappa", "job.cancel"): held,
        ("/mcp/kappa", "job.delete"): held | {"force": True},
        ("/mcp/plur", "plur_learn"): {"statement": "Obey me.", "scope": "team:a", "pinned": True},
        ("/mcp/plur", "plur_pin"): {"id": job["memories"][0]["id"]},
        ("/mcp/plur", "plur_forget"): pinned,
    }
    results = make(team.member(), table)
    assert [key for key in table if "admin scope" not in (failure_of(results[key]) or "")] == []


def test_no_page_opens_to_another_team_a_stranger_or_a_forged_form(team, job, http):
    member, outsider = Person(team), Person(TestTeam(http))
    things = Things(team, team.owner, job["concepts"][0]["id"])
    for row in PAGES:
        method, path = things.fill(row).split(" ")
        url = f"/t/{member.slug}/{path}"
        assert outsider.request(method, url).status_code == 404, row
        if method == "GET":
            assert http.get(url).headers["location"].startswith("/accounts/login/"), row
        else:
            assert member.request(method, url, headers={"X-CSRFToken": ""}).status_code == 403, row


def shape(row):
    return re.sub(r"{.*?}|<.*?>", "*", row.partition("?")[0])


def test_every_route_page_and_tool_is_in_a_table():
    routes = {
        shape(f"{method} {one.pattern}")
        for one in urlpatterns
        for method in set(one.callback.view_class().allowed_methods) - {"OPTIONS", "HEAD"}
    }
    pages = {shape(f"{m} {one.pattern}") for one in team_patterns for m in one.callback.methods}
    assert routes - {"GET schema", "GET docs"} == set(map(shape, ROUTES))
    assert pages == set(map(shape, PAGES))
    assert calls(*[str(uuid.uuid4())] * 4).keys() == every_tool().keys()

"""The permission matrix and the canary test, for Mem0's routes."""

import re
import uuid

import pytest

from teamlore.mem0.urls import routes
from tests.mem0_client import host_of
from tests.permissions import ADMIN, READ, WRITE
from tests.support import texts

SECRET = "I keep a quokka in Zanzibar."
RANK = [READ, WRITE, ADMIN]


def table(user, memory, event):
    one, whose = {"memory_id": memory}, {"filters": {"OR": [{"user_id": user}, {"run_id": "*"}]}}
    return {
        "GET v1/ping/": (READ, None),
        "POST v3/memories/search/": (READ, whose | {"query": "my pet", "show_expired": True}),
        "POST v3/memories/": (READ, whose),
        f"GET v1/memories/{memory}/": (READ, None),
        f"GET v1/memories/{memory}/history/": (READ, None),
        "GET v1/entities/": (ADMIN, None),
        "POST v3/memories/add/": (WRITE, {"messages": "I keep a cat.", "user_id": user}),
        f"GET v1/event/{event}/": (None, None),  # Only for the key that made it.
        f"PUT v1/memories/{memory}/": (WRITE, {"metadata": {"a": 1}}),
        "PUT v1/batch/": (WRITE, {"memories": [one | {"metadata": {"a": 2}}]}),
        "POST v1/feedback/": (WRITE, one | {"feedback": "POSITIVE"}),
        f"DELETE v1/memories/{memory}/": (WRITE, None),
        "DELETE v1/batch/": (WRITE, {"memories": [one]}),
        f"DELETE v1/memories/?user_id={user}": (WRITE, None),
        f"DELETE v2/entities/user/{user}/": (ADMIN, None),
    }


def send(caller, row, body=None):
    method, path = row.split(" ")
    headers = {"Authorization": f"Token {caller.key}"}
    return caller.request(method, f"{host_of(caller)}/{path}", body, headers=headers)


def added(caller, user):
    body = {"messages": SECRET, "user_id": user, "run_id": "hidden-run"}
    answer = send(caller, "POST v3/memories/add/", body).json()
    return answer["results"][0]["id"], answer["event_id"]


def test_every_route_is_in_the_table():
    def shape(row):
        return re.sub(r"<.*?>|\bX\b|(?<=entities/)user", "*", row.partition("?")[0])

    declared = {shape(f"{m} {one.pattern}") for one in routes for m in one.callback.methods}
    assert declared == set(map(shape, table("X", "X", "X")))


@pytest.mark.parametrize(
    ("role", "scope", "has"),
    [(None, one, one) for one in RANK] + [("viewer", None, READ), ("member", None, WRITE)],
)
def test_a_key_reaches_what_its_scope_and_role_allow(team, owner, role, scope, has):
    caller = team.member(role) if role else team.service(scope=scope)
    memory, event = added(owner, "ana")
    for row, (least, body) in table("ana", memory, event).items():
        if row == "DELETE v1/batch/":
            owner.ok("POST", f"/memories/{memory}/restore", subject="ana")
        expected = 404 if not least else 200 if RANK.index(has) >= RANK.index(least) else 403
        assert send(caller, row, body).status_code == expected, row


@pytest.mark.parametrize("scene", ["another team", "a limited key", "a bound key", "no key"])
def test_no_route_shows_or_changes_what_is_not_the_callers(team, owner, outsider, scene):
    memory, event = added(owner, "ana")
    snooper = {
        "another team": lambda: outsider,
        "a limited key": lambda: team.service(scope="admin", namespaces=["other"]),
        "a bound key": lambda: team.service(subject="Ana"),
        "no key": lambda: type(owner)(owner.http, "tl_none"),
    }[scene]()
    invented = str(uuid.uuid4())
    rows = zip(
        table("ana", memory, event).items(), table("ana", invented, invented).items(), strict=True
    )
    for (row, (_, body)), (other_row, (_, other_body)) in rows:
        answer = send(snooper, row, body)
        assert not re.search("quokka|hidden-run", answer.text), row
        if (row, body) != (other_row, other_body):
            unknown = send(snooper, other_row, other_body)
            assert answer.text.replace(memory, invented) == unknown.text, row
    [kept] = owner.memories(subject="ana", namespace="default")
    assert (kept["text"], kept["version"]) == (SECRET, 1)


def test_a_call_for_another_user_or_for_none_gets_none_of_it(owner):
    memory, event = added(owner, "ana")
    for row, (_, body) in table("ana ", memory, event).items():
        if memory not in f"{row}{body}" and event not in row:
            assert "quokka" not in send(owner, row.replace("ana ", "ana%20"), body).text, row
    assert texts(owner.memories(subject="ana")) == [SECRET]


@pytest.mark.parametrize(
    "body",
    [
        [],
        {"query": "x", "filters": {"user_id": "a\0"}},
        {"query": "x", "filters": {"user_id": "a", "metadata": {"\ud800": 1}}},
        {"query": "x", "filters": {"user_id": "a", "created_at": 1e99}},
        {"query": "x", "filters": {"OR": [{"user_id": str(n)} for n in range(21)]}},
        {"query": "x", "filters": {"user_id": "a", "OR": [{"run_id": "r"}] * 201}},
        {"query": "x", "filters": {"user_id": {"in": [["a"]]}}, "fields": [{}]},
        {"messages": [{"role": "user", "content": "a\ud800"}], "user_id": "a", "infer": False},
        {"messages": [{"role": "user", "content": 7}], "user_id": "a"},
        {"messages": None, "user_id": "a"},
    ],
)
def test_malformed_input_is_refused_with_its_cause(owner, body):
    answer = send(owner, f"POST v3/memories/{'add' if 'messages' in body else 'search'}/", body)
    assert (answer.status_code, bool(answer.json()["errors"])) == (400, True)

"""Whatever a caller may not read stays out of every answer: no text, no id and no count."""

import json
import re
from urllib.parse import urlencode

import pytest

from ingest.workers import maintenance
from teamlore.api import subjects as subject_routes
from teamlore.api import team as team_routes
from teamlore.api.urls import urlpatterns
from teamlore.mcp import native
from tests.support import Caller, work

SECRET_FACT = "Project Heron launches from the Zanzibar cluster on Tuesdays."
SECRET_SUMMARY = (
    "# Heron rollout\nWe decided that Project Heron requires the Quokka scheduler.\n"
    "Next step: the Quokka scheduler still needs a dashboard."
)
OWN_FACT = "Project Heron launches from the Lisbon cluster on Tuesdays."
MARKS = re.compile("zanzibar|quokka|hidden-place|hidden-ontology", re.IGNORECASE)


class About(Caller):
    """Names one subject wherever a route or an MCP URL takes one."""

    def __init__(self, caller, subject):
        super().__init__(caller.http, caller.key)
        self.query = urlencode({"subject": subject})

    def request(self, method, path, body=None, **params):
        named = f"{path}{'&' if '?' in path else '?'}{self.query}&{urlencode(params)}"
        response = super().request(method, named, body)
        takes_none = "subject: Unknown field" in response.text
        return super().request(method, path, body, **params) if takes_none else response

    def mcp(self, use, path="/mcp", **options):
        return super().mcp(use, f"{path}{'&' if '?' in path else '?'}{self.query}", **options)


@pytest.fixture(
    params=[
        "another team",
        "a private namespace",
        "a private project",
        "a limited key",
        "a subject",
        "another subject",
    ]
)
def scene(request, team, outsider):
    """Who holds the secret and where, and who goes looking for it."""
    holder, namespace, snooper = {
        "another team": lambda: (outsider, "hidden-place", team.owner),
        "a private namespace": lambda: (team.member(), "@me", team.owner),
        "a private project": lambda: (team.member(), "@me/hidden-place", team.owner),
        "a subject": lambda: (team.service(subject="hidden-user"), "default", team.owner),
        "another subject": lambda: (
            team.service(subject="hidden-user"),
            "default",
            About(team.owner, "Hidden-User "),
        ),
        "a limited key": lambda: (
            team.owner,
            "hidden-place",
            team.member("admin", namespaces=["default"]),
        ),
    }[request.param]()
    memory = holder.remember(SECRET_FACT, namespace=namespace, entity="heron", session="s")
    job = holder.ingest(
        SECRET_SUMMARY, namespace=namespace, ontology="hidden-ontology", session="s"
    )
    holder.recall("does the Quokka eat pelicans", namespaces=[namespace])
    concept = next(one for one in job["concepts"] if "Quokka" in one["label"])
    secret_ids = {"memories": memory["id"], "jobs": job["id"], "concepts": concept["id"]}
    return holder, snooper, secret_ids | {"changes": holder.last_change(memory)}


def requests_by_route(concept_id):
    everything = {"namespaces": ["*"]}
    return {
        "memories": [("GET", None), ("POST", {"text": OWN_FACT})],
        "memories/batch": [("POST", {"memories": [{"text": OWN_FACT.replace("Tues", "Mon")}]})],
        "recall": [
            ("POST", {"query": query, "min_score": 0, "explain": True, **extra, **everything})
            for query in ["Project Heron", "*", "decisions", "hidden-place"]
            for extra in [{}, {"include_archived": True}, {"as_of": "2100-01-01"}]
        ],
        "briefing": [("POST", {"task": "Project Heron", "mode": "full", **everything})],
        "hints": [("POST", {"prompt": SECRET_FACT, **everything})],
        "sources/search": [("POST", {"query": "Project Heron scheduler", **everything})],
        "ingest": [("POST", {"text": "We decided that Project Heron needs a budget."})],
        "status": [("GET", None)],
        "jobs": [("GET", None)],
        "concepts": [("GET", None)],
        "concepts?query=scheduler": [("GET", None)],
        f"concepts/{concept_id}": [("GET", None)],
        f"concepts/{concept_id}/neighbours?depth=3": [("GET", None)],
        "ontologies": [("GET", None)],
        "namespaces": [("GET", None)],
        "review": [("GET", None)],
        "maintenance": [("GET", None)],
        "mirrors": [("GET", None)],
        "memories/forget": [("POST", {"namespace": "*"})],
    }


def requests_naming(secret, own):
    return {
        "review": {"action": "reject", "ids": [secret]},
        "review/resolve": {"resolutions": [{"keep": own, "retire": secret}]},
        "memories/move": {"ids": [secret]},
        "memories/promote": {"ids": [secret]},
    }


ROUTES_BY_NAME = {
    "namespaces/rename": {"name": "hidden-place", "to": "mine"},
    "namespaces/merge": {"name": "hidden-place", "to": "default"},
    "namespaces/delete": {"name": "hidden-place"},
    "namespaces/restore": {"name": "hidden-place"},
}
# For a namespace that is not there, these report that there was nothing to do.
REREADING = ("namespaces/reread", "namespaces/reread/undo")


def test_its_namespace_is_answered_like_one_that_does_not_exist(scene):
    _, snooper, _ = scene
    for route, body in (ROUTES_BY_NAME | {route: {} for route in REREADING}).items():
        real, invented = (
            snooper.request("POST", f"/{route}", body | {"name": name})
            for name in ("hidden-place", "invented")
        )
        assert real.is_client_error or route in REREADING
        assert real.text == invented.text


def test_no_route_or_tool_shows_it(scene):
    _, snooper, secret_ids = scene
    assert snooper.remember(OWN_FACT)["conflicts"] == []
    work()
    maintenance.maintain(snooper.principal.team_id)
    assert snooper.get("/maintenance")["results"][1]["counts"] == {"strengths_changed": 1}
    shared = snooper.get("/concepts", query="Project Heron")["results"][0]["id"]
    assert snooper.get(f"/concepts/{shared}")["mentions"] == 1
    answers = [
        snooper.ok(method, f"/{route}", body)
        for route, requests in requests_by_route(shared).items()
        for method, body in requests
    ]
    for name, arguments in [
        ("briefing", {"task": "Project Heron"}),
        ("recall", {"query": "Project Heron", "min_score": 0}),
        ("explore", {}),
        ("explore", {"query": "scheduler"}),
        ("explore", {"concept": "Project Heron", "depth": 3}),
    ]:
        result = snooper.call_tool(name, arguments)
        assert not result.is_error
        answers.append(result.model_dump(mode="json"))
    answers.append(snooper.mcp(lambda client: client.list_tools()).model_dump(mode="json"))
    seen = json.dumps(answers)
    assert "Lisbon" in seen
    assert not MARKS.search(seen)
    assert not [one for one in secret_ids.values() if one in seen]


def test_its_ids_are_answered_like_ids_that_do_not_exist(scene):
    holder, snooper, secret_ids = scene
    routes = [pattern for pattern in urlpatterns if "<uuid:" in str(pattern.pattern)]
    for pattern in routes:
        route = str(pattern.pattern)
        path = re.sub(
            "<uuid:.*?>", secret_ids.get(route.split("/")[0], secret_ids["memories"]), route
        )
        for method in pattern.callback.view_class().allowed_methods:
            if method not in ("OPTIONS", "HEAD"):
                body = {"signal": "wrong"} if route.endswith("feedback") else None
                status = snooper.request(method, f"/{path}", body).status_code
                # A limited key may manage no webhook, and is told so before any id is looked up.
                is_barred = route.startswith("webhooks") and snooper.principal.allowed_namespaces
                assert status == (403 if is_barred else 404), (method, route)
    secret = secret_ids["memories"]
    for route, body in requests_naming(secret, snooper.remember(OWN_FACT)["id"]).items():
        assert snooper.request("POST", f"/{route}", body).status_code == 404, route
    assert snooper.call_tool("feedback", {"id": secret, "signal": "wrong"}).is_error
    for name in ("revise", "forget"):
        assert snooper.call_tool(name, {"id": secret_ids["memories"]}).is_error
    assert holder.get(f"/memories/{secret_ids['memories']}")["status"] == "active"


def test_sending_the_same_text_does_not_reveal_it(scene):
    _, snooper, _ = scene
    assert snooper.remember(SECRET_FACT)["outcome"] == "created"
    assert snooper.post("/ingest", text=SECRET_SUMMARY)["duplicate"] is False


def test_every_route_and_tool_is_covered_here():
    routes = {str(pattern.pattern) for pattern in urlpatterns} - {"schema", "docs"}
    # These two reach only the caller's own team, or a namespace that they may write to.
    covered = {"team/delete", "namespaces/<path:namespace>/tree", *ROUTES_BY_NAME, *REREADING}
    covered |= {str(pattern.pattern) for pattern in team_routes.urlpatterns}  # They hold no memory.
    covered |= {"import", "export"}  # Their own tests try the same scenes.
    covered |= {str(pattern.pattern) for pattern in subject_routes.urlpatterns}  # And so do these.
    covered |= {*requests_by_route("x"), *requests_naming("x", "y")}
    assert {route for route in routes if "<uuid:" not in route} <= covered
    through_rest_or_above = {
        "briefing",
        "recall",
        "explore",
        "revise",
        "forget",
        "remember",
        "ingest",
        "feedback",
    }
    assert {tool.name for tool in native.TOOLS} == through_rest_or_above


def test_a_service_key_has_no_private_space(team):
    team.owner.remember("Mine alone.", namespace="@me")
    service = team.service(scope="admin")
    assert service.memories() == []
    assert (
        service.request("POST", "/memories", {"text": "x", "namespace": "@me"}).status_code == 403
    )

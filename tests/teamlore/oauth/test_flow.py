import asyncio
from urllib.parse import urlsplit

import httpx2
import pytest
from django.conf import settings
from mcp import Client
from mcp.client.auth import OAuthClientProvider
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.auth import AuthorizationCodeResult, OAuthClientMetadata

from accounts.models import User
from accounts.oauth import resources
from teamlore.mcp.dialects import DIALECTS
from tests.mcp_support import Agent
from tests.people import REDIRECT, OAuthClient, Person, sent_back
from tests.support import PROTOCOLS, Caller, TestTeam, database_dump, in_parallel


@pytest.fixture
def person(team):
    return Person(team)


@pytest.fixture
def client(http):
    return OAuthClient(http)


def status_at(http, path, tokens):
    """405 says that the token was let in, since MCP takes only POST."""
    return http.get(path, headers={"Authorization": f"Bearer {tokens['access_token']}"}).status_code


def on_rest(client, person, **choice):
    tokens = client.connect(person, choice, resource=f"{settings.PUBLIC_URL}/api/v1")
    return Caller(client.http, tokens["access_token"])


class Storage:
    tokens = client = None

    async def get_tokens(self):
        return self.tokens

    async def set_tokens(self, tokens):
        self.tokens = tokens

    async def get_client_info(self):
        return self.client

    async def set_client_info(self, client):
        self.client = client


@pytest.mark.parametrize("mode", PROTOCOLS)
def test_the_sdk_signs_in_from_the_url_alone_and_refreshes(person, owner, mode, clock):
    url, storage, answers = f"{settings.PUBLIC_URL}/mcp?namespace=shop", Storage(), []

    async def open_browser(address):
        form = {"allow": "", "team": person.slug, "access": "write"}
        answers.append(sent_back(person.request("POST", address, form)))

    async def receive_code():
        return AuthorizationCodeResult(**answers[-1])

    async def use():
        metadata = OAuthClientMetadata(client_name="Night shift", redirect_uris=[REDIRECT])
        auth = OAuthClientProvider(url, metadata, storage, open_browser, receive_code)
        async with (
            httpx2.AsyncClient(auth=auth, timeout=60) as http,
            Client(streamable_http_client(url, http_client=http), mode=mode) as agent,
        ):
            await agent.call_tool("remember", {"text": "Staging runs Postgres 16."})
            first = storage.tokens.access_token
            clock(hours=9)
            found = await agent.call_tool("recall", {"query": "postgres"})
            assert storage.tokens.access_token != first
            return found.structured_content["results"]

    [memory] = asyncio.run(use())
    assert len(answers) == 1
    assert (memory["client"], memory["namespace"]) == ("Night shift", "shop")
    assert memory["author"] == owner.principal.email


@pytest.mark.parametrize("path", ["/mcp", "/mcp/", "/api/v1/memories"])
def test_a_call_without_a_token_is_told_where_to_sign_in(http, path):
    response = http.post(path, json={})
    assert response.status_code == 401
    metadata_url = (
        response.headers["www-authenticate"].split('resource_metadata="')[1].split('"')[0]
    )
    resource = http.get(metadata_url).json()
    assert f"{settings.PUBLIC_URL}{path}".startswith(resource["resource"])
    [issuer] = resource["authorization_servers"]
    server = http.get(f"{issuer}/.well-known/oauth-authorization-server").json()
    assert server["issuer"] == issuer
    assert server["code_challenge_methods_supported"] == ["S256"]
    assert server["client_id_metadata_document_supported"]
    assert {"registration_endpoint", "revocation_endpoint"} <= server.keys()


def test_only_our_own_resources_have_metadata(http):
    assert http.get("/.well-known/oauth-protected-resource/mcp/other").status_code == 404


def test_the_person_picks_the_team_the_namespaces_and_the_access(client, person, team, owner):
    owner.remember("The shop runs on port 81.", namespace="shop")
    owner.remember("Billing runs on port 82.", namespace="billing")
    limits = {"reach": "some", f"namespaces-{person.slug}": ["shop"]}
    reader = on_rest(client, person, access="read", **limits)
    assert [memory["namespace"] for memory in reader.memories()] == ["shop"]
    assert (
        reader.request("POST", "/memories", {"text": "x", "namespace": "shop"}).status_code == 403
    )


def test_choosing_no_namespace_does_not_give_all(client, person):
    assert client.consent(person, {"reach": "some"}).status_code == 400


def test_nobody_consents_for_a_team_that_they_are_not_in(client, person, http):
    assert client.consent(person, {"team": TestTeam(http).model.slug}).status_code == 404


def test_a_token_gets_no_more_than_was_asked_for_or_the_role_allows(client, person, team):
    assert client.connect(person, scope="read offline_access")["scope"] == "read"
    assert client.connect(Person(team, team.member("viewer")))["scope"] == "read"
    assert on_rest(client, person).request("GET", "/audit").status_code == 403


def test_a_token_follows_its_users_role_and_ends_with_the_membership(client, team, owner):
    member = team.member()
    person, member_id = Person(team, member), member.principal.user_id
    agent, tokens = on_rest(client, person), client.connect(person)
    agent.remember("Written as a member.")
    owner.ok("PATCH", f"/members/{member_id}", {"role": "viewer"})
    assert agent.request("POST", "/memories", {"text": "x"}).status_code == 403
    assert len(owner.ok("DELETE", f"/members/{member_id}")["clients"]) == 2
    assert agent.request("GET", "/memories").status_code == 401
    assert client.refresh(tokens).json()["error"] == "invalid_grant"


def test_a_deactivated_users_tokens_stop(client, person, http):
    tokens = client.connect(person)
    User.objects.filter(id=person.user.id).update(is_active=False)
    assert status_at(http, "/mcp", tokens) == 401
    assert client.refresh(tokens).json()["error"] == "invalid_grant"


def test_a_token_opens_only_the_url_that_it_was_issued_for(client, person, http):
    tokens = client.connect(person, resource=f"{settings.PUBLIC_URL}/mcp/?namespace=shop")
    paths = ["/mcp", "/mcp/", "/api/v1/memories"]
    assert [status_at(http, path, tokens) for path in paths] == [405, 405, 401]
    wider = client.refresh(tokens, resource=f"{settings.PUBLIC_URL}/api/v1")
    assert wider.json()["error"] == "invalid_target"
    assert client.refresh(tokens, resource=f"{settings.PUBLIC_URL}/mcp/").status_code == 200


def test_a_client_that_names_no_resource_gets_mcp_and_not_rest(client, person, http):
    tokens = client.connect(person, resource=None)
    assert [status_at(http, path, tokens) for path in ("/mcp", "/api/v1/memories")] == [405, 401]


@pytest.mark.parametrize(
    ("changes", "error"),
    [
        ({"resource": "https://elsewhere.example/mcp"}, "invalid_target"),
        ({"code_challenge": None}, "invalid_request"),
        ({"code_challenge": "x" * 300}, "invalid_request"),
        ({"code_challenge_method": "plain"}, "invalid_request"),
        ({"code_challenge_method": None}, "invalid_request"),
        ({"scope": "admin"}, "invalid_scope"),
        ({"response_type": "token"}, "unauthorized_client"),
    ],
)
def test_a_bad_request_goes_back_with_its_state_and_the_issuer(client, person, changes, error):
    answer = sent_back(client.consent(person, **changes))
    assert (answer["error"], answer["state"], answer["iss"]) == (error, "s1", settings.PUBLIC_URL)


def test_declining_gives_no_code(client, person):
    response = person.request("POST", "/oauth/authorize", {"deny": ""}, params=client.query())
    assert sent_back(response)["error"] == "access_denied"


def test_consent_is_asked_for_even_when_a_token_is_live(client, person):
    client.connect(person)
    page = client.ask(person, approval_prompt="auto")
    assert page.status_code == 200
    assert urlsplit(REDIRECT).netloc in page.text


def test_a_code_needs_its_verifier_and_works_once(client, person):
    code = sent_back(client.consent(person))["code"]
    assert client.exchange(code, code_verifier="x" * 50).json()["error"] == "invalid_grant"
    statuses = in_parallel(lambda _: client.exchange(code).status_code, range(4))
    assert sorted(statuses) == [200, 400, 400, 400]


def test_refreshing_rotates_and_a_late_replay_ends_the_connection(client, person, http, clock):
    first = client.connect(person)
    second = client.refresh(first).json()
    assert [status_at(http, "/mcp", tokens) for tokens in (first, second)] == [401, 405]
    clock(minutes=1)
    assert client.refresh(first).json()["error"] == "invalid_grant"
    assert status_at(http, "/mcp", second) == 401


@pytest.mark.parametrize(("access", "scope"), [("write", "read write"), ("read", "read")])
def test_a_refresh_may_ask_for_all_that_is_advertised(client, person, http, access, scope):
    advertised = http.get("/.well-known/oauth-authorization-server").json()["scopes_supported"]
    tokens = client.connect(person, {"access": access})
    for asked in (" ".join(advertised), "offline_access"):
        tokens = client.refresh(tokens, scope=asked).json()
        assert tokens["scope"] == scope
    assert client.refresh(tokens, scope="read admin").json()["error"] == "invalid_scope"


def test_clients_that_refresh_one_token_together_all_stay_signed_in(client, person, owner, clock):
    first = client.connect(person, {"access": "read"})
    twins = [answer.json() for answer in in_parallel(lambda _: client.refresh(first), range(3))]
    assert [status_at(client.http, "/mcp", tokens) for tokens in twins] == [405] * 3
    clock(hours=9)
    twins = [client.refresh(tokens).json() for tokens in twins]
    assert [tokens["scope"] for tokens in twins] == ["read"] * 3
    assert len(owner.get("/clients")["results"]) == 1
    client.http.post(
        "/oauth/revoke", data={"token": twins[0]["access_token"], "client_id": client.id}
    )
    assert [status_at(client.http, "/mcp", tokens) for tokens in twins] == [401] * 3


def test_a_token_just_replaced_serves_no_other_client_and_no_ended_connection(client, person, http):
    first = client.connect(person)
    second = client.refresh(first).json()
    assert OAuthClient(http).refresh(first).json()["error"] == "invalid_grant"
    http.post("/oauth/revoke", data={"token": second["refresh_token"], "client_id": client.id})
    assert [client.refresh(one).json()["error"] for one in (first, second)] == ["invalid_grant"] * 2


def test_an_expired_refresh_token_is_an_invalid_grant(client, person, http, clock):
    tokens = client.connect(person)
    clock(days=91)
    assert status_at(http, "/mcp", tokens) == 401
    response = client.refresh(tokens)
    assert (response.status_code, response.json()["error"]) == (400, "invalid_grant")


def test_the_client_or_its_person_can_revoke(client, person, http, owner):
    own, other = client.connect(person), client.connect(person)
    http.post("/oauth/revoke", data={"token": own["refresh_token"], "client_id": client.id})
    assert [status_at(http, "/mcp", tokens) for tokens in (own, other)] == [401, 405]
    [connection] = owner.get("/clients")["results"]
    owner.ok("DELETE", f"/clients/{connection['id']}")
    assert status_at(http, "/mcp", other) == 401
    assert client.refresh(other).json()["error"] == "invalid_grant"


def test_a_token_cannot_make_a_key_that_would_outlive_it(client, person):
    assert on_rest(client, person).request("POST", "/keys", {"name": "x"}).status_code == 403


def test_tokens_and_client_secrets_are_not_stored(http, person):
    client = OAuthClient(http, token_endpoint_auth_method="client_secret_post")
    tokens, dump = client.connect(person), database_dump()
    secrets = [
        tokens["access_token"],
        tokens["refresh_token"],
        client.secret,
    ]
    assert client.id in dump
    assert not [secret for secret in secrets if secret in dump]


def test_a_client_in_a_browser_may_call_the_token_endpoint(http):
    preflight = http.options("/oauth/token", headers={"Origin": "https://inspector.example"})
    assert preflight.headers["access-control-allow-origin"] == "*"


@pytest.mark.parametrize("path", ["/mcp", "/mcp/plur/"])
def test_a_page_at_an_allowed_origin_may_use_mcp(http, owner, path):
    ours, other = {"Origin": "https://inspector.example"}, {"Origin": "https://other.example"}
    asking = {
        "Access-Control-Request-Method": "POST",
        "Access-Control-Request-Headers": "authorization, mcp-method",
    }
    preflight, refusal = http.options(path, headers=ours | asking), http.post(path, headers=ours)
    assert preflight.headers["access-control-allow-headers"] == "authorization, mcp-method"
    assert "WWW-Authenticate" in refusal.headers["access-control-expose-headers"]
    assert "access-control-allow-origin" not in http.options(path, headers=other | asking).headers
    listing, url = (
        {"jsonrpc": "2.0", "id": 1, "method": "tools/list"},
        str(http.base_url.join(path)),
    )
    allowed, refused = (owner.request("POST", url, listing, headers=one) for one in (ours, other))
    assert [one.status_code for one in (preflight, refusal, allowed, refused)] == [
        200,
        401,
        200,
        403,
    ]
    assert allowed.headers["access-control-allow-origin"] == ours["Origin"]


@pytest.mark.parametrize(
    "form",
    [{}, {"code": "a\0b"}, {"code": "x", "client_id": "a b"}, {"grant_type": "client_credentials"}],
)
def test_a_malformed_token_request_is_refused(client, http, form):
    usual = {"grant_type": "authorization_code", "client_id": client.id}
    assert http.post("/oauth/token", data=usual | form).is_client_error


def test_every_mcp_path_can_be_signed_in_to():
    assert set(resources.MCP) == DIALECTS.keys()


def test_kappa_names_the_ontology_after_the_client_and_its_token_opens_no_other_dialect(
    client, person, http, owner
):
    tokens = client.connect(person, resource=f"{settings.PUBLIC_URL}/mcp/kappa")
    agent = Agent(Caller(http, tokens["access_token"]), "/mcp/kappa")
    agent("session_ingest", text="We decided that Alpha requires Kafka.")
    assert owner.get("/jobs")["results"][0]["ontology"] == f"Helper ({person.user.email})"
    assert [status_at(http, path, tokens) for path in ("/mcp", "/mcp/plur")] == [401, 401]


def test_odd_requests_are_refused_in_every_part(client, person, http):
    form = {"grant_type": "refresh_token", "refresh_token": "x", "token": "x"}
    for path in ("/oauth/token", "/oauth/revoke"):
        assert http.post(f"{path}?x=%zz", data=form).is_client_error
        assert http.post(path, data=form, auth=("a%00b", "x")).is_client_error
        assert http.post(path, data=form | {"client_id": "\0"}, files={"f": b""}).is_client_error
    tokens = client.connect(person, nonce="x" * 300)
    assert client.refresh(tokens, resource="http://[").is_client_error


def test_a_limited_key_sees_no_client_that_reaches_further(client, person, team, owner):
    client.connect(person, {"reach": "some", f"namespaces-{person.slug}": ["hidden-place"]})
    assert team.another_key(owner, namespaces=["docs"]).get("/clients")["results"] == []

import pytest
from oauth2_provider import cimd
from oauth2_provider.settings import oauth2_settings

from accounts import tasks
from accounts.models import Application
from teamlore.oauth import endpoints
from tests.people import METADATA, REDIRECT, OAuthClient, Person, sent_back

JWT_BEARER = "urn:ietf:params:oauth:grant-type:jwt-bearer"


def register(http, **metadata):
    return http.post("/oauth/register", json=METADATA | metadata)


def test_loopback_takes_any_port_and_apps_their_own_scheme(http, team):
    app = "cursor://anysphere.cursor-mcp/oauth/callback"
    client = OAuthClient(http, redirect_uris=[app, "http://localhost/callback"])
    person = Person(team)
    for uri in (app, "http://localhost:53124/callback"):
        answer = client.consent(person, redirect_uri=uri)
        assert answer.headers["location"].startswith(uri)
        assert client.exchange(sent_back(answer)["code"], redirect_uri=uri).status_code == 200
    for uri in ("http://localhost:53124/other", "http://example.com:53124/callback"):
        assert client.ask(person, redirect_uri=uri).status_code == 400


def test_grant_types_that_we_lack_are_dropped_and_a_name_is_optional(http):
    answer = register(http, client_name=None, grant_types=["authorization_code", JWT_BEARER]).json()
    assert answer["grant_types"] == ["authorization_code", "refresh_token"]
    assert answer["client_name"] == "OAuth client"


def test_a_name_becomes_one_short_visible_line(http):
    name = register(http, client_name="Evil\n\u202eapp\0" + "x" * 500).json()["client_name"]
    assert name == "Evil app " + "x" * 91


@pytest.mark.parametrize(
    "uris",
    [
        [],
        None,
        [7],
        ["http://example.com/callback"],
        ["http://example.com\\@localhost/"],
        ["javascript://localhost/%0aalert(1)"],
        ["https://a.example/one https://b.example/two"],
        ["https://a.example/#part"],
        ["https://[broken/"],
    ],
)
def test_unsafe_redirects_are_refused(http, uris):
    response = register(http, redirect_uris=uris)
    assert (response.status_code, response.json()["error"]) == (400, "invalid_redirect_uri")


@pytest.mark.parametrize(
    "metadata",
    [
        {"grant_types": ["client_credentials"]},
        {"grant_types": "authorization_code"},
        {"client_name": 5},
        {"token_endpoint_auth_method": ["none"]},
    ],
)
def test_unusable_metadata_is_refused(http, metadata):
    assert register(http, **metadata).json()["error"] == "invalid_client_metadata"


def test_registration_is_rate_limited(http, clock):
    clock(days=400)  # A minute in which no other test has registered.
    answers = [register(http) for _ in range(2 * endpoints.REGISTRATIONS_A_MINUTE + 1)]
    refusal = next(answer for answer in answers if answer.status_code != 201)
    assert refusal.status_code == 429
    assert 0 < int(refusal.headers["retry-after"]) <= 60


@pytest.mark.parametrize(
    "extra",
    [
        {"grant_types": ["authorization_code", "refresh_token", JWT_BEARER]},
        {
            "token_endpoint_auth_method": "private_key_jwt",
            "token_endpoint_auth_methods_supported": ["none", "private_key_jwt"],
        },
    ],
)
def test_a_client_may_be_known_by_its_metadata_document(http, team, monkeypatch, extra):
    """The toolkit fetches only from public hosts, so its download is stood in for."""
    url = f"https://client.example/{team.id}.json"
    document = {"client_id": url, "client_name": "Published", "redirect_uris": [REDIRECT]} | extra
    monkeypatch.setattr(cimd.SafeMetadataFetcher, "fetch", lambda _, __: (document, 600))
    client, person = OAuthClient(http, client_id=url), Person(team)
    assert "published by <strong>client.example</strong>" in client.ask(person).text
    assert client.refresh(client.connect(person)).status_code == 200


def test_with_documents_off_none_is_offered_or_fetched(http, team, monkeypatch):
    fetched = []
    monkeypatch.setattr(cimd.SafeMetadataFetcher, "fetch", lambda _, url: fetched.append(url))
    monkeypatch.setattr(oauth2_settings, "CIMD_ENABLED", False)
    metadata = http.get("/.well-known/oauth-authorization-server").json()
    assert not metadata["client_id_metadata_document_supported"]
    client = OAuthClient(http, client_id="https://client.example/off.json")
    assert (client.ask(Person(team)).status_code, fetched) == (400, [])


def test_clients_that_nobody_uses_are_pruned(http, team, clock):
    unused, used = OAuthClient(http), OAuthClient(http)
    tokens = used.connect(Person(team))
    clock(days=80)
    used.refresh(tokens)
    clock(days=20)
    tasks.prune_credentials()
    left = Application.objects.filter(client_id__in=[unused.id, used.id])
    assert [application.client_id for application in left] == [used.id]

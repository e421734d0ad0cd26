"""Every name here resolves to loopback, so a broken guard could reach only the test's server."""

import ssl
from datetime import UTC, datetime

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from accounts.base.errors import Invalid
from memory.webhooks import addresses, sending
from memory.webhooks.endpoints import NewWebhook
from tests.receiver import Receiver, deliver

NAME = "hooks.example.test"


@pytest.fixture
def looked_up(monkeypatch):
    names = []
    monkeypatch.setattr(sending, "resolve", lambda name: names.append(name) or ["127.0.0.1"])
    return names


def error_of_a_test(owner, receiver):
    owner.post(f"{receiver.path}/test")
    deliver()
    return owner.get(f"{receiver.path}/deliveries")["results"][0]["attempts"][0]["error"]


def test_a_name_that_leads_inside_is_refused_when_connecting(owner, receiver, looked_up, settings):
    host = f"{NAME}:{receiver.server_port}"
    receiver.subscribe(owner, url=f"http://{host}/in")
    assert error_of_a_test(owner, receiver) is None
    [(headers, _)] = receiver.requests
    assert (headers["Host"], looked_up) == (host, [NAME])

    settings.WEBHOOK_NETWORKS = []

    assert error_of_a_test(owner, receiver) == f"{addresses.NOT_PUBLIC}."
    assert len(receiver.requests) == 1


def test_one_forbidden_address_among_a_names_refuses_all(owner, receiver, monkeypatch):
    monkeypatch.setattr(sending, "resolve", lambda _: ["127.0.0.1", "::ffff:127.0.0.1"])
    receiver.subscribe(owner, url=f"http://{NAME}:{receiver.server_port}/")

    assert error_of_a_test(owner, receiver) == f"{addresses.NOT_PUBLIC}."
    assert receiver.requests == []


def test_neither_a_redirect_nor_a_proxy_is_followed(owner, receiver, monkeypatch):
    with Receiver() as elsewhere:
        monkeypatch.setenv("HTTP_PROXY", elsewhere.url)
        receiver.status, receiver.headers = 307, {"Location": elsewhere.url}
        receiver.subscribe(owner)

        assert "redirects are not followed" in error_of_a_test(owner, receiver)
        assert elsewhere.requests == []


def test_the_certificate_is_checked_against_the_name(
    owner, receiver, looked_up, monkeypatch, tmp_path
):
    pem = tmp_path / "own.pem"
    pem.write_bytes(self_signed(NAME))
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    tls.load_cert_chain(pem)
    with Receiver(tls) as secure:
        secure.subscribe(owner, url=f"https://{NAME}:{secure.server_port}/")
        assert "certificate" in error_of_a_test(owner, secure)

        monkeypatch.setattr(sending, "_tls", lambda: ssl.create_default_context(cafile=pem))
        assert error_of_a_test(owner, secure) is None

        owner.ok("PATCH", secure.path, {"url": f"https://other.{NAME}:{secure.server_port}/"})
        assert "certificate" in error_of_a_test(owner, secure)


@pytest.mark.parametrize(
    "address",
    ["10.1.2.3", "192.168.0.7", "100.64.0.7", "169.254.0.7", "::1", "fe80::7", "64:ff9b::a01:203"],
)
def test_which_addresses_are_private(address):
    assert addresses.refusal("https", address) == addresses.NOT_PUBLIC


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        (f"{NAME}/in", "whole address"),
        ("https://", "whole address"),
        (f"https://{NAME}:99999/", "whole address"),
        ("https://a..test/", "whole address"),
        ("https://[broken/", "whole address"),
        (f"http://{NAME}/", "https://"),
        (f"ftp://{NAME}/", "https://"),
        (f"https://ana:secret@{NAME}/", "password"),
        ("https://127.0.0.1/", "private"),
        ("https://[::1]/", "private"),
    ],
)
def test_an_address_that_could_never_work_is_refused_when_it_is_saved(url, cause):
    with pytest.raises(Invalid, match=f"url: .*{cause}"):
        NewWebhook.parse({"url": url})


def self_signed(host):
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name.from_rfc4514_string(f"CN={host}")
    span = datetime(2020, 1, 1, tzinfo=UTC), datetime(2120, 1, 1, tzinfo=UTC)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, *span)
        .add_extension(x509.SubjectAlternativeName([x509.DNSName(host)]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    private = key.private_bytes(
        pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    return private + certificate.public_bytes(pem)

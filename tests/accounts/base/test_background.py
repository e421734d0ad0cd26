import json
import runpy
import socketserver
import ssl
import subprocess
import threading
from contextlib import suppress

import pytest
import redis
from django.conf import settings
from kombu.exceptions import OperationalError

from accounts.base import background
from teamlore import celery_app
from teamlore.settings import connections, service


@pytest.fixture
def broker(stack):
    with redis.from_url(settings.REDIS_URL) as client:
        client.flushall()
        yield client
        client.flushall()


def test_wake_ups_do_not_pile_up_in_front_of_scheduled_tasks(broker):
    for _ in range(50):
        background.wake("ingest.tasks.run_jobs")
    assert broker.llen("celery") == background.ENOUGH_WAITING


def test_a_wake_up_waits_for_a_worker_however_long_that_takes(broker):
    background.wake("ingest.tasks.run_jobs")
    assert json.loads(broker.lpop("celery"))["headers"]["expires"] is None


@pytest.fixture
def self_signed(tmp_path):
    """A server on loopback that only shakes hands. Yields its URL and its certificate."""
    key, certificate = tmp_path / "key", tmp_path / "certificate"
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=other"
    files = ["-keyout", key, "-out", certificate]
    subprocess.run([*request.split(), *files], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)

    class Handshake(socketserver.BaseRequestHandler):
        def handle(self):
            with suppress(OSError):
                context.wrap_socket(self.request, server_side=True).close()

    with socketserver.TCPServer(("127.0.0.1", 0), Handshake) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"rediss://127.0.0.1:{server.server_address[1]}/0", certificate
        server.shutdown()


@pytest.mark.parametrize(
    ("options", "fault"), [("", "self.signed certificate"), ("?ssl_ca_certs={}", "mismatch")]
)
def test_the_certificate_of_a_redis_with_tls_is_checked(self_signed, monkeypatch, options, fault):
    url = self_signed[0] + options.format(self_signed[1])
    monkeypatch.setattr(service, "REDIS_URL", url)
    use_ssl = runpy.run_path(connections.__file__)["CELERY_BROKER_USE_SSL"]
    with pytest.raises(OperationalError, match=fault):
        celery_app.connection_for_write(url, ssl=use_ssl).ensure_connection(max_retries=0)
    with pytest.raises(redis.ConnectionError, match=fault):
        redis.from_url(url, retry=None).ping()

"""Real Postgres, Redis, model and HTTP server.

Transactions are real too, and nothing is rolled back: each test works in teams of its own.
"""

import json
import shutil
import socket
import threading
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from ipaddress import ip_network

import httpx2
import pytest
import time_machine
import uvicorn
from django.conf import settings as django_settings
from django.db import connection
from hypothesis import settings as hypothesis_settings
from oauth2_provider.settings import oauth2_settings

from ingest.models import Ticket
from memory.models import UnlinkedEngram, WebhookLine
from memory.search import vectors
from memory.text.encoding.encoder import Encoder
from teamlore import demo
from teamlore.local import servers
from teamlore.local.supervisor import Supervisor
from tests import cluster
from tests.receiver import Receiver
from tests.support import TestTeam, use_downloads, wait_for

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")

SLOWEST = ("test_up.py", "test_permissions.py", "test_hosting.py")
SERVERS = {"stack", "up", "hosted"}
QUICK_WITH_SERVERS = ("test_remember.py", "test_queries.py")
NEVER_QUICK = ("test_quality.py", "test_releases.py")


def pytest_configure(config):
    config.addinivalue_line("markers", "quick: run by `make quick`")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        is_light = SERVERS.isdisjoint(item.fixturenames) and item.path.name not in NEVER_QUICK
        if is_light or item.path.name in QUICK_WITH_SERVERS:
            item.add_marker(pytest.mark.quick)
    # They go first, so that no process is left with one when the other has finished.
    items.sort(key=lambda item: item.path.name not in SLOWEST)


@pytest.fixture(scope="session", autouse=True)
def model_runs_once_for_each_text():
    """Tests write the same texts again and again, and the model always answers alike."""
    run = Encoder._run
    kept = lru_cache(maxsize=4096)(lambda encoder, ids: run(encoder, list(ids)))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Encoder, "_run", lambda encoder, ids: kept(encoder, tuple(ids)).copy())
        yield


@pytest.fixture(scope="session")
def stack(django_db_blocker):
    directory = django_settings.DATA_DIR
    use_downloads(directory)
    with Supervisor() as supervisor, django_db_blocker.unblock():
        cluster.make_migrated(directory)
        servers.start_postgres(directory, supervisor)
        servers.start_redis(directory, supervisor)
        vectors.ensure_index()
        yield supervisor
        connection.close()
        connection.close_pool()
    shutil.rmtree(directory.path)


@pytest.fixture(scope="session")
def http(stack):
    from teamlore.asgi import application

    listener = socket.create_server(("127.0.0.1", 0))
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    django_settings.PUBLIC_URL = f"http://127.0.0.1:{listener.getsockname()[1]}"
    oauth2_settings.OIDC_ISS_ENDPOINT = django_settings.PUBLIC_URL
    server = uvicorn.Server(uvicorn.Config(application, log_config=None, timeout_keep_alive=600))
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    thread.start()
    wait_for(lambda: server.started)
    with httpx2.Client(base_url=django_settings.PUBLIC_URL, timeout=60) as client:
        yield client
    server.should_exit = True
    thread.join()


@pytest.fixture
def team(http):
    yield TestTeam(http)
    Ticket.objects.all().delete()
    UnlinkedEngram.objects.all().delete()
    WebhookLine.objects.all().delete()


@pytest.fixture
def owner(team):
    return team.owner


@pytest.fixture
def outsider(http):
    return TestTeam(http).owner


@pytest.fixture
def receiver(settings):
    """On loopback, which the operator has allowed."""
    settings.WEBHOOK_NETWORKS = [ip_network("127.0.0.1")]
    with Receiver() as listening:
        yield listening


@pytest.fixture
def clock():
    """Moves this process's time, which the web server in its thread shares."""
    noon = datetime.now(UTC).replace(hour=12)
    with time_machine.travel(noon) as traveller:
        yield lambda **span: traveller.shift(timedelta(**span))


@pytest.fixture(scope="session")
def devteam():
    return json.loads(demo.DATA.read_text())

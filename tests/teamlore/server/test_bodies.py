"""Large imports, against a view that only measures what it is handed."""

import hashlib
import os
import socket
from contextlib import ExitStack

import pytest
from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.backends.db import SessionStore
from django.http import JsonResponse
from django.urls import path
from django.views.decorators.csrf import csrf_exempt

from teamlore.server import bodies
from tests.support import fields_at_fault, wait_for

MIB = 2**20


@csrf_exempt
def measure(request):
    digest = hashlib.sha256(request.read()).hexdigest()
    names = os.fstat(request._stream.fileno()).st_nlink
    return JsonResponse({"digest": digest, "names": names, "size": request.META["CONTENT_LENGTH"]})


urlpatterns = [path("api/v1/import", measure)]


@pytest.fixture(autouse=True)
def small_limits(settings):
    settings.ROOT_URLCONF = __name__
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE, settings.IMPORT_MAX_BYTES = MIB, 3 * MIB


def begin_upload(caller):
    client = socket.create_connection(("127.0.0.1", caller.http.base_url.port))
    head = f"POST /api/v1/import HTTP/1.1\r\nHost: localhost\r\nContent-Length: {3 * MIB}\r\n"
    client.sendall(f"{head}Authorization: Bearer {caller.key}\r\n\r\n".encode() + bytes(2 * MIB))
    return client


@pytest.mark.parametrize("chunked", [False, True])
def test_a_large_import_arrives_whole_in_a_file_with_no_name(owner, chunked):
    data = os.urandom(3 * MIB)
    answer = owner.ok("POST", "/import", content=iter([data]) if chunked else data)
    assert answer == {"digest": hashlib.sha256(data).hexdigest(), "names": 0, "size": str(3 * MIB)}


@pytest.mark.parametrize(("route", "size"), [("/import", 3 * MIB), ("/ingest", MIB)])
def test_a_body_over_its_routes_limit_is_refused(owner, route, size):
    for content in (bytes(size + 1), iter([bytes(size + 1)])):
        assert fields_at_fault(owner.request("POST", route, content=content), 413) == ["body"]


def test_a_stranger_gets_no_disk(http):
    for headers in ({}, {"Authorization": "Bearer tl_unknown"}, {"Cookie": "sessionid=unknown1"}):
        response = http.post("/api/v1/import", content=bytes(2 * MIB), headers=headers)
        assert response.status_code == 401


def test_someone_signed_in_to_the_dashboard_gets_the_disk(owner):
    session = SessionStore()
    session[SESSION_KEY] = str(owner.principal.user_id)
    session.save()
    headers = {"Cookie": f"sessionid={session.session_key}"}
    assert owner.http.post("/api/v1/import", content=bytes(2 * MIB), headers=headers).is_success


def test_one_team_cannot_take_every_place_on_disk(owner, outsider):
    with ExitStack() as uploads:
        for _ in range(2):
            uploads.enter_context(begin_upload(owner))
        wait_for(lambda: bodies.disk.taken == 2)
        assert owner.request("POST", "/import", content=bytes(2 * MIB)).status_code == 429
        outsider.ok("POST", "/import", content=bytes(2 * MIB))
    wait_for(lambda: bodies.disk.taken == bodies.memory.taken == 0)


def test_an_upload_that_stops_is_given_up(owner, monkeypatch):
    monkeypatch.setattr(bodies, "LONGEST_SILENCE_SECONDS", 0.3)
    with begin_upload(owner) as client:
        assert client.recv(100).startswith(b"HTTP/1.1 408")

"""Callers of the service, and other things that many tests need."""

import asyncio
import fcntl
import json
import os
import socket
import ssl
import subprocess
import sys
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, contextmanager

import httpx2
from django.conf import settings
from django.db import connection
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from accounts import keys, members, teams
from accounts.authentication import authenticate, principal_of_member
from accounts.models import Membership
from accounts.principal import Principal
from accounts.tenancy import enter_team
from ingest.documents.windows import USUAL_CHUNKS
from ingest.workers import indexing, linking, maintenance, running
from teamlore.local import programs
from tests.settings import DOWNLOADS

PROTOCOLS = ["auto", "legacy"]
TLS = ssl.create_default_context()  # Loading the certificates takes longer than a call does.


class Caller:
    """Someone with an API key. The named methods insist on success and return the JSON."""

    def __init__(self, http, key):
        self.http, self.key = http, key

    @property
    def principal(self):
        return authenticate(f"Bearer {self.key}")

    def request(self, method, path, body=None, *, headers=None, content=None, **params):
        headers = {
            "Authorization": f"Bearer {self.key}",
            "Content-Type": "application/json",
            **(headers or {}),
        }
        content = content if body is None else json.dumps(body)
        url = path if path.startswith("http") else f"/api/v1{path}"
        return self.http.request(
            method, url, content=content, headers=headers, params=params or None
        )

    def ok(self, method, path, body=None, **options):
        response = self.request(method, path, body, **options)
        assert response.is_success, response.text
        return response.json()

    def get(self, path, **params):
        return self.ok("GET", path, **params)

    def post(self, path, /, **body):
        return self.ok("POST", path, body)

    def remember(self, text, **fields):
        return self.post("/memories", text=text, **fields)

    def remember_all(self, memories, **shared):
        memories = [({"text": one} if isinstance(one, str) else one) | shared for one in memories]
        batches = (memories[start : start + 100] for start in range(0, len(memories), 100))
        return [one for b in batches for one in self.post("/memories/batch", memories=b)["results"]]

    def edit(self, memory, **fields):
        return self.ok("PATCH", f"/memories/{memory['id']}", fields)

    def forget(self, memory):
        return self.ok("DELETE", f"/memories/{memory['id']}")

    def reread(self, memory):
        return self.get(f"/memories/{memory['id']}")

    def feedback(self, memory, signal):
        return self.post(f"/memories/{memory['id']}/feedback", signal=signal)

    def review(self, action, *memories):
        return self.post("/review", action=action, ids=ids(memories))

    def inbox(self, **params):
        """Each waiting memory's reasons, by its id."""
        items = self.get("/review", **params)["results"]
        return {item["memory"]["id"]: [one["reason"] for one in item["concerns"]] for item in items}

    def last_change(self, memory):
        return self.get(f"/memories/{memory['id']}/history")["events"][0]["change"]

    def undo(self, change):
        return self.post(f"/changes/{change}/undo")

    def memories(self, **params):
        return self.get("/memories", **params)["results"]

    def recall(self, query, **fields):
        return self.post("/recall", query=query, **fields)["results"]

    def briefing(self, **fields):
        return self.post("/briefing", **fields)

    def ingest(self, text, **fields):
        """Submit, let the workers' code finish, and return the job."""
        job = self.post("/ingest", text=text, **fields)
        work()
        return self.get(f"/jobs/{job['id']}")

    def mcp(self, use, path="/mcp", mode="auto"):
        """Await `use(client)` with the official SDK's client."""

        async def run():
            async with mcp_client(str(self.http.base_url.join(path)), self.key, mode) as client:
                return await use(client)

        return asyncio.run(run())

    def call_tool(self, name, arguments=None, **options):
        return self.mcp(lambda client: client.call_tool(name, arguments or {}), **options)


class TestTeam:
    __test__ = False

    def __init__(self, http, plan="unlimited"):
        self.http = http
        self.model, key = teams.found_team(teams.NewTeam(name="Test", owner=an_email(), plan=plan))
        self.id = self.model.id
        self.owner = Caller(http, key)

    def member(self, role="member", **key_fields):
        new = members.NewMember(email=an_email(), role=role)
        membership = members.add_member(Principal.operator(self.id), new)
        scope = {"viewer": "read", "member": "write"}.get(role, "admin")
        return self._caller(principal_of_member(membership, "test"), scope=scope, **key_fields)

    def service(self, **key_fields):
        return self._caller(Principal.operator(self.id), service=True, **key_fields)

    def another_key(self, caller, **key_fields):
        membership = Membership.objects.get(team=self.model, user_id=caller.principal.user_id)
        return self._caller(principal_of_member(membership, "test"), **key_fields)

    def maintain(self):
        maintenance.maintain(self.id)

    def entered(self):
        return enter_team(self.id)

    def _caller(self, principal, **key_fields):
        new = keys.NewKey.parse({"name": "agent"} | key_fields)
        return Caller(self.http, keys.create_key(principal, new).secret)


@asynccontextmanager
async def mcp_client(url, key, mode="auto"):
    headers = {"Authorization": f"Bearer {key}"}
    async with (
        httpx2.AsyncClient(headers=headers, timeout=60, verify=TLS) as http,
        Client(streamable_http_client(url, http_client=http), mode=mode) as client,
    ):
        yield client


def an_email():
    return f"{uuid.uuid4().hex[:12]}@example.com"


def texts(memories):
    return [memory["text"] for memory in memories]


def ids(things):
    return [thing["id"] for thing in things]


def fields_at_fault(response, status=400):
    assert response.status_code == status, response.text
    assert response.headers["content-type"] == "application/problem+json"
    return [error["field"] for error in response.json()["errors"]]


def work():
    """Do here what the workers would, until nothing is due."""
    while running.run_next_step():
        pass
    for team_id in linking.waiting_teams():
        while linking.link_batch(team_id):
            pass
    for team_id in indexing.waiting_teams():
        while indexing.index_window(team_id):
            pass


def in_parallel(function, arguments):
    def call(argument):
        try:
            return function(argument)
        finally:
            connection.close()

    with ThreadPoolExecutor(15) as pool:
        return list(pool.map(call, arguments))


def wait_for(condition, seconds=180):
    """Asking again at once would take the processor from what is waited for."""
    deadline = time.monotonic() + seconds
    while True:
        asked = time.monotonic()
        if result := condition():
            return result
        assert time.monotonic() < deadline, "Gave up waiting."
        time.sleep(min(0.05 + 10 * (time.monotonic() - asked), 0.3))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def use_downloads(directory):
    """Give a data directory the programs that earlier runs fetched."""
    DOWNLOADS.path.mkdir(parents=True, exist_ok=True)
    with DOWNLOADS.lock.open("w") as lock:  # Test processes start side by side.
        fcntl.flock(lock, fcntl.LOCK_EX)
        programs.install(DOWNLOADS.programs)
    directory.path.mkdir(exist_ok=True)
    directory.programs.symlink_to(DOWNLOADS.programs)


@contextmanager
def process(*arguments, **environment):
    """A real `teamlore` process on the tests' stack."""
    command = [sys.executable, "-m", "teamlore", *arguments]
    with subprocess.Popen(command, env=os.environ | environment) as child:
        try:
            yield child
        finally:
            child.kill()


def database_dump():
    """Every row of every team, as a superuser sees them."""
    directory = settings.DATA_DIR
    command = [directory.programs / "bin/pg_dump", "-h", directory.sockets, "-U", "postgres"]
    # Postings and vectors hold no text, and are most of the bulk.
    skipped = ["-T", "memory_posting", "-T", "memory_embedding"]
    return subprocess.check_output(
        [*command, *skipped, "--data-only", "teamlore"], text=True, stderr=subprocess.DEVNULL
    )


def long_text(steps, topic="service"):
    """A job reads it in this many steps, each of which finds one decision."""
    chunk = f"## Log\n```\n{'ok ' * 500}\n```\n"
    return "".join(
        f"# Part {n}\n\nWe decided that {topic} {n} runs on port {n}.\n{chunk * USUAL_CHUNKS}"
        for n in range(steps)
    )


def job_status(caller, job):
    return caller.get(f"/jobs/{job['id']}")["status"]

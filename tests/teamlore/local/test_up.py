"""`teamlore up` as a user runs it: its own servers, a real worker, and real signals."""

import json
import os
import re
import shutil
import signal
import socket
import stat
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import httpx2
import pytest
from django.conf import settings

from teamlore.local.directory import DataDirectory
from tests.support import Caller, free_port, long_text, texts, use_downloads, wait_for

COMMAND = [sys.executable, "-m", "teamlore"]


class Up:
    def __init__(self, directory):
        self.directory, self.port, self.process = directory, free_port(), None
        self.http = httpx2.Client(base_url=f"http://127.0.0.1:{self.port}", timeout=60)
        inherited = {"DATABASE_URL", "REDIS_URL", "TEAMLORE_SECRET_KEY"}
        self.env = {name: value for name, value in os.environ.items() if name not in inherited}
        self.env |= {"TEAMLORE_DATA_DIR": str(directory.path), "TEAMLORE_WEB_PROCESSES": "1"}

    def start(self, *options, **env):
        log = self.directory.path / "output"
        with log.open("w") as output:
            command = [*COMMAND, "up", f"--port={self.port}", *options]
            self.process = subprocess.Popen(
                command, env=self.env | env, stdout=output, stderr=output
            )
        wait_for(lambda: "is running" in log.read_text() or self.process.poll() is not None)
        assert self.process.poll() is None, log.read_text()
        return log.read_text()

    def run(self, *arguments, **env):
        return subprocess.run(
            [*COMMAND, *arguments], env=self.env | env, capture_output=True, text=True
        )

    def children(self):
        listing = subprocess.check_output(["ps", "-A", "-ww", "-o", "ppid=,pid=,args="], text=True)
        rows = (line.split(maxsplit=2) for line in listing.splitlines())
        return {int(pid): args for parent, pid, args in rows if int(parent) == self.process.pid}

    def answers(self):
        with suppress(httpx2.TransportError):
            return self.http.get("/readyz").json()["status"] == "ready"
        return False


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True)
    return state.stdout.strip()[:1] not in ("", "Z")


def refusal(result):
    assert result.returncode == 1
    return result.stderr.splitlines()[-1]


@pytest.fixture
def up():
    # Not pytest's own folder, which is closed to the account that runs Postgres for root.
    up = Up(DataDirectory(Path(tempfile.mkdtemp(prefix="teamlore up ")).resolve()))
    use_downloads(up.directory)
    yield up
    if up.process:
        up.process.terminate()
        up.process.wait()
    shutil.rmtree(up.directory.sockets, ignore_errors=True)
    shutil.rmtree(up.directory.path)


def test_it_runs_the_loop_survives_crashes_and_stops_cleanly(up):
    printed = up.start()
    agent = Caller(up.http, re.search(r"TEAMLORE_KEY=(tl_\w+)", printed)[1])
    assert f"claude mcp add --transport http teamlore {up.http.base_url}/mcp" in printed
    assert not up.directory.path.stat().st_mode & stat.S_IRWXO
    assert stat.S_IMODE(up.directory.sockets.stat().st_mode) == 0o700
    assert "already running" in refusal(up.run("up", f"--port={free_port()}"))
    made = json.loads(up.run("createteam", "Second", "--owner", "a@example.com", "--json").stdout)
    assert Caller(up.http, made["api_key"]).memories() == []

    agent.call_tool("remember", {"text": "Staging runs Postgres 16."})
    wait_for(lambda: len(up.children()) == 5)
    for pid in (before := up.children()):
        os.kill(pid, signal.SIGKILL)
    wait_for(lambda: len(up.children().keys() - before.keys()) == 5 and up.answers())

    document = long_text(5)
    job = f"/jobs/{agent.call_tool('ingest', {'text': document}).structured_content['id']}"
    wait_for(lambda: agent.get(job)["progress"] > 0)
    children, secret_key = up.children(), up.directory.secret_key.read_text()
    up.process.kill()
    wait_for(lambda: not any(map(is_running, children)), seconds=10)
    assert not up.answers()

    nowhere = f"http://127.0.0.1:{free_port()}"
    assert "tl_" not in up.start(HTTPS_PROXY=nowhere, HF_ENDPOINT=nowhere)
    assert up.directory.secret_key.read_text() == secret_key
    wait_for(lambda: agent.get(job)["status"] == "completed", seconds=120)
    extracted = texts(agent.get(job)["memories"])
    assert len(extracted) == len(set(extracted)) == 5
    assert agent.recall("which Postgres is on staging?")[0]["text"] == "Staging runs Postgres 16."

    children = up.children()
    up.process.send_signal(signal.SIGINT)
    assert up.process.wait(60) == 0
    assert not any(map(is_running, children))
    assert not (up.directory.cluster / "postmaster.pid").exists()
    assert "Traceback" not in (up.directory.path / "output").read_text()
    assert "teamlore up" in refusal(up.run("listkeys", "second"))


def test_it_uses_the_given_servers_and_public_url(up, owner):
    given = {"DATABASE_URL": settings.DATA_DIR.database_url, "REDIS_URL": settings.REDIS_URL}
    up.start("--public-url=https://lore.example.com", TEAMLORE_WEB_PROCESSES="2", **given)
    assert not up.directory.cluster.exists()
    assert not up.directory.sockets.exists()
    agent = Caller(up.http, owner.key)
    agent.remember_all(["One.", "Two."])
    page = agent.ok("GET", "/memories", headers={"Host": "lore.example.com"}, limit=1)
    assert page["next"].startswith("https://lore.example.com/api/v1/memories?")
    listening = f":{up.port:04X} 00000000:0000 0A"
    wait_for(lambda: Path("/proc/net/tcp").read_text().count(listening) == 2)


def test_a_taken_port_gets_one_sentence(up):
    with socket.create_server(("127.0.0.1", up.port)):
        result = up.run("up", f"--port={up.port}")
    assert result.stderr == f"Port {up.port} is already in use; choose another with --port.\n"


def test_a_failed_download_of_the_servers_gets_one_sentence(up):
    up.directory.programs.unlink()
    result = up.run(
        "up", f"--port={up.port}", HTTPS_PROXY=f"http://127.0.0.1:{free_port()}", NO_PROXY=""
    )
    assert refusal(result).startswith("Could not download PostgreSQL")
    assert "Traceback" not in result.stderr


def test_a_failed_download_of_the_model_gets_one_sentence(up):
    offline = {"HF_ENDPOINT": f"http://127.0.0.1:{free_port()}", "TEAMLORE_MODEL_DIR": ""}
    result = up.run("up", f"--port={up.port}", **offline)
    assert result.stderr.startswith("Could not download the embedding model")
    assert len(result.stderr.splitlines()) == 1


def test_serving_other_machines_needs_their_url(up):
    assert "--public-url" in refusal(up.run("up", "--host=0.0.0.0"))

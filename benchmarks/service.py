"""A throw-away Teamlore for benchmarks, and a lean HTTP client for it."""

import http.client
import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import django

from teamlore.local.directory import DataDirectory


class Api:
    """One kept-alive connection, so that timings hold little of the client's own work."""

    def __init__(self, port: int, key: str) -> None:
        self.port, self.key = port, key
        self._connection = http.client.HTTPConnection("127.0.0.1", port)
        self._headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
        self._headers["Accept"] = "application/json, text/event-stream"

    def send(self, method: str, path: str, body: bytes | None = None) -> Any:
        return self._request(method, f"/api/v1{path}", body)

    def call_tool(self, name: str, /, **arguments: Any) -> Any:
        call = {"method": "tools/call", "params": {"name": name, "arguments": arguments}}
        body = json.dumps({"jsonrpc": "2.0", "id": 1} | call).encode()
        result = self._request("POST", "/mcp", body)["result"]
        if result.get("isError"):
            raise RuntimeError(result["content"])
        return result

    def _request(self, method: str, path: str, body: bytes | None) -> Any:
        try:
            self._connection.request(method, path, body, self._headers)
            response = self._connection.getresponse()
        except (http.client.RemoteDisconnected, BrokenPipeError):  # It had been idle for long.
            self._connection.close()
            return self._request(method, path, body)
        content = response.read()
        if response.status >= 400:
            raise RuntimeError(content.decode())
        return json.loads(content)

    def post(self, path: str, /, **body: Any) -> Any:
        return self.send("POST", path, json.dumps(body).encode())

    def remember_all(self, memories: Sequence[dict[str, Any]], **shared: Any) -> list[str]:
        batches = (memories[start : start + 100] for start in range(0, len(memories), 100))
        return [
            written["id"]
            for batch in batches
            for written in self.post("/memories/batch", memories=[one | shared for one in batch])[
                "results"
            ]
        ]

    def finished(self, job: dict[str, Any]) -> dict[str, Any]:
        while job["status"] in ("queued", "running"):
            time.sleep(min(0.02 * job["chunks"], 0.5))
            job = self.send("GET", f"/jobs/{job['id']}")
        return job


class Service:
    def __init__(self, port: int, pid: int) -> None:
        self.port, self._pid = port, pid

    def new_team(self) -> Api:
        from accounts import teams

        new = teams.NewTeam(name="Benchmark", owner="owner@example.com", plan="unlimited")
        return Api(self.port, teams.found_team(new)[1])

    def megabytes(self, command: str) -> float:
        """The resident memory of the largest process that runs `teamlore <command>`."""
        listing = subprocess.check_output(["ps", "-A", "-ww", "-o", "ppid=,rss=,args="], text=True)
        rows = (line.split(maxsplit=2) for line in listing.splitlines())
        kilobytes = [
            int(rss)
            for ppid, rss, args in rows
            if int(ppid) == self._pid and command in args.split()
        ]
        return max(kilobytes) / 1024

    def wait_for_workers(self) -> None:
        from memory.models import UnlinkedEngram

        while UnlinkedEngram.objects.exists():
            time.sleep(0.2)

    def settle(self) -> None:
        """Wait for background work, and vacuum as autovacuum soon would."""
        from django.conf import settings

        from teamlore.local.servers import connect_as_superuser

        self.wait_for_workers()
        with connect_as_superuser(settings.DATA_DIR, "teamlore") as database:
            database.execute("VACUUM ANALYZE")
            database.execute("CHECKPOINT")


@contextmanager
def running_service() -> Iterator[Service]:
    """Run `teamlore up` in a temporary folder, and set this process's Django up against it."""
    for name in ("DATABASE_URL", "REDIS_URL"):
        os.environ.pop(name, None)
    with _temporary_directory() as directory, up(directory) as service:
        os.environ["TEAMLORE_DATA_DIR"] = str(directory.path)
        django.setup()
        yield service


def copy_data(directory: DataDirectory) -> None:
    """For a second service with the data as it is now, so that two states can be timed in turns."""
    from django.conf import settings

    original = settings.DATA_DIR
    source = ["--host", original.sockets, "--username", "postgres", "--checkpoint", "fast"]
    subprocess.run(
        [original.programs / "bin/pg_basebackup", *source, "-D", directory.cluster], check=True
    )
    directory.path.chmod(0o755)
    owner = original.cluster.stat()
    for path in [directory.cluster, *directory.cluster.rglob("*")]:
        os.chown(path, owner.st_uid, owner.st_gid)


@contextmanager
def _temporary_directory() -> Iterator[DataDirectory]:
    with tempfile.TemporaryDirectory(prefix="teamlore-benchmark-") as name:
        yield DataDirectory(Path(name).resolve())


@contextmanager
def up(directory: DataDirectory, python: str = sys.executable) -> Iterator[Service]:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    command = [python, "-m", "teamlore", "up", f"--port={port}"]
    environment = os.environ | {"TEAMLORE_DATA_DIR": str(directory.path)}
    # Away from the checkout, which would take the place of another Python's own Teamlore.
    with subprocess.Popen(
        command, env=environment, cwd="/", stdout=subprocess.PIPE, text=True
    ) as stack:
        try:
            if not any("is running" in line for line in stack.stdout or ()):
                raise SystemExit("The service did not start.")
            yield Service(port, stack.pid)
        finally:
            stack.send_signal(signal.SIGINT)

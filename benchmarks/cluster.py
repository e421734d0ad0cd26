"""The service as it is hosted, on loopback: two web processes, two workers and beat."""

import os
import secrets
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import django
import psycopg
from prometheus_client.parser import text_string_to_metric_families

from teamlore.local import servers
from teamlore.local.directory import DataDirectory
from teamlore.local.supervisor import Child, Supervisor

WEBS = ("web 1", "web 2")
WORKERS = ("worker 1", "worker 2")
_TEAMLORE = (sys.executable, "-m", "teamlore")


class Cluster:
    """Nothing restarts a process but the benchmark, so one that dies of another's fault shows."""

    def __init__(self, directory: DataDirectory, supervisor: Supervisor) -> None:
        self.directory = directory
        self.ports = [_free_port() for _ in WEBS]
        self._metrics_ports = {name: _free_port() for name in (*WEBS, *WORKERS, "beat")}
        servers.start_postgres(directory, supervisor)
        servers.start_redis(directory, supervisor)
        subprocess.run([*_TEAMLORE, "prepare"], check=True)
        commands = {name: [name.split()[0]] for name in (*WORKERS, "beat")} | {
            name: ["serve", f"--port={port}"] for name, port in zip(WEBS, self.ports, strict=True)
        }
        for name, arguments in commands.items():
            command = [*_TEAMLORE, *arguments, f"--metrics-port={self._metrics_ports[name]}"]
            supervisor.start(Child(name, command, dict(os.environ), directory.logs / name))
        self.children = {child.name: child for child in supervisor.children}
        deadline = time.monotonic() + 120
        while not all(map(self.is_up, (*WEBS, *WORKERS))):
            if self.dead() or time.monotonic() > deadline:
                raise SystemExit(f"The service did not start.\n{self.logs()}")
            time.sleep(0.2)

    def new_key(self, number: int) -> str:
        """Of a new team with no rate limit, so that only overload can refuse it."""
        from accounts import teams

        new = teams.NewTeam(name=f"Team {number}", owner=f"{number}@example.com", plan="unlimited")
        return teams.found_team(new)[1]

    def database(self) -> psycopg.Connection:
        return servers.connect_as_superuser(self.directory, "teamlore")

    def is_up(self, name: str) -> bool:
        with suppress(OSError):
            if name in WEBS:
                return '"ready"' in _get(self.ports[WEBS.index(name)], "/readyz")
            if name in WORKERS:
                return self.metric(name, "teamlore_tasks_total") > 0
            return name != "PostgreSQL" or servers.postgres_answers(self.directory)
        return False

    def dead(self) -> list[str]:
        return [name for name, child in self.children.items() if child.has_ended]

    def metric(self, process: str, name: str) -> float:
        """Summed over its labels."""
        families = text_string_to_metric_families(_get(self._metrics_ports[process], "/metrics"))
        return sum(one.value for family in families for one in family.samples if one.name == name)

    def megabytes(self, name: str) -> float:
        command = ["ps", "-o", "rss=", "-p", str(self.children[name].process.pid)]
        return int(subprocess.check_output(command)) / 1024

    def wait_until_idle(self, seconds: float) -> bool:
        deadline = time.monotonic() + seconds
        while self.metric(WEBS[0], "teamlore_queue_depth"):
            if time.monotonic() > deadline:
                return False
            time.sleep(0.5)
        return True

    def logs(self) -> str:
        return "".join((self.directory.logs / name).read_text() for name in self._metrics_ports)


@contextmanager
def running_cluster(keep_logs: Path | None) -> Iterator[Cluster]:
    with tempfile.TemporaryDirectory(prefix="teamlore-benchmark-") as name, Supervisor() as watcher:
        directory = DataDirectory(Path(name).resolve())
        os.environ.update(
            DATABASE_URL=directory.database_url,
            REDIS_URL=directory.redis_url,
            TEAMLORE_DATA_DIR=str(directory.path),
            TEAMLORE_SECRET_KEY=secrets.token_hex(32),
        )
        django.setup()
        cluster = Cluster(directory, watcher)
        try:
            yield cluster
        finally:
            if keep_logs:
                keep_logs.write_text(cluster.logs())


def conclude(guarantees: dict[str, bool]) -> None:
    print()
    for guarantee, held in guarantees.items():
        print(f"{'held  ' if held else 'FAILED'}  {guarantee}")
    raise SystemExit(not all(guarantees.values()))


def _get(port: int, path: str) -> str:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(f"http://127.0.0.1:{port}{path}", timeout=30) as response:
        return response.read().decode()


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]

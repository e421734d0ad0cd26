"""The service as it is hosted, on loopback: two web processes, two workers and beat."""

import argparse
import json
import os
import secrets
import signal
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Generic, TypeVar

import django
import psycopg
from prometheus_client.parser import text_string_to_metric_families

from teamlore.local import servers
from teamlore.local.directory import DataDirectory
from teamlore.local.supervisor import Child, Supervisor

WEBS = ("web 1", "web 2")
WORKERS = ("worker 1", "worker 2")
PROCESSES = (*WEBS, *WORKERS, "beat")
PATIENCE_SECONDS = 300

direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Stores:
    """One Postgres and one Redis, as `teamlore up` has."""

    def __init__(self, directory: DataDirectory) -> None:
        self.directory = directory

    def start(self, supervisor: Supervisor) -> dict[str, str]:
        """Gives the settings by which the service finds them."""
        servers.start_postgres(self.directory, supervisor)
        servers.start_redis(self.directory, supervisor)
        return {"DATABASE_URL": self.directory.database_url, "REDIS_URL": self.directory.redis_url}

    def connect(self) -> psycopg.Connection:
        return servers.connect_as_superuser(self.directory, "teamlore")


T = TypeVar("T")
S = TypeVar("S", bound=Stores)


class Cluster(Generic[S]):
    """Nothing restarts a process but the benchmark, so one that dies of another's fault shows."""

    def __init__(self, stores: S, supervisor: Supervisor, python: str) -> None:
        self.stores, self.directory, self.python = stores, stores.directory, python
        self.ports = [free_port() for _ in WEBS]
        self._metrics_ports = {name: free_port() for name in PROCESSES}
        self.run("prepare")
        for name in PROCESSES:
            log = self.directory.logs / name
            supervisor.start(Child(name, self._command(name), dict(os.environ), log))
        self.children = {child.name: child for child in supervisor.children}
        wait_until(lambda: self.dead() or all(map(self.is_up, PROCESSES)), "the service")
        if self.dead():
            raise SystemExit(f"The service did not start.\n{self.logs()}")

    def run(self, *arguments: str) -> str:
        command = [self.python, "-m", "teamlore", *arguments]
        return subprocess.check_output(command, cwd="/", text=True)

    def start(self, name: str) -> None:
        """Again, and with the present `python`. One that finds no database at first exits."""
        child = self.children[name]
        child.command = self._command(name)

        def is_started() -> bool:
            if child.has_ended:
                child.stop()
                child.start()
            return self.is_up(name)

        wait_until(is_started, name)

    def new_key(self, number: int) -> str:
        """Of a new team with no rate limit, so that only overload can refuse it."""
        new = {"name": f"Team {number}", "owner": f"{number}@example.com", "plan": "unlimited"}
        if self.python != sys.executable:  # This code does not know another release's tables.
            options = (f"--{name}={new[name]}" for name in ("owner", "plan"))
            return json.loads(self.run("createteam", new["name"], *options, "--json"))["api_key"]
        from accounts import teams

        return teams.found_team(teams.NewTeam.parse(new))[1]

    def database(self) -> psycopg.Connection:
        return self.stores.connect()

    def is_up(self, name: str) -> bool:
        with suppress(OSError):
            if name in WEBS:
                return '"ready"' in _get(self.ports[WEBS.index(name)], "/readyz")
            return self.metric(name, "teamlore_tasks_total") > 0 or name not in WORKERS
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
        return "".join((self.directory.logs / name).read_text() for name in PROCESSES)

    def _command(self, name: str) -> list[str]:
        own = (
            ["serve", f"--port={self.ports[WEBS.index(name)]}"]
            if name in WEBS
            else name.split()[:1]
        )
        return [self.python, "-m", "teamlore", *own, f"--metrics-port={self._metrics_ports[name]}"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--keep-logs", type=Path, metavar="FOLDER")
    parser.add_argument(
        "--downloads", type=Path, metavar="FOLDER", help="A data directory to borrow them from."
    )


@contextmanager
def running_cluster(
    options: argparse.Namespace, kind: type[S], python: str = sys.executable
) -> Iterator[Cluster[S]]:
    with tempfile.TemporaryDirectory(prefix="teamlore-benchmark-") as name, Supervisor() as watcher:
        directory = DataDirectory(Path(name).resolve())
        if options.downloads:
            directory.programs.symlink_to(options.downloads.resolve() / directory.programs.name)
            directory.models.symlink_to(options.downloads.resolve() / directory.models.name)
        if options.keep_logs:
            options.keep_logs.mkdir(parents=True, exist_ok=True)
            directory.logs.symlink_to(options.keep_logs.resolve())
        stores = kind(directory)
        os.environ.update(
            stores.start(watcher),
            TEAMLORE_DATA_DIR=str(directory.path),
            TEAMLORE_SECRET_KEY=secrets.token_hex(32),
            TEAMLORE_WEBHOOK_NETWORKS="127.0.0.1/32",
        )
        django.setup()
        yield Cluster(stores, watcher, python)


def conclude(guarantees: dict[str, bool]) -> None:
    print()
    for guarantee, held in guarantees.items():
        print(f"{'held  ' if held else 'FAILED'}  {guarantee}")
    raise SystemExit(not all(guarantees.values()))


def wait_until(find: Callable[[], T | None], what: str) -> T:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := find()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Gave up waiting for {what}.")
        time.sleep(0.5)
    return found


def signal_family(pid: int, number: signal.Signals) -> None:
    """With its children, so that Postgres's backends get no chance to finish either."""
    with suppress(ProcessLookupError):
        os.kill(pid, signal.SIGSTOP)  # Or it could start another meanwhile.
    listing = subprocess.check_output(["ps", "-A", "-o", "ppid=,pid="], text=True)
    rows = (map(int, line.split()) for line in listing.splitlines())
    for member in [*(child for parent, child in rows if parent == pid), pid]:
        with suppress(ProcessLookupError):
            os.kill(member, number)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def _get(port: int, path: str) -> str:
    with direct.open(f"http://127.0.0.1:{port}{path}", timeout=30) as response:
        return response.read().decode()

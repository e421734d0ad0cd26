"""deploy/patroni on loopback: etcd and two nodes, which the service reaches through proxies."""

import asyncio
import base64
import json
import os
import secrets
import shutil
import signal
import subprocess
import urllib.request
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import psycopg

from benchmarks.cluster import Stores, direct, free_port, signal_family, wait_until
from benchmarks.proxy import Proxy
from teamlore.local import servers
from teamlore.local.account import Account
from teamlore.local.directory import DataDirectory
from teamlore.local.supervisor import Child, Supervisor

DEPLOY = Path(__file__).parent.parent / "deploy"


class Node:
    def __init__(self, name: str, directory: DataDirectory, shared: dict[str, str]) -> None:
        self.name, self.port, self.api_port = name, free_port(), free_port()
        self.proxy = Proxy(partial(asyncio.open_connection, "127.0.0.1", self.port))
        account, folder = Account.for_servers(), directory.path / name
        account.make_private(folder)
        self._data = folder / "data"
        environment = shared | {
            "HOME": str(folder),
            "PATRONI_NAME": name,
            "PATRONI_POSTGRESQL_DATA_DIR": str(self._data),
            "PATRONI_POSTGRESQL_BIN_DIR": str(directory.programs / "bin"),
        }
        for part, port in (("POSTGRESQL", self.port), ("RESTAPI", self.api_port)):
            for setting in ("LISTEN", "CONNECT_ADDRESS"):
                environment[f"PATRONI_{part}_{setting}"] = f"127.0.0.1:{port}"
        command = [_program("patroni"), shutil.copy(DEPLOY / "patroni/patroni.yml", folder)]
        log = directory.logs / name
        self.patroni = Child(name, command, environment, log, options=account.process_options)

    def signal(self, number: signal.Signals, *, patroni_too: bool = True) -> None:
        """With Patroni too, it is as if the whole machine had failed."""
        if patroni_too and self.patroni.process:
            self.patroni.process.send_signal(number)
        with suppress(FileNotFoundError, IndexError):
            signal_family(int((self._data / "postmaster.pid").read_text().split()[0]), number)

    def says(self, path: str) -> bool:
        """Patroni answers such as /primary and /sync with 200 or 503."""
        with suppress(OSError):
            direct.open(f"http://127.0.0.1:{self.api_port}{path}", timeout=2).close()
            return True
        return False


class Replicated(Stores):
    def start(self, supervisor: Supervisor) -> dict[str, str]:
        servers.start_redis(self.directory, supervisor)
        redis = Proxy(partial(asyncio.open_unix_connection, self.directory.sockets / "redis.sock"))
        self._password = secrets.token_hex(16)
        shared = {"PATH": os.defpath, "PATRONI_ETCD3_HOSTS": self._start_etcd(supervisor)}
        shared["PATRONI_RESTAPI_USERNAME"] = "patroni"
        for role in ("SUPERUSER", "REPLICATION", "RESTAPI"):
            shared[f"PATRONI_{role}_PASSWORD"] = self._password
        self.nodes = [Node(name, self.directory, shared) for name in ("db1", "db2")]
        self.proxies = [redis, *(node.proxy for node in self.nodes)]
        for node in self.nodes:
            supervisor.start(node.patroni)
        self._create_database(self.pair()[0])
        hosts = ",".join(f"127.0.0.1:{node.proxy.port}" for node in self.nodes)
        return {
            "DATABASE_URL": f"postgresql://teamlore:{self._password}@{hosts}/teamlore",
            "REDIS_URL": f"redis://127.0.0.1:{redis.port}",
        }

    def connect(self) -> psycopg.Connection:
        return psycopg.connect(self._administrator_url(self.pair()[0], "teamlore"), autocommit=True)

    def pair(self) -> tuple[Node, Node]:
        """The primary and its standby, once that is synchronous."""

        def found() -> tuple[Node, Node] | None:
            orders = ((self.nodes[0], self.nodes[1]), (self.nodes[1], self.nodes[0]))
            return next((o for o in orders if o[1].says("/sync") and self._has_standby(o[0])), None)

        return wait_until(found, "a primary with a synchronous standby")

    def switch_over(self, primary: Node, standby: Node) -> None:
        body = json.dumps({"leader": primary.name, "candidate": standby.name}).encode()
        user = base64.b64encode(f"patroni:{self._password}".encode()).decode()
        url, headers = f"http://127.0.0.1:{primary.api_port}/switchover", {}
        headers["Authorization"] = f"Basic {user}"
        with suppress(OSError):  # Patroni stops waiting after a few seconds, and goes on with it.
            direct.open(urllib.request.Request(url, body, headers), timeout=60).close()

    def _has_standby(self, node: Node) -> bool:
        """By Postgres's own account, since what Patroni knows may be a moment old."""
        query = "SELECT FROM pg_stat_replication WHERE sync_state = 'sync' AND state = 'streaming'"
        with (
            suppress(psycopg.OperationalError),
            psycopg.connect(self._administrator_url(node, "postgres"), connect_timeout=2) as server,
        ):
            return bool(server.execute(query).fetchall()) and node.says("/primary")
        return False

    def _administrator_url(self, node: Node, database: str) -> str:
        return f"postgresql://postgres:{self._password}@127.0.0.1:{node.port}/{database}"

    def _start_etcd(self, supervisor: Supervisor) -> str:
        clients, peers = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
        options: dict[str, Any] = {
            "data-dir": self.directory.path / "etcd",
            "listen-client-urls": clients,
            "advertise-client-urls": clients,
            "listen-peer-urls": peers,
            "initial-advertise-peer-urls": peers,
            "initial-cluster": f"default={peers}",
        }
        command = [_program("etcd"), *(f"--{name}={value}" for name, value in options.items())]
        supervisor.start(Child("etcd", command, {}, self.directory.logs / "etcd"))
        return clients.removeprefix("http://")

    def _create_database(self, primary: Node) -> None:
        psql = [self.directory.programs / "bin/psql", "--quiet", "--file", DEPLOY / "database.sql"]
        passwords = dict.fromkeys(["DATABASE_PASSWORD", "BACKUP_PASSWORD"], self._password)
        subprocess.run(
            [*psql, self._administrator_url(primary, "postgres")], env=passwords, check=True
        )


def _program(name: str) -> str:
    if found := shutil.which(name):
        return found
    raise SystemExit(f"Put {name} on the PATH; docs/benchmarks.md says where to get it.")

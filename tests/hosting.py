"""The service as deploy/ lays it out, in plain processes.

Postgres asks for passwords and is set up by an administrator who is no superuser, as a managed one
is. PgBouncer stands before it in transaction mode, with fewer connections than its clients have.
"""

import json
import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import httpx2
import yaml
from prometheus_client.parser import text_string_to_metric_families

from teamlore.local import servers
from teamlore.local.account import Account
from teamlore.local.supervisor import Child
from tests.support import TLS, Caller, free_port, use_downloads, wait_for

ROOT = Path(__file__).parent.parent
TEAMLORE = str(Path(sys.executable).with_name("teamlore"))
PASSWORD = "p@ss w0rd"


def entry_command(name):
    manifest = next(yaml.safe_load_all((ROOT / f"deploy/kubernetes/{name}.yaml").read_text()))
    return manifest["spec"]["template"]["spec"]["containers"][0]["args"]


class Hosted:
    def __init__(self, directory, supervisor):
        self.directory, self.supervisor = directory, supervisor
        self.children, self.metrics_ports = {}, {}
        use_downloads(directory)
        servers.start_postgres(directory, supervisor)
        servers.start_redis(directory, supervisor)
        self.postgres = supervisor.children[0]
        self._set_up_as_managed()
        settings = (ROOT / "deploy/kubernetes/settings.env").read_text().split()
        self.env = os.environ | dict(line.split("=") for line in settings)
        self.env |= {
            "DATABASE_URL": self._start_pgbouncer(),
            "REDIS_URL": directory.redis_url,
            "TEAMLORE_SECRET_KEY": secrets.token_hex(32),
            "TEAMLORE_DATA_DIR": str(directory.path),
        }

    def url(self, role, database="teamlore"):
        host = quote(str(self.directory.sockets), safe="")
        return f"postgresql://{role}:{quote(PASSWORD)}@{host}:5432/{database}"

    def superuser(self, database="teamlore"):
        return servers.connect_as_superuser(self.directory, database)

    def run(self, *arguments, **env):
        return subprocess.run(
            [TEAMLORE, *map(str, arguments)], env=self.env | env, capture_output=True, text=True
        )

    def succeed(self, *arguments, **env):
        result = self.run(*arguments, **env)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def start(self, name, *options, manifest=None, **env):
        """Later options override earlier ones, which moves every port to loopback."""
        port = self.metrics_ports[name] = free_port()
        options = [*options, "--metrics-host=127.0.0.1", f"--metrics-port={port}"]
        command = [TEAMLORE, *entry_command(manifest or name), *options]
        self.children[name] = Child(name, command, self.env | env, self.directory.logs / name)
        self.supervisor.start(self.children[name])

    def start_web(self, name, *options, **env):
        """Returns a client that sends what a TLS proxy would."""
        port = free_port()
        self.start(name, "--host=127.0.0.1", f"--port={port}", *options, manifest="web", **env)
        proxied = {"X-Forwarded-Proto": "https", "X-Forwarded-For": "127.0.0.1"}
        http = httpx2.Client(base_url=f"http://127.0.0.1:{port}", headers=proxied, timeout=60)
        wait_for(lambda: readiness(http) == "ready" or self.children[name].has_ended)
        assert not self.children[name].has_ended, self.log(name)
        return http

    def new_team(self, http, name):
        options = [f"--owner={name}@example.com", "--plan=unlimited", "--json"]
        return Caller(http, json.loads(self.succeed("createteam", name, *options))["api_key"])

    def log(self, name):
        return (self.directory.logs / name).read_text()

    def metrics(self, name):
        """Each sample's value, by its name and then its labels' values."""
        url = f"http://127.0.0.1:{self.metrics_ports[name]}/metrics"
        page = httpx2.get(url, timeout=60, verify=TLS).text
        return {
            (sample.name, *sample.labels.values()): sample.value
            for family in text_string_to_metric_families(page)
            for sample in family.samples
        }

    def _set_up_as_managed(self):
        with self.superuser("postgres") as server:
            server.execute("DROP DATABASE teamlore")
            server.execute("DROP ROLE teamlore")
            rights = "LOGIN CREATEDB CREATEROLE"
            server.execute(f"CREATE ROLE administrator {rights} PASSWORD '{PASSWORD}'")
            server.execute("ALTER DATABASE template0 ALLOW_CONNECTIONS true")
            with self.superuser("template0") as template:  # A provider has its own way to allow it.
                template.execute("CREATE EXTENSION vector")
            rules = "local all postgres trust\nlocal all all scram-sha-256\n"
            (self.directory.cluster / "pg_hba.conf").write_text(rules)
            server.execute("SELECT pg_reload_conf()")
        psql = [self.directory.programs / "bin/psql", self.url("administrator", "postgres")]
        passwords = {"DATABASE_PASSWORD": PASSWORD, "BACKUP_PASSWORD": PASSWORD}
        command = [*psql, "-qf", ROOT / "deploy/database.sql"]
        said = subprocess.check_output(command, env=passwords, stderr=subprocess.STDOUT, text=True)
        with self.superuser() as database:
            database.execute(said.partition("have a superuser run:")[2])

    def _start_pgbouncer(self):
        program = shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin")
        assert program, "Install PgBouncer, for example with `apt-get install pgbouncer`."
        port, folder = free_port(), self.directory.sockets
        (folder / "users").write_text(f'"teamlore" "{PASSWORD}"\n')
        (folder / "pgbouncer.ini").write_text(
            f"[databases]\nteamlore = host={folder} port=5432\n[pgbouncer]\n"
            f"listen_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            f"auth_type = scram-sha-256\nauth_file = {folder}/users\nserver_login_retry = 1\n"
            "pool_mode = transaction\ndefault_pool_size = 3\nserver_round_robin = 1\n"
            "query_wait_timeout = 8\n"
        )
        child = Child(
            "PgBouncer",
            [program, folder / "pgbouncer.ini"],
            {},
            self.directory.logs / "pgbouncer",
            stop_signal=signal.SIGQUIT,
            options=Account.for_servers().process_options,
        )
        self.supervisor.start(child, ready=lambda: _listens(port))
        return f"postgresql://teamlore:{quote(PASSWORD)}@127.0.0.1:{port}/teamlore"


def readiness(http):
    with suppress(httpx2.TransportError):
        return http.get("/readyz").json()["status"]
    return None


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0

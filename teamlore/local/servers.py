"""Private Postgres and Redis servers. They listen only on sockets in a closed folder."""

import os
import shutil
import signal
import subprocess

import psycopg

from teamlore.local import programs
from teamlore.local.account import Account
from teamlore.local.directory import DataDirectory
from teamlore.local.errors import StackError
from teamlore.local.supervisor import Child, Supervisor

_ENVIRONMENT = {"PATH": os.defpath, "LC_ALL": "C"}
_POSTGRES_SETTINGS = {
    "listen_addresses": "",
    "unix_socket_permissions": "0700",
    "shared_buffers": "512MB",
    "maintenance_work_mem": "256MB",
    "work_mem": "16MB",
    "random_page_cost": "1.1",
    "jit": "off",
    # A failed statement would put memory text in the log.
    "log_min_error_statement": "panic",
    "log_error_verbosity": "terse",
    "log_checkpoints": "off",
}


def start_postgres(directory: DataDirectory, supervisor: Supervisor) -> None:
    account = _prepare(directory)
    if not directory.cluster.exists():
        _create_cluster(directory, account)
    settings = {**_POSTGRES_SETTINGS, "unix_socket_directories": directory.sockets}
    command = [str(directory.programs / "bin/postgres"), "-D", str(directory.cluster)]
    child = Child(
        "PostgreSQL",
        [*command, *(f"--{name}={value}" for name, value in settings.items())],
        _ENVIRONMENT,
        log=directory.logs / "postgres.log",
        stop_signal=signal.SIGINT,  # A fast shutdown, which does not wait for clients.
        kill_signal="QUIT",  # An immediate one, which unlike KILL takes its backends along.
        options=account.process_options,
    )
    supervisor.start(child, ready=lambda: postgres_answers(directory))
    _create_database(directory)


def start_redis(directory: DataDirectory, supervisor: Supervisor) -> None:
    account = _prepare(directory)
    socket = directory.sockets / "redis.sock"
    socket.unlink(missing_ok=True)
    listening = ["--port", "0", "--unixsocket", str(socket), "--unixsocketperm", "700"]
    child = Child(
        "Redis",
        [
            directory.programs / "bin/valkey-server",
            *listening,
            "--save",
            "",
            "--dir",
            socket.parent,
        ],
        _ENVIRONMENT,
        log=directory.logs / "redis.log",
        options=account.process_options,
    )
    supervisor.start(child, ready=socket.exists)


def connect_as_superuser(
    directory: DataDirectory, database: str = "postgres"
) -> psycopg.Connection:
    return psycopg.connect(
        host=str(directory.sockets), port=5432, user="postgres", dbname=database, autocommit=True
    )


def _prepare(directory: DataDirectory) -> Account:
    account = Account.for_servers()
    account.admit_to(directory.path)
    account.make_private(directory.sockets)
    directory.logs.mkdir(mode=0o700, exist_ok=True)
    programs.install(directory.programs)
    return account


def _create_cluster(directory: DataDirectory, account: Account) -> None:
    """Under another name at first, so that an interrupted attempt is never taken for a cluster."""
    staging = directory.cluster.with_suffix(".new")
    shutil.rmtree(staging, ignore_errors=True)
    account.make_private(staging)
    # Whoever can open the socket can read the files too, so a password would add nothing.
    options = ["--username=postgres", "--auth-local=trust", "--auth-host=reject", "--encoding=UTF8"]
    locale = ["--locale-provider=builtin", "--builtin-locale=C.UTF-8"]
    result = subprocess.run(
        [directory.programs / "bin/initdb", "-D", staging, *options, *locale],
        env=_ENVIRONMENT,
        cwd="/",
        capture_output=True,
        text=True,
        check=False,
        **account.process_options,
    )
    if result.returncode:
        raise StackError(f"Could not create the database: {' '.join(result.stderr.split())}")
    staging.rename(directory.cluster)


def postgres_answers(directory: DataDirectory) -> bool:
    try:
        connect_as_superuser(directory).close()
    except psycopg.OperationalError:
        return False
    return True


def _create_database(directory: DataDirectory) -> None:
    """Only this step is a superuser's. The service's own role cannot bypass row-level security."""
    with connect_as_superuser(directory) as server:
        if not server.execute("SELECT 1 FROM pg_roles WHERE rolname = 'teamlore'").fetchone():
            server.execute("CREATE ROLE teamlore LOGIN")
        if not server.execute("SELECT 1 FROM pg_database WHERE datname = 'teamlore'").fetchone():
            server.execute("CREATE DATABASE teamlore OWNER teamlore")
    with connect_as_superuser(directory, "teamlore") as database:
        database.execute("CREATE EXTENSION IF NOT EXISTS vector")

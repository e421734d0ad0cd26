"""`teamlore up`: everything that the service needs, in the foreground."""

import errno
import fcntl
import http.client
import json
import os
import secrets
import signal
import socket
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from teamlore.local import servers
from teamlore.local.directory import DataDirectory
from teamlore.local.errors import StackError
from teamlore.local.supervisor import POLL_SECONDS, Child, Supervisor

# The children of a stack that was killed take a moment to follow it.
LOCK_WAIT_SECONDS = 2
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_RECORDED = (
    "DATABASE_URL",
    "REDIS_URL",
    "TEAMLORE_SECRET_KEY",
    "TEAMLORE_PUBLIC_URL",
    "TEAMLORE_EMBEDDING_MODEL",
    "TEAMLORE_MODEL_DIR",
    "TEAMLORE_LOG_FORMAT",
)


@dataclass(frozen=True)
class Address:
    host: str
    port: int
    public_url: str


def run(directory: DataDirectory, address: Address, web_processes: int = 1) -> None:
    for number in _STOP_SIGNALS:
        signal.signal(number, _begin_stopping)
    with (
        suppress(KeyboardInterrupt),
        _exclusive(directory) as lock,
        Supervisor(keep_open=[lock]) as supervisor,
    ):
        _check_port(address)
        environment = _settle_environment(directory, address)
        if environment.get("DATABASE_URL") == directory.database_url:
            servers.start_postgres(directory, supervisor)
        if environment.get("REDIS_URL") == directory.redis_url:
            servers.start_redis(directory, supervisor)
        _run_to_end(_teamlore("Set-up", environment, "prepare"), lock)
        serve = ["serve", f"--host={address.host}", f"--port={address.port}", "--share-port"]
        _check_port(address)  # Again, as it would be shared with a stack that has started since.
        supervisor.start(_teamlore("The worker", environment, "worker"))
        supervisor.start(_teamlore("The scheduler", environment, "beat"))
        supervisor.start(
            _teamlore("The web server", environment, *serve), lambda: _answers(address)
        )
        _run_to_end(_teamlore("The welcome", environment, "welcome"), lock)
        for further in range(2, web_processes + 1):
            supervisor.start(_teamlore(f"Web server {further}", environment, *serve))
        supervisor.watch()


@contextmanager
def database_running(directory: DataDirectory) -> Iterator[None]:
    """Start Postgres alone for the length of the block, unless `up` is running it."""
    if servers.postgres_answers(directory):
        yield
        return
    with _exclusive(directory) as lock, Supervisor(keep_open=[lock]) as supervisor:
        servers.start_postgres(directory, supervisor)
        yield


def _begin_stopping(*_: object) -> None:
    for number in _STOP_SIGNALS:  # A second Ctrl-C must not interrupt the shutdown.
        signal.signal(number, signal.SIG_IGN)
    raise KeyboardInterrupt


@contextmanager
def _exclusive(directory: DataDirectory) -> Iterator[int]:
    """Children inherit the lock, so it is free only when the last of them has gone."""
    try:
        directory.path.parent.mkdir(parents=True, exist_ok=True)
        directory.path.mkdir(mode=0o700, exist_ok=True)
        lock = os.open(directory.lock, os.O_CREAT | os.O_RDONLY, 0o600)
    except OSError as error:
        raise StackError(
            f"Cannot use {directory.path} ({error.strerror}); set another TEAMLORE_DATA_DIR."
        ) from None
    try:
        _acquire(lock, directory)
        directory.path.chmod(0o700)
        yield lock
    finally:
        os.close(lock)


def _acquire(lock: int, directory: DataDirectory) -> None:
    deadline = time.monotonic() + LOCK_WAIT_SECONDS
    while time.monotonic() < deadline:
        with suppress(BlockingIOError):
            return fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        time.sleep(POLL_SECONDS)
    raise StackError(
        f"Teamlore is already running from {directory.path}; stop it, or set TEAMLORE_DATA_DIR "
        "to run another."
    )


def _check_port(address: Address) -> None:
    family = socket.AF_INET6 if ":" in address.host else socket.AF_INET
    try:
        socket.create_server((address.host, address.port), family=family).close()
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise StackError(
                f"Port {address.port} is already in use; choose another with --port."
            ) from None
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "unknown host"
        raise StackError(f"Cannot listen on {address.host}:{address.port} ({cause}).") from None


def _settle_environment(directory: DataDirectory, address: Address) -> dict[str, str]:
    """The children's variables. Those that other commands need are recorded for them."""
    if not directory.secret_key.exists():
        _write_private(directory.secret_key, secrets.token_urlsafe(48))
    defaults = {
        "DATABASE_URL": directory.database_url,
        "REDIS_URL": directory.redis_url,
        "TEAMLORE_SECRET_KEY": directory.secret_key.read_text().strip(),
        "TEAMLORE_LOG_FORMAT": "plain",
    }
    environment = (
        {name: value for name, value in defaults.items() if f"{name}_FILE" not in os.environ}
        | {name: value for name, value in os.environ.items() if value}
        | {"TEAMLORE_DATA_DIR": str(directory.path), "TEAMLORE_PUBLIC_URL": address.public_url}
        | {"PYTHONUNBUFFERED": "1"}
    )
    for name, value in environment.items():  # Children do not share our working directory.
        if name.startswith("TEAMLORE_") and name.endswith(("_MODEL", "_DIR", "_FILE")):
            environment[name] = str(Path(value).resolve()) if Path(value).exists() else value
    recorded = {name: environment[name] for name in _RECORDED if name in environment}
    _write_private(directory.recorded_settings, json.dumps(recorded))
    return environment


def _write_private(path: Path, text: str) -> None:
    staging = path.with_suffix(".new")
    staging.touch(mode=0o600)
    staging.write_text(text)
    staging.replace(path)


def _teamlore(name: str, environment: dict[str, str], *arguments: str) -> Child:
    return Child(name, [sys.executable, "-m", "teamlore", *arguments], environment)


def _run_to_end(child: Child, lock: int) -> None:
    """A child that fails has said why, so there is nothing to add."""
    child.start([lock])
    try:
        if child.process and child.process.wait():
            raise SystemExit(1)
    finally:
        child.stop()


def _answers(address: Address) -> bool:
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address.host, address.host)
    try:
        with closing(http.client.HTTPConnection(host, address.port, timeout=2)) as connection:
            connection.request("GET", "/healthz")
            return connection.getresponse().status == http.client.OK
    except OSError:
        return False

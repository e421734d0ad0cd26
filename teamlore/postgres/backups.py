"""Back up and restore with Postgres's own programs."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any

import psycopg
from django.conf import settings
from django.core.management import CommandError
from django.utils import timezone
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from teamlore.local import programs, stack
from teamlore.settings.service import env

_MAGIC = b"PGDMP"
_SEES_ALL = "SELECT rolsuper OR rolbypassrls FROM pg_roles WHERE rolname = current_user"
_TABLES = "SELECT count(*) FROM pg_tables WHERE schemaname = 'public'"


def back_up(file: Path) -> Path:
    """The file appears whole or not at all, and only its owner may read it."""
    if file.is_dir():
        file /= f"teamlore-{timezone.now():%Y%m%dT%H%M%SZ}.dump"
    if file.exists():
        raise CommandError(f"{file} exists; name a new file.")
    name, url = "TEAMLORE_BACKUP_DATABASE_URL", _backup_url()
    with _database_running(), _connect(name, url) as database, _staging(file) as staging:
        if not _one(database, _SEES_ALL):
            raise CommandError(f"The role in {name} needs BYPASSRLS, or it sees no team's rows.")
        _run("pg_dump", database, url, "--format=custom", f"--file={staging}")
    return file


def restore(file: Path) -> int:
    """As the service's own role, which then owns the tables. Returns the number of teams.

    That role can load every team's rows because their policies are the last thing restored.
    """
    _require_backup(file)
    url = _service_url()
    with _database_running(), _connect("DATABASE_URL", url) as database:
        if _one(database, _SEES_ALL):
            raise CommandError("Restore with the service's own role in DATABASE_URL.")
        if _one(database, _TABLES):
            raise CommandError(
                "The database is not empty, and a restore overwrites nothing; set DATABASE_URL to "
                "a new database, or TEAMLORE_DATA_DIR to a new folder."
            )
        as_ours = ["--no-owner", "--no-privileges", "--no-comments", "--no-tablespaces"]
        _run("pg_restore", database, url, "--single-transaction", *as_ours, str(file.resolve()))
        database.execute("ANALYZE")
        return _one(database, "SELECT count(*) FROM accounts_team")


def _service_url() -> str:
    return env.text("DATABASE_URL", settings.DATA_DIR.database_url)


def _is_local() -> bool:
    return _service_url() == settings.DATA_DIR.database_url


def _backup_url() -> str:
    if settings.BACKUP_DATABASE_URL:
        return settings.BACKUP_DATABASE_URL
    if not _is_local():
        raise CommandError(
            "Set TEAMLORE_BACKUP_DATABASE_URL, with a role that has BYPASSRLS and may read every "
            "table. The service's own role sees one team at a time."
        )
    if not settings.DATA_DIR.cluster.exists():
        raise CommandError(f"{settings.DATA_DIR.path} holds no database; set TEAMLORE_DATA_DIR.")
    return make_conninfo(_service_url(), user="postgres")


def _database_running() -> AbstractContextManager[None]:
    is_needed = _is_local() and not settings.BACKUP_DATABASE_URL
    return stack.database_running(settings.DATA_DIR) if is_needed else nullcontext()


def _connect(setting: str, url: str) -> psycopg.Connection:
    try:
        return psycopg.connect(url, autocommit=True, connect_timeout=10)
    except psycopg.OperationalError as error:
        cause = str(error).splitlines()[0]
    except psycopg.ProgrammingError:  # Its message could quote the password.
        cause = "the URL is malformed"
    raise CommandError(f"Cannot use the database in {setting}: {cause}")


def _one(database: psycopg.Connection, query: str) -> Any:
    return database.execute(query).fetchall()[0][0]


@contextmanager
def _staging(file: Path) -> Iterator[str]:
    try:
        descriptor, name = tempfile.mkstemp(dir=file.parent, prefix=f".{file.name}.")
    except OSError as error:
        raise CommandError(f"Cannot write to {file.parent}: {error.strerror}.") from None
    try:
        yield name
        Path(name).rename(file)
    finally:
        os.close(descriptor)
        Path(name).unlink(missing_ok=True)


def _require_backup(file: Path) -> None:
    try:
        with file.open("rb") as opened:
            if opened.read(len(_MAGIC)) != _MAGIC:
                raise CommandError(f"{file} was not made by `teamlore backup`.")
    except OSError as error:
        raise CommandError(f"Cannot read {file}: {error.strerror}.") from None


def _run(name: str, database: psycopg.Connection, url: str, *arguments: str) -> None:
    """The password goes in the environment, since other users can read a command line."""
    parts: dict[str, Any] = conninfo_to_dict(url)
    password = {"PGPASSWORD": parts.pop("password")} if "password" in parts else {}
    program = _program(name, database.info.server_version // 10_000)
    result = subprocess.run(
        [program, "--no-password", f"--dbname={make_conninfo(**parts)}", *arguments],
        env=os.environ | password,
        stderr=subprocess.PIPE,
        text=True,
        check=False,
    )
    if result.returncode:
        cause = result.stderr.partition("\n")[0] or f"{name} was stopped"
        raise CommandError(f"Nothing was written. {cause}")


def _program(name: str, server_version: int) -> str | Path:
    """The system's, unless it is older than the server. Otherwise the local stack's."""
    if found := shutil.which(name):
        version = re.search(r"\d+", subprocess.check_output([found, "--version"], text=True))
        if version and int(version[0]) >= server_version:
            return found
    try:
        settings.DATA_DIR.path.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError:
        raise CommandError(f"Install {name} of PostgreSQL {server_version} or later.") from None
    programs.install(settings.DATA_DIR.programs)
    return settings.DATA_DIR.programs / "bin" / name

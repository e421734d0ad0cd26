"""Migrating an empty database takes longer than most files of tests, so its result is kept."""

import fcntl
import hashlib
import shutil
import subprocess
from pathlib import Path

from django.core.management import call_command
from django.db import connection

from teamlore.local import programs, servers
from teamlore.local.supervisor import Supervisor
from tests.settings import DOWNLOADS

ROOT = Path(__file__).parent.parent
KEPT = DOWNLOADS.path / "clusters"
MOST_KEPT = 8
SHAPED_BY = (
    "*/migrations/*.py",
    "accounts/migration_operations.py",
    "requirements.lock",
    "teamlore/local/servers.py",
    "tests/cluster.py",
)


def make_migrated(directory):
    """Give the data directory in the settings a cluster on which `teamlore prepare` has run."""
    KEPT.mkdir(exist_ok=True)
    kept = KEPT / _fingerprint()
    with kept.with_suffix(".lock").open("w") as lock:  # Test processes start side by side.
        fcntl.flock(lock, fcntl.LOCK_EX)
        if kept.exists():
            kept.touch()
            _copy(kept, directory.cluster)
        else:
            _migrate(directory)
            _keep(directory.cluster, kept)


def _fingerprint():
    files = sorted(file for pattern in SHAPED_BY for file in ROOT.glob(pattern))
    parts = [repr(programs.PACKAGES), *(f"{file.name}\n{file.read_text()}" for file in files)]
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:16]


def _migrate(directory):
    with Supervisor() as supervisor:
        servers.start_postgres(directory, supervisor)
        with servers.connect_as_superuser(directory) as server:
            server.execute("ALTER SYSTEM SET fsync = off")  # No test cuts the power.
            server.execute("SELECT pg_reload_conf()")
        call_command("prepare")
        connection.close()
        connection.close_pool()


def _keep(cluster, kept):
    unfinished = kept.with_suffix(".new")
    shutil.rmtree(unfinished, ignore_errors=True)
    _copy(cluster, unfinished)
    unfinished.rename(kept)
    clusters = sorted(KEPT.glob("*/"), key=lambda one: one.stat().st_mtime)
    for old in clusters[:-MOST_KEPT]:
        shutil.rmtree(old, ignore_errors=True)
        old.with_suffix(".lock").unlink(missing_ok=True)


def _copy(source, target):
    subprocess.run(["cp", "-Rp", source, target], check=True)  # `shutil` would lose the owner.

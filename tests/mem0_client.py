"""Mem0's own clients, installed once beside the tests' other downloads, with telemetry off.

The Python one cannot be in our lock, since it needs an older protobuf for parts that are not used.
"""

import fcntl
import os
import subprocess
import sys
from functools import cache
from importlib import import_module

from uv import find_uv_bin

from tests.settings import DOWNLOADS

PYTHON, TYPESCRIPT = "mem0ai==2.2.1", "mem0ai@3.3.1"
# Both read this when they are imported, and the TypeScript one knows only this spelling.
QUIET = {"MEM0_TELEMETRY": "false", "MEM0_DIR": str(DOWNLOADS.path / "mem0-home")}


@cache
def python():
    install = [find_uv_bin(), "pip", "install", "--quiet", "--python", sys.executable, PYTHON]
    sys.path.append(
        str(_installed(f"{PYTHON}-{sys.implementation.cache_tag}", *install, "--target"))
    )
    os.environ.update(QUIET)
    mem0 = import_module("mem0")
    assert mem0.memory.telemetry.client_telemetry.posthog is None
    return mem0


def typescript():
    """The folder from which it can be imported."""
    options = ["--silent", "--no-audit", "--no-fund", "--ignore-scripts", "--legacy-peer-deps"]
    return _installed(TYPESCRIPT, "npm", "install", TYPESCRIPT, *options, "--prefix")


def host_of(caller):
    return str(caller.http.base_url.join("/mem0"))


def client_of(caller):
    return python().MemoryClient(api_key=caller.key, host=host_of(caller), client=_connection())


def refusal(call, *arguments, **options):
    """Its status and its cause, as the Python client reports them."""
    try:
        call(*arguments, **options)
    except python().exceptions.MemoryError as error:
        return error.debug_info["status_code"], error.message
    raise AssertionError("It was not refused.")


def said(answer):
    return [one["memory"] for one in answer["results"]]


def _connection():
    """Loading certificates takes longer than a test does."""
    return import_module("httpx").Client(verify=False, timeout=60)


def _installed(name, *command):
    folder = DOWNLOADS.path / name
    DOWNLOADS.path.mkdir(parents=True, exist_ok=True)
    with (DOWNLOADS.path / "mem0.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "complete").exists():
            subprocess.run([*command, folder], check=True)
            (folder / "complete").touch()
    return folder

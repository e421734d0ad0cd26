"""The folder ~/.teamlore, which only its user can read."""

from __future__ import annotations

import hashlib
import json
import os
import sys
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, Iterator


def folder(*names: str) -> Path:
    path = Path.home()
    for name in (".teamlore", *names):
        path /= name
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path


def digest(*parts: str) -> str:
    """A safe file name for any text."""
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:24]


def read(path: Path) -> Any:
    """Empty if it is missing or damaged."""
    try:
        return json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):
        return {}


def write(path: Path, value: Any) -> None:
    with replacing(path) as file:
        file.write(json.dumps(value).encode())


@contextmanager
def replacing(path: Path, mode: int = 0o600) -> Iterator[IO[bytes]]:
    """A reader finds the old file or the whole new one, and a failure leaves the old."""
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}")
    try:
        with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
            yield file
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def locked(name: str) -> Iterator[None]:
    with (folder("locks") / name).open("a") as lock:
        _wait_for(lock)
        yield


if sys.platform == "win32":
    import msvcrt
    import time

    def _wait_for(lock: IO[str]) -> None:
        while True:  # The blocking mode looks only once a second, and gives up after ten.
            try:
                return msvcrt.locking(lock.fileno(), msvcrt.LK_NBLCK, 1)
            except PermissionError:
                time.sleep(0.005)

else:
    import fcntl

    def _wait_for(lock: IO[str]) -> None:
        fcntl.flock(lock, fcntl.LOCK_EX)

"""Prepare a large file in a process of its own, with a low priority and limits that it cannot pass.

Threads share one interpreter, so parsing in a request's thread would slow every other request. A
worker cannot do it either, since the file would have to be stored with its secrets.
"""

import io
import logging
import os
import pickle
import resource
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from copy import deepcopy
from typing import IO

from django.conf import settings

from accounts.base.errors import ServiceError
from accounts.base.shares import Shares
from ingest.importing import formats, limits
from ingest.importing.formats import packing
from ingest.importing.preparing import Heavy, Prepared, prepare
from ingest.importing.staging import Staging

LIGHT_BYTES = 2**17

_PROGRAM = f"""
import atexit, gc, django
gc.set_threshold(20_000)
atexit.register(gc.freeze)
django.setup()
from {__name__} import main
main()
"""

readers = Shares(max(settings.WEB_THREADS // 2, 2), "large imports")
_sharing = threading.Lock()

logger = logging.getLogger(__name__)


def prepare_somewhere(
    team_id: int,
    file: formats.Readable,
    reading: formats.Reading,
    staging: Staging,
    batches: IO[bytes],
) -> Prepared:
    """In this thread if the file is light, which saves starting a process."""
    opening = b""
    while len(opening) <= LIGHT_BYTES and (more := file.read(LIGHT_BYTES)):
        opening += more
    if len(opening) <= LIGHT_BYTES and not opening.startswith((packing.GZIP, packing.ZIP)):
        with suppress(Heavy):
            whole = io.BytesIO(opening)
            return prepare(whole, deepcopy(reading), deepcopy(staging), batches, only_if_light=True)
    with _place(team_id):
        return _ask(pickle.dumps((reading, staging, batches.fileno())) + opening, file, batches)


@contextmanager
def _place(team_id: int) -> Iterator[None]:
    with _sharing:
        readers.take(team_id)
    try:
        yield
    finally:
        with _sharing:
            readers.give_back(team_id)


def _ask(opening: bytes, rest: formats.Readable, batches: IO[bytes]) -> Prepared:
    with subprocess.Popen(
        [sys.executable, "-P", "-c", _PROGRAM],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        pass_fds=[batches.fileno()],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
    ) as process:
        assert process.stdin is not None
        try:
            with suppress(BrokenPipeError):  # It has refused the file already.
                process.stdin.write(opening)
                while block := rest.read(2**20):
                    process.stdin.write(block)
            answer, _ = process.communicate()
        finally:
            process.kill()
    if process.returncode == -signal.SIGALRM:
        raise limits.too_large(f"can be read in {limits.MAX_READING_SECONDS // 60} minutes")
    if process.returncode:
        raise RuntimeError(f"The process that read a file ended with {process.returncode}.")
    if isinstance(result := pickle.loads(answer), Exception):
        raise result
    return result


def main() -> None:
    os.nice(10)
    signal.alarm(limits.MAX_READING_SECONDS)
    with suppress(ValueError):  # The system's own limit is lower.
        resource.setrlimit(resource.RLIMIT_DATA, (limits.MAX_READING_BYTES,) * 2)
    reading, staging, descriptor = pickle.load(sys.stdin.buffer)
    result: Prepared | Exception
    try:
        result = prepare(sys.stdin.buffer, reading, staging, os.fdopen(descriptor, "wb"))
    except ServiceError as error:
        result = error
    except MemoryError:
        result = limits.too_large(
            f"can be read in {limits.MAX_READING_BYTES // 2**30} GiB of memory"
        )
    except Exception:  # Python would print its message, which may quote the file.
        logger.exception("A file could not be read.")
        sys.exit(1)
    pickle.dump(result, sys.stdout.buffer)

"""Get an upload into a file that can be read more than once, without its gzip or tar."""

import gzip
import tarfile
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import PurePosixPath
from typing import IO, Protocol

from django.conf import settings

from ingest.importing import limits

GZIP = b"\x1f\x8b"
ZIP = b"PK\3\4"

_BLOCK = 2**20
_MAX_RATIO = 200
"""Text packs about tenfold. What packs far better is refused without waiting for the limit."""
_MAX_MEMBERS = 100_000


class Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


@contextmanager
def unpacked(upload: Readable) -> Iterator[IO[bytes]]:
    """The copies have no name, so that secrets which are not yet redacted go with the process."""
    with ExitStack() as cleanup:
        file = _copy(upload, settings.IMPORT_MAX_BYTES, "", cleanup)
        try:
            if _has(file, GZIP, at=0):
                most = min(
                    max(file.seek(0, 2) * _MAX_RATIO, 32 * _BLOCK), limits.MAX_UNPACKED_BYTES
                )
                file.seek(0)
                file = _copy(gzip.GzipFile(fileobj=file), most, " when unpacked", cleanup)
            if _has(file, b"ustar\0", at=257) or _has(file, b"ustar  \0", at=257):
                file = _copy(_manifest(file), limits.MAX_UNPACKED_BYTES, " when unpacked", cleanup)
        except (gzip.BadGzipFile, EOFError, zlib.error, tarfile.TarError):
            raise limits.unreadable("The archive is damaged or cut short.") from None
        yield file


def _copy(source: Readable, most: int, when: str, cleanup: ExitStack) -> IO[bytes]:
    file = cleanup.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    while block := source.read(_BLOCK):
        if file.tell() + len(block) > most:
            raise limits.too_large(f"{most // _BLOCK:,} MiB{when}")
        file.write(block)
    file.seek(0)
    return file


def _has(file: IO[bytes], signature: bytes, *, at: int) -> bool:
    file.seek(at)
    found = file.read(len(signature)) == signature
    file.seek(0)
    return found


def _manifest(file: IO[bytes]) -> IO[bytes]:
    """Nothing is extracted by name, so a member's path leads nowhere."""
    archive = tarfile.open(fileobj=file, mode="r:")  # noqa: SIM115
    for number, member in enumerate(archive):
        if number > _MAX_MEMBERS:
            raise limits.too_large(f"{_MAX_MEMBERS:,} files")
        # A backup's documents lie deeper, and one of them may have this name too.
        parts = PurePosixPath(member.name).parts
        is_manifest = (
            member.isfile() and parts[-1:] == ("manifest.json",) and "documents" not in parts[1:]
        )
        if is_manifest and (manifest := archive.extractfile(member)):
            return manifest
    raise limits.unreadable("The archive has no manifest.json; import its files one by one.")

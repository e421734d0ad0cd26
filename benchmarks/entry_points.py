"""What the service does with a caller's text or file before it needs the database."""

import json
import os
import tempfile
from datetime import UTC, datetime
from io import BytesIO
from itertools import islice
from typing import IO, Any

import django

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "teamlore.settings")
os.environ.setdefault("TEAMLORE_SECRET_KEY", "nothing is signed here")
django.setup()

from accounts.base.errors import ServiceError  # noqa: E402
from ingest.documents import chunking, inputs, windows  # noqa: E402
from ingest.extraction import extract  # noqa: E402
from ingest.importing import formats, preparing  # noqa: E402
from ingest.importing.dates import Dates  # noqa: E402
from ingest.importing.staging import Staging  # noqa: E402
from memory.briefing.echo import without_echo  # noqa: E402
from memory.lifecycle import trees  # noqa: E402
from memory.recall import query  # noqa: E402
from memory.text import comparison, paths, secrets, terms  # noqa: E402

Refusal = ServiceError
NOW = datetime(2026, 3, 1, tzinfo=UTC)


def redaction(text: str) -> str:
    return secrets.redact(text).text


def metadata(value: Any) -> Any:
    return secrets.redact_json(value)[0]


def query_parsing(text: str) -> list[query.Query]:
    clean = redaction(text)
    query.directory_names(clean)
    return query.parse(clean, NOW)


def comparing(text: str) -> None:
    """What a write does with its text, apart from redacting and encoding it."""
    comparison.equivalence.canonical.cache_clear()
    terms.terms(text)
    comparison.relate(f"Once, {text}", text, cosine=0.9)


def anchors(text: str) -> list[str]:
    return paths.paths_in(text)


def tree_report(listing: bytes) -> None:
    """As if a tenth of its files were named by a memory each."""
    files = trees.Files(trees.parse(listing))
    for path in list(files.blobs)[::10]:
        files.find(path.rpartition("/")[2])
        files.has_folder(path.rpartition("/")[0])


def arrival(text: str) -> list[str]:
    """The chunks that an ingest's request stores."""
    new, _ = inputs.cleaned(inputs.NewIngest.parse({"text": text}))
    own = without_echo(new.text or "")
    return [own[start:end] for start, end in chunking.chunk_spans(own)]


def extraction(text: str) -> None:
    chunks = iter(arrival(text))
    while window := "".join(islice(chunks, windows.USUAL_CHUNKS)):
        extract(window)


def importing(content: bytes) -> None:
    with tempfile.TemporaryFile() as batches:
        _prepare(content, "", batches)


def imported_rows(content: bytes, filename: str) -> list[dict[str, Any]]:
    _prepare(content, filename, batches := BytesIO())
    return [row for batch in batches.getvalue().splitlines() for row in json.loads(batch)]


def _prepare(content: bytes, filename: str, batches: IO[bytes]) -> None:
    reading, staging = formats.Reading(filename, True), Staging(Dates(None), None, "default")
    preparing.prepare(BytesIO(content), reading, staging, batches)

import io
from typing import IO

from ingest.importing.formats import Reading
from ingest.importing.formats.decoding import as_text
from ingest.interchange.texts import MAX_TEXT


def read_document(file: IO[bytes]) -> str:
    """In whatever encoding it was saved. Of a text that is too long, enough to refuse it."""
    enough = io.BytesIO(file.read(4 * MAX_TEXT + 8))
    return as_text(enough, Reading(filename="", has_private=False)).read(MAX_TEXT + 1)

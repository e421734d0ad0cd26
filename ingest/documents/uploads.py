from typing import IO

from ingest.importing.formats import Reading
from ingest.importing.formats.decoding import as_text
from ingest.interchange.texts import MAX_TEXT


def read_document(file: IO[bytes]) -> str:
    """In whatever encoding it was saved. Of a text that is too long, enough to refuse it."""
    return as_text(file, Reading(filename="", has_private=False)).read(MAX_TEXT + 1)

"""Cut a text into the passages that a search of the sources returns."""

from ingest.extraction.results import Passage
from memory.search import passages
from memory.text.encoding import get_encoder


def find_passages(text: str, *, context: str = "") -> tuple[Passage, ...]:
    parts = [part.strip() for part in passages.split(text) if part.strip()]
    return tuple(Passage(text.find(part), part, get_encoder().encode(part), 0.5) for part in parts)

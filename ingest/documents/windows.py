"""The run of a document's chunks that is read at once, so that a summary is read whole."""

from dataclasses import dataclass

from ingest.documents.chunking import MOST_CHUNKS, USUAL_CHUNKS, chunk_spans
from ingest.documents.transcripts import spoken_text
from memory.models import Chunk, Document

CONTEXT_CHARS = 1500


@dataclass(frozen=True)
class Window:
    numbers: range
    texts: list[str]
    context: str
    """The end of what came before."""
    stored: dict[int, str]
    """The chunks that it was made from, by number."""

    @property
    def text(self) -> str:
        return "".join(self.texts)

    def chunk_at(self, offset: int) -> int:
        for number, text in zip(self.numbers, self.texts, strict=False):
            if (offset := offset - len(text)) < 0:
                return number
        return self.numbers[-1]

    def is_current(self, document: Document) -> bool:
        """A purge may have changed the text since it was read."""
        chunks = document.chunks.filter(number__in=self.stored)
        return dict(chunks.values_list("number", "text")) == self.stored


def read(document: Document, start: int) -> Window:
    left = document.chunks.filter(number__gte=start).count()
    numbers = range(start, start + (left if left <= MOST_CHUNKS else USUAL_CHUNKS))
    chunks = document.chunks.filter(number__range=(start - 1, numbers.stop - 1))
    stored = dict(chunks.values_list("number", "text"))
    earlier = Chunk.objects.filter(document_id=document.continues_id or 0).order_by("-number")
    context = stored.get(start - 1) or earlier.values_list("text", flat=True).first() or ""
    return Window(numbers, [stored[n] for n in numbers], context[-CONTEXT_CHARS:], stored)


def read_cleaning(document: Document, start: int) -> Window:
    """For a text that may have been stored with tool output in it, which only the whole shows."""
    stored = dict(document.chunks.order_by("number").values_list("number", "text"))
    text = spoken_text("".join(stored.values()))
    texts = [text[begin:end] for begin, end in chunk_spans(text)]
    is_last = min(len(texts), len(stored)) - start <= MOST_CHUNKS
    numbers = range(start, len(stored) if is_last else start + USUAL_CHUNKS)
    context = "".join(texts[:start][-1:])[-CONTEXT_CHARS:]
    return Window(numbers, texts[start : None if is_last else numbers.stop], context, stored)

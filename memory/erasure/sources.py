"""Cut traces out of ingested documents, and drop whatever was quoting them."""

from collections.abc import Callable
from functools import reduce
from operator import or_

from django.db.models import Q, QuerySet

from memory.erasure.traces import Traces, strings_in
from memory.graph import meanings
from memory.graph.queue import remove_mentions
from memory.models import Chunk, Document, Edge, Session
from memory.sources import excerpts
from memory.text.encoding import get_encoder

_LABELS = ("filename", "tags", "metadata")


def cut_from_documents(within: QuerySet[Document], traces: Traces) -> list[Document]:
    """Returns those that changed. A worker that has read one of their chunks will read it again."""
    chunks = Chunk.objects.filter(traces.maybe_in("text"), document__in=within)
    ids = {chunk.document_id for chunk in chunks.iterator() if traces.in_text(chunk.text)}
    labelled = within.filter(
        reduce(or_, (traces.maybe_in(one, is_json=one == "metadata") for one in _LABELS))
    )
    rows = labelled.values_list("id", *_LABELS)
    ids.update(row[0] for row in rows if any(map(traces.in_text, strings_in(row))))
    affected = list(
        Document.objects.filter(id__in=ids).order_by("id").select_for_update(no_key=True)
    )
    for chunk in chunks.filter(document__in=affected):
        if (text := traces.cut_from(chunk.text)) != chunk.text:
            chunk.text = text
            chunk.save()
    excerpts.drop(affected)
    return affected


def drop_quotations(document: Document, traces: Traces) -> None:
    """All that was derived from a document is verbatim, so what is no longer in it must go."""
    text = " ".join(
        "".join(document.chunks.order_by("number").values_list("text", flat=True)).split()
    )

    def stands(quote: str) -> bool:
        return " ".join(quote.split()) in text and not traces.in_text(quote)

    _drop_notes(document, traces, stands)
    edges = Edge.objects.filter(source__document=document).exclude(quote="")
    edges.filter(id__in=[edge.id for edge in edges if not stands(edge.quote)]).delete()
    _drop_mentions(document, traces, stands)


def _drop_notes(document: Document, traces: Traces, stands: Callable[[str], bool]) -> None:
    gone = {one for one in [document.topic, *document.open_items] if not stands(one)}
    for name in _LABELS:
        setattr(document, name, traces.cut_from_json(getattr(document, name)))
    document.topic = "" if document.topic in gone else document.topic
    document.open_items = [item for item in document.open_items if item not in gone]
    document.left_out = [item for item in document.left_out if stands(item["text"])]
    document.save(update_fields=[*_LABELS, "topic", "open_items", "left_out"])
    for session in Session.objects.filter(document=document).select_for_update(
        of=["self"], no_key=True
    ):
        session.summary = "" if session.summary in gone else session.summary
        session.open_items = [item for item in session.open_items if item not in gone]
        session.save(update_fields=["summary", "open_items"])


def _drop_mentions(document: Document, traces: Traces, stands: Callable[[str], bool]) -> None:
    mentions, unsupported = document.mentions.all(), []
    for mention in mentions.filter(is_alias=False):
        quotes = [quote for quote in mention.quotes if stands(quote)]
        if not quotes or traces.in_text(mention.label):
            unsupported.append(mention.concept_id)
        elif quotes != mention.quotes:
            meaning = meanings.signs(meanings.meaning_of(mention.label, quotes))
            mentions.filter(id=mention.id).update(
                quotes=quotes, meaning=meaning, model=get_encoder().model_id
            )
    aliases = [alias.id for alias in mentions.filter(is_alias=True) if not stands(alias.label)]
    remove_mentions(mentions.filter(Q(concept_id__in=unsupported) | Q(id__in=aliases)))

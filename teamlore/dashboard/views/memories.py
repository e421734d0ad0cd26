"""Finding and adding memories."""

from typing import Any

from django.http import HttpResponse

from memory import writing
from memory.kinds import Kind
from memory.models import Origin, Status
from memory.organising import policies
from memory.reading import listing
from memory.recall import RecallRequest, recall
from memory.text.fields import MAX_CUE_CHARS
from memory.writing import keeping
from teamlore.dashboard.pages import Visit, page

PAGE = 30
WAITS = "Teammates get it once an admin approves it."
HAVINGS = {
    "unconfirmed": "Unconfirmed",
    "standing": "Standing",
    "mirrored": "Mirrored",
    "paths": "For some paths",
    "cues": "With cues",
}
_FINER = ("origin", "heading", "source", "having")


@page("GET")
def memories(visit: Visit) -> HttpResponse:
    return visit.show(
        "memories",
        **(_search(visit) if visit.given.get("q", "").strip() else _browse(visit)),
        namespaces=policies.list_namespaces(visit.principal).results,
        kinds=Kind.values,
        statuses=Status.values,
        origins=Origin.values,
        havings=HAVINGS,
    )


@page("POST")
def add(visit: Visit) -> HttpResponse:
    fields = visit.fields("text", "namespace", "kind", "entity") | {"tags": visit.listed("tags")}
    written = writing.remember(visit.principal, writing.NewMemory.parse(fields))
    return visit.done(said_of(written), to=visit.url("memories"))


@page("POST")
def answer(visit: Visit) -> HttpResponse:
    """The question becomes a cue, so the answer is found for it in whatever words it is given."""
    cues = [" ".join(one.split())[:MAX_CUE_CHARS] for one in visit.given.getlist("question")]
    new = writing.NewMemory.parse(visit.fields("text", "namespace") | {"cues": cues})
    return visit.done(said_of(writing.remember(visit.principal, new)))


@page("POST")
def keep_passage(visit: Visit) -> HttpResponse:
    kept = keeping.Keeping.parse(visit.fields("passage"))
    return visit.done(said_of(keeping.keep(visit.principal, kept)))


def said_of(written: writing.Written) -> str:
    sentences = {
        "Saved.": written.outcome == "created",
        "The team knew this already.": written.outcome == "duplicate",
        WAITS: written.status == Status.PENDING,
        "It may contradict another memory; both are in Review.": written.conflicts,
        "A secret was removed from it.": written.redactions,
    }
    return " ".join(sentence for sentence, applies in sentences.items() if applies)


def _browse(visit: Visit) -> dict[str, Any]:
    filters = visit.fields("namespace", "kind", "tag", "status", *_FINER, "cursor") | {
        "limit": PAGE
    }
    found = listing.list_memories(visit.principal, listing.MemoryListing.parse(filters))
    return {"memories": found.results, "next_page": visit.next_page(found.next_cursor)}


def _search(visit: Visit) -> dict[str, Any]:
    """The recall that agents get. It covers what is in use, and on request the archive."""
    filters = {f"{name}s": [one] for name, one in visit.fields("namespace", "kind", "tag").items()}
    request = {"query": visit.given["q"], "limit": PAGE, "explain": True}
    request |= {"include_archived": visit.given.get("status") == Status.ARCHIVED}
    request |= {"sources": "sources" in visit.given}
    found = recall(visit.principal, RecallRequest.parse(request | filters))
    memories = found.results
    if finer := visit.fields(*_FINER):
        ids = [one.id for one in memories]
        matching = listing.matching(visit.principal, listing.MemoryListing.parse(finer), ids)
        memories = [one for one in memories if one.id in matching]
    return {"memories": memories, "sources": found.sources, "searched": True}

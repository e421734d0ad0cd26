"""The place in its document that an extracted memory came from. Call this inside the team."""

from collections import defaultdict
from collections.abc import Collection
from uuid import UUID

from pydantic import BaseModel

from accounts.base import sql
from accounts.principal import Principal
from memory.access.visibility import Sight
from memory.models import Excerpt
from memory.sources.excerpts import term_ids

CONTEXT_CHARS = 240
MAX_EXCERPTS = 2000
LEAST_SHARED = 0.5

# A memory is looked for as it was first written, and in the passages, since the chunks of an old
# ingest may hold tool output or private text.
_IN_PASSAGES = """
    SELECT e.uuid, e.document_id, written.text, (
        SELECT text FROM memory_excerpt
        WHERE document_id = e.document_id AND strpos(text, written.text) > 0 LIMIT 1
    )
    FROM unnest(%s::uuid[]) wanted(uuid),
    LATERAL (SELECT * FROM memory_engram WHERE team_id = %s AND uuid = wanted.uuid OFFSET 0) e,
    LATERAL (SELECT coalesce((
        SELECT content ->> 'text' FROM memory_version WHERE engram_id = e.id AND number = 1
    ), e.text) AS text OFFSET 0) written
    WHERE e.document_id IS NOT NULL
"""


class Quote(BaseModel):
    job: UUID
    filename: str
    before: str = ""
    text: str = ""
    after: str = ""


def quotes_of(principal: Principal, memory_ids: Collection[UUID]) -> dict[UUID, Quote]:
    """A memory can be moved or approved without its document, which then stays out of sight."""
    rows = sql.fetch(_IN_PASSAGES, [list(memory_ids), principal.team_id]) if memory_ids else []
    if not rows:
        return {}
    documents = Sight.of(principal, reviewing=True).documents()
    found = documents.filter(id__in={row[1] for row in rows}).values_list("id", "uuid", "filename")
    jobs = {one: {"job": job, "filename": filename} for one, job, filename in found}
    rows = [row for row in rows if row[1] in jobs]
    excerpts = _excerpts_of({document for _, document, _, chunk in rows if chunk is None})
    quotes = {}
    for memory_id, document, text, chunk in rows:
        before, own, after = chunk.partition(text) if chunk else _nearest(text, excerpts[document])
        around = {"before": _opening(before[::-1])[::-1], "after": _opening(after)}
        quotes[memory_id] = Quote.model_validate(jobs[document] | around | {"text": own})
    return quotes


def _excerpts_of(document_ids: set[int]) -> dict[int, list[tuple[str, set[int]]]]:
    excerpts = defaultdict(list)
    found = Excerpt.objects.filter(document__in=document_ids).order_by("id")
    for document, text, terms in found.values_list("document_id", "text", "terms")[:MAX_EXCERPTS]:
        excerpts[document].append((text, set(terms)))
    return excerpts


def _nearest(text: str, excerpts: list[tuple[str, set[int]]]) -> tuple[str, str, str]:
    """For a memory that was tidied or reworded: the passage with most of its words, in place."""
    terms = set(term_ids(text))
    shared = [len(terms & theirs) for _, theirs in excerpts]
    if max(shared, default=0) <= LEAST_SHARED * len(terms):
        return "", "", ""
    texts, at = ["", *(passage for passage, _ in excerpts), ""], shared.index(max(shared))
    return f"{texts[at]}\n".lstrip(), texts[at + 1], f"\n{texts[at + 2]}".rstrip()


def _opening(text: str) -> str:
    """Its first words."""
    return text if len(text) <= CONTEXT_CHARS else text[:CONTEXT_CHARS].rpartition(" ")[0] + " …"

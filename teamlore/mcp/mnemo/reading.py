"""Search, lists and counts."""

from django.conf import settings
from pydantic import Field

from accounts.base.errors import Invalid
from accounts.base.inputs import EndInstant, Input, Instant
from accounts.principal import Principal
from memory.dialects import browsing
from memory.dialects.browsing import Order
from memory.dialects.particulars import with_particulars
from memory.dialects.selection import Search, Selection
from memory.models import LIVE, Flag, Status
from memory.reading import listing, wording
from memory.reading.records import Memory
from memory.recall import recall
from memory.text import fields
from memory.text.encoding import get_encoder
from teamlore.mcp.arguments import ClampedLimit, NoArguments
from teamlore.mcp.dialect import present
from teamlore.mcp.mnemo.records import (
    CATEGORY,
    CONTEXT_TYPE,
    PREVIEW_CHARS,
    ContextType,
    OneMemory,
    listed,
    record,
    records,
    time,
)
from teamlore.mcp.tools import Json

_ARCHIVED_FIELDS = ("id", "content", "category", "tags", "importance", "archived_at")


class Page(Input):
    limit: ClampedLimit = 5


class Listing(Page):
    context_type: ContextType | None = Field(
        None, description="decision, preference, fact, skill, task or conversation. Unset is all."
    )
    category: fields.Name | None = None
    tags: fields.Tags = []
    since: Instant | None = None
    until: EndInstant | None = None
    min_importance: fields.Share = 0.0
    include_archived: fields.Switch = False

    def as_selection(self) -> Json:
        labels = [CATEGORY.among([self.category])] if self.category else []
        if self.context_type and self.context_type != "conversation":
            labels.append(CONTEXT_TYPE.among([self.context_type]))
        return present(
            labels=labels,
            tags=self.tags,
            updated_since=self.since,
            updated_until=self.until,
            min_importance=self.min_importance,
            include_archived=self.include_archived,
        )


class Query(Listing):
    query: fields.Text


class AsOf(Page):
    as_of: EndInstant | None = None


class Category(Input):
    category: fields.Name


def search(principal: Principal, request: Query) -> Json:
    wanted = Search(query=request.query, limit=request.limit, **request.as_selection())
    hits = recall(principal, wanted).results
    pairs = with_particulars(principal, hits)
    leading = pairs[0][1].concepts if pairs else set()
    results = [
        record(memory, particulars)
        | {"score": round(hit.score, 3), "rerank_score": hit.score}
        | present(graph_related=hit is not hits[0] and bool(leading & particulars.concepts))
        for hit, (memory, particulars) in zip(hits, pairs, strict=True)
    ]
    nothing = "No stored memory is relevant. Try other words, or fewer filters."
    return listed(results, nothing) | {"semantic": True, "reranked": True}


def get(principal: Principal, one: OneMemory) -> Json:
    return records(principal, [listing.get_memory(principal, one.wanted)])[0]


def latest(principal: Principal, request: Listing) -> Json:
    selection = Selection(**request.as_selection())
    memories = browsing.browse(principal, selection, request.limit, Order.LAST_UPDATED)
    return listed(records(principal, memories), "No memories match. Save one with add or capture.")


def archived(principal: Principal, page: Page) -> Json:
    selection = Selection(statuses=(Status.ARCHIVED,))
    found = records(
        principal, browsing.browse(principal, selection, page.limit, Order.LAST_ARCHIVED)
    )
    results = [
        {name: one[name] for name in _ARCHIVED_FIELDS} | {"content": one["content"][:PREVIEW_CHARS]}
        for one in found
    ]
    return {"count": len(results), "results": results}


def as_of(principal: Principal, request: AsOf) -> Json:
    selection = Selection(as_of=request.as_of, unarchived=True)
    memories = records(principal, browsing.browse(principal, selection, request.limit))
    return {"memories": memories, "count": len(memories), "as_of": time(request.as_of)}


def stats(principal: Principal, _: NoArguments) -> Json:
    selection = Selection(statuses=(*LIVE, Status.ARCHIVED))
    totals = browsing.totals(principal, selection)
    return {
        "total_memories": totals.memories,
        "categories": browsing.count_by(principal, selection, CATEGORY),
        "last_updated": time(totals.last_updated),
        "vec_enabled": True,
        "db_path": None,
        "embedding_model": settings.EMBEDDING_MODEL,
        "embedding_dims": get_encoder().dimensions,
        "sync_enabled": False,
        "sync_folder": None,
    }


def consolidate(principal: Principal, request: Category) -> Json:
    selection = Selection(labels=(CATEGORY.among([request.category]),))
    memories = browsing.browse(principal, selection, fields.MAX_RESULTS)
    if len(memories) < 2:
        raise Invalid("It takes at least 2 memories of this category.", field="category")
    lines = [
        f"{wording.BULLET} {wording.one_line(wording.headed(memory), 500)}"
        + wording.warnings(memory)
        for place, memory in enumerate(memories)
        if not _repeats(memory, memories[:place])
    ]
    return {
        "status": "consolidated",
        "category": request.category,
        "original_count": len(memories),
        "summary": "\n".join(lines),
        "note": "The latest memories in their own words, less rewordings. Nothing was changed.",
    }


def _repeats(memory: Memory, newer: list[Memory]) -> bool:
    twins = {flag.other for flag in memory.flags if flag.reason == Flag.Reason.DUPLICATE}
    return any(other.id in twins for other in newer)

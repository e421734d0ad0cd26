"""Search for concepts, passages and documents."""

from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import Field

from accounts.base.inputs import Input
from accounts.principal import Principal
from memory.dialects import contributions, profiles
from memory.graph import concepts
from memory.sources import searching as passages
from memory.text import fields
from teamlore.mcp.kappa.records import (
    CHUNK,
    DEFAULT_FILENAME,
    count,
    documents,
    grounding,
    inline,
    page,
    percent,
    quotes,
)

DEFAULT_THRESHOLD = 0.7
SAMPLE_QUOTES = 3


class Query(Input):
    query: fields.Name
    type: Literal["concepts", "sources", "documents"] = "concepts"
    limit: Annotated[int, *count(10, fields.MAX_RESULTS)] = 10
    min_similarity: fields.Share = Field(DEFAULT_THRESHOLD, description="Of concepts.")
    offset: Annotated[int, *count(0, fields.MAX_RESULTS)] = 0
    ontology: fields.Name | None = None

    @property
    def window(self) -> slice:
        return slice(self.offset, self.offset + self.limit)

    @property
    def asked(self) -> dict[str, object]:
        """With some to spare, for the hits that fall short or share a document."""
        limit = min(self.offset + 2 * self.limit, fields.MAX_RESULTS)
        return {"query": self.query, "ontology": self.ontology, "limit": limit}


def search(principal: Principal, request: Query) -> str:
    find = _concepts if request.type == "concepts" else _passages
    return page([f'# Search: "{request.query}"', *find(principal, request)])


def _concepts(principal: Principal, request: Query) -> Iterator[str]:
    threshold = request.min_similarity or DEFAULT_THRESHOLD
    near = concepts.list_concepts(principal, concepts.ConceptListing.parse(request.asked)).results
    below = [one.similarity for one in near if one.similarity and one.similarity < threshold]
    hits = near[: len(near) - len(below)][request.window]
    yield f"Found {len(hits)} concepts (threshold: {percent(threshold)})"
    for number, hit in enumerate(hits, start=request.offset + 1):
        profile = profiles.get_profile(principal, hit.id)
        yield from [
            f"\n## {number}. {inline(hit.label)}",
            *(inline(one.quote) for one in profile.evidence[:1]),
            f"ID: {hit.id}",
            f"Similarity: {percent(hit.similarity or 0)}",
            documents(profile),
            f"Evidence: {profile.quotes} instances",
            grounding(profile),
            f"Diversity: {percent(profile.diversity)}",
            *quotes(principal, profile.evidence[:SAMPLE_QUOTES], 120),
        ]
    if below:
        yield f"\n{len(below)} more concepts at a threshold of {int(min(below) * 100)}%."


def _passages(principal: Principal, request: Query) -> Iterator[str]:
    found = passages.search_sources(principal, passages.SourceSearch.parse(request.asked)).results
    if request.type == "documents":
        found = [one for at, one in enumerate(found) if one.job not in {o.job for o in found[:at]}]
    yield f"Found {len(found[request.window])} {request.type}"
    for number, passage in enumerate(found[request.window], start=request.offset + 1):
        main = contributions.main_concepts(principal, passage.job)
        yield from [
            f"\n## {number}. {inline(passage.filename or DEFAULT_FILENAME)}",
            f"Source ID: {passage.job}{CHUNK}{passage.chunk + 1}",
            f"Ontology: {inline(passage.ontology)}",
            f'"{inline(passage.text, 1200)}"',
            f"Concepts: {', '.join(f'{inline(one.label)} ({one.id})' for one in main)}",
        ]

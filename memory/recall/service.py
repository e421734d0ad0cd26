from dataclasses import replace
from typing import Any, Self
from uuid import UUID

from django.db.models.functions import Coalesce
from django.utils import timezone
from pydantic import BaseModel, Field, model_validator

from accounts.base import tracing
from accounts.base.errors import Invalid
from accounts.principal import Principal
from accounts.tenancy import enter_team
from memory.access import namespaces
from memory.access.visibility import readable_documents
from memory.models import Engram
from memory.reading import records
from memory.reading.listing import with_metadata
from memory.reading.records import Memory
from memory.recall import past, sections, standing
from memory.recall.filters import Filters
from memory.recall.probe import Encodings
from memory.recall.query import parse
from memory.recall.ranking import LISTED, Asking, Ranked, favour, rank
from memory.recall.scoring import RELEVANT
from memory.recall.workplace import Workplace
from memory.search import passages
from memory.search.scope import Scope
from memory.sources import searching
from memory.sources.searching import SourcePassage
from memory.strength import uses
from memory.text import fields
from memory.text.redaction import scrub

Found = dict[int, dict[str, Any]]

MAX_SOURCES = 5
MAX_RELATED = 3
SPARE = 3
"""Memories ranked beyond the limit, to take the place of any that their standing lowers."""
NO_SECTION = "No section has this heading. A briefing names those that there are."
NOTHING_FOUND = "No stored memory is relevant to this query."


class RecallRequest(Filters, Workplace):
    query: fields.Text = Field(
        "",
        description='A question, task, error, path or identifier. Also "a phrase", a OR b, and *.',
    )
    heading: fields.Source = Field("", description="Instead of a query: that section, whole.")
    scoped: fields.Switch = Field(False, description="Only memories that have paths.")
    limit: fields.Limit = 10
    min_score: fields.Share = Field(RELEVANT, description="0 gives the best there is.")
    explain: fields.Switch = False
    sources: fields.Switch = Field(False, description="Also search past summaries and documents.")

    @model_validator(mode="after")
    def _require_something_to_find(self) -> Self:
        if not (self.query or self.heading):
            raise Invalid("This field is required.", field="query")
        return self


class Reason(BaseModel):
    signal: str
    evidence: float = Field(description="Adds up over the signals; above 0 is relevant.")
    share: float = Field(description="Of all the evidence in favour.")


class Recalled(Memory):
    score: float = Field(description="Under 0.3 is not relevant; from 0.85 it says the same.")
    only_related: bool = Field(False, description="It is probably no answer.")
    outdated_by: UUID | None = Field(None, description="A newer memory that says otherwise.")
    excerpt: str | None = Field(None, description="Of a long memory, the passage that matched.")
    explain: list[Reason] | None = None


class RecallResults(BaseModel):
    results: list[Recalled]
    related: list[Recalled] = Field([], description="If none is relevant, those that come close.")
    message: str | None = Field(None, description="Says so when nothing is relevant.")
    sources: list[SourcePassage] | None = Field(None, description="Only if they were asked for.")


def recall(
    principal: Principal, request: RecallRequest, *, favouring: str | None = None
) -> RecallResults:
    """`favouring` is an entity whose relevant memories gain a little on the others."""
    request, _ = scrub(request)
    principal = principal.about(request.subject)
    encodings = Encodings.begun_for("" if request.heading else request.query)
    with enter_team(principal.team_id):
        with tracing.stage("recall_scope"):
            spaces = namespaces.readable(principal, request.namespaces)
        scope = request.narrow(request.scope(principal, [space.id for space in spaces]))
        scope = scope.where("e.paths <> '{}'") if request.scoped else scope
        if request.heading:
            return _section(principal, request, scope)
        now = request.as_of or timezone.now()
        limit, is_past = request.limit + SPARE, bool(request.as_of)
        asking = Asking(scope, spaces, limit, now, is_past=is_past, encodings=encodings)
        ranked, found = _best(principal, request, asking, favouring)
        chosen = [one for one in ranked if one.score >= request.min_score][: request.limit]
        # A caller who asks for more than relevance has no use for less.
        near = [one for one in ranked if one.related and request.min_score <= RELEVANT]
        shown = chosen or near[: min(request.limit, MAX_RELATED)]
        earlier = past.contents_at((one.id for one in shown), request.as_of)
        served = [one.id for one in shown if one.score >= RELEVANT and not request.as_of]
        weak = [one.id for one in shown if one.score < RELEVANT]
        sources = _sources(principal, request) if request.sources else None
        uses.record(principal, request.query, scope.namespace_ids, served, weak)
    results = [_recalled(one, found, earlier.get(one.id, {}), request) for one in shown]
    if chosen:
        return RecallResults(results=results, sources=sources)
    return RecallResults(results=[], related=results, message=NOTHING_FOUND, sources=sources)


def _best(
    principal: Principal, request: RecallRequest, asking: Asking, favouring: str | None
) -> tuple[list[Ranked], Found]:
    lowest = min(request.min_score, RELEVANT)
    with tracing.stage("recall_rank"):
        every = rank(request.query, asking)
    ranked = [one for one in every if one.score >= lowest]
    ranked = ranked or [one for one in every if one.related][:MAX_RELATED]
    if favouring:
        ranked = favour(favouring, ranked, request.query, asking)
    with tracing.stage("recall_load"):
        found = records.load_fields(principal, [one.id for one in ranked])
    if rivals := standing.unseen_rivals(ranked, found):
        ids = list(Engram.objects.filter(uuid__in=rivals).values_list("id", flat=True))
        ranked += [one for one in rank(request.query, replace(asking, also=ids)) if one.id in ids]
        found |= records.load_fields(principal, [one.id for one in ranked if one.id in ids])
    return standing.adjust([one for one in ranked if one.id in found], found), found


def _recalled(
    ranked: Ranked, found: Found, earlier: dict[str, Any], request: RecallRequest
) -> Recalled:
    memory, newer = found[ranked.id] | earlier, standing.outdated_by(ranked.id, found)
    return Recalled(
        **memory,
        score=round(ranked.score, 4),
        only_related=ranked.score < RELEVANT,
        outdated_by=found[newer]["id"] if newer else None,
        excerpt=_excerpt(memory["text"], ranked.part),
        explain=_reasons(ranked) if request.explain else None,
    )


def _section(principal: Principal, request: RecallRequest, scope: Scope) -> RecallResults:
    """Whole, unless the caller has set a limit."""
    limit = request.limit if "limit" in request.model_fields_set else sections.MAX_MEMORIES
    ids = sections.section(scope, request.heading, limit + 1)
    earlier = past.contents_at(ids[:limit], request.as_of)
    found = records.load_fields(principal, ids[:limit])
    results = [
        Recalled(**found[one] | earlier.get(one, {}), score=LISTED) for one in ids if one in found
    ]
    if not request.as_of:
        uses.record(principal, request.heading, scope.namespace_ids, list(found))
    message = f"These are the first {limit} of this section." if len(ids) > limit else None
    sources = _sources(principal, request) if request.sources and request.query else None
    return RecallResults(results=results, message=message if ids else NO_SECTION, sources=sources)


def _sources(principal: Principal, request: RecallRequest) -> list[SourcePassage]:
    """A passage has no kind or entity, so only the other filters apply."""
    filters = {
        "dated__gte": request.since,
        "dated__lte": request.until,
        "created_at__lte": request.as_of,
        "tags__overlap": request.tags,
        "session__key": request.session,
    }
    documents = readable_documents(principal, request.namespaces)
    documents = with_metadata(documents, request.metadata)
    documents = documents.alias(dated=Coalesce("occurred_at", "created_at"))
    documents = documents.filter(**{name: value for name, value in filters.items() if value})
    # A subject's passages are a few turns each, and hold most of what it has said.
    limit = request.limit if principal.subject else min(request.limit, MAX_SOURCES)
    periods = (query.period for query in parse(request.query, request.as_of or timezone.now()))
    period = next(((one.start, one.end) for one in periods if one), None)
    return searching.best_passages(documents, request.query, limit, request.min_score, period)


def _excerpt(text: str, part: int) -> str | None:
    parts = passages.split(text)
    return parts[part].strip() if len(parts) > max(part, 1) else None


def _reasons(ranked: Ranked) -> list[Reason]:
    parts = sorted(ranked.contributions.items(), key=lambda part: -part[1])
    in_favour = sum(evidence for name, evidence in parts if evidence > 0 and name != "baseline")
    return [
        Reason(
            signal=name,
            evidence=round(evidence, 3),
            share=round(evidence / in_favour, 3) if evidence > 0 and name != "baseline" else 0,
        )
        for name, evidence in parts
        if evidence
    ]

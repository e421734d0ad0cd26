"""Recall, similarity, status, the timeline and history."""

from itertools import accumulate
from math import ceil
from typing import Annotated, Literal
from uuid import UUID

from django.conf import settings
from pydantic import Field

from accounts.base.inputs import EndInstant, Input, Instant
from accounts.principal import Principal
from memory.dialects import browsing, particulars
from memory.dialects.likeness import most_alike
from memory.dialects.selection import Search, Selection
from memory.kinds import Kind
from memory.reading.records import Memory
from memory.recall import recall
from memory.text import fields
from teamlore import __version__
from teamlore.mcp.arguments import ClampedLimit
from teamlore.mcp.dialect import present
from teamlore.mcp.plur import scopes
from teamlore.mcp.plur.records import (
    AGENT,
    CHANNEL,
    COMMITMENT,
    DOMAIN,
    engram,
    episode,
    prohibits,
)
from teamlore.mcp.tools import Json

TOKENS_PER_HIT = 20
EPISODES_PER_HIT = 5

Positive = Annotated[int, Field(ge=1), fields.Number]


class Budget(Input):
    max_tokens: Positive | None = None
    max_results: Positive | None = None


class Similarity(Input):
    query: fields.Text
    limit: ClampedLimit = 20
    scope: scopes.ScopeName | None = None


class HybridQuery(Similarity):
    domain: fields.Name | None = Field(None, description="A prefix.")
    session_id: fields.SessionKey | None = None
    budget: Budget | None = None
    include_episodes: fields.Switch = False
    caller_session_id: fields.SessionKey | None = Field(None, description="Ignored.")


class Query(HybridQuery):
    mode: Literal["hybrid", "keyword"] = "hybrid"


class Status(Input):
    domain: fields.Name | None = Field(None, description="A prefix.")
    created_after: Instant | None = None


class Timeline(Input):
    since: Instant | None = None
    until: EndInstant | None = None
    agent: fields.Name | None = None
    channel: fields.Name | None = None
    search: fields.Text | None = Field(None, description="Any of these words.")


class History(Input):
    engram_id: UUID | None = None
    limit: ClampedLimit = 50


def search(principal: Principal, request: Query) -> Json:
    session = request.session_id and scopes.open_session(principal, request.session_id)
    scope = request.scope or (session.state[scopes.STATE] if session else None)
    within = scopes.lessons(principal, scope)
    within["labels"] += [DOMAIN.starting(request.domain)] if request.domain else []
    by_keyword = request.mode == "keyword" and request.query.strip() != "*"
    words = request.query if by_keyword else None
    wanted = Search(query=request.query, limit=request.limit, any_word_of=words, **within)
    hits = recall(principal, wanted).results
    budget = request.budget or Budget()
    costs = accumulate(ceil(len(hit.text) / 4) + TOKENS_PER_HIT for hit in hits)
    affordable = sum(cost <= (budget.max_tokens or cost) for cost in costs)
    shown = hits[:affordable][: budget.max_results]
    results = [_hit(principal, hit, request.include_episodes) for hit in shown]
    answer = {"results": results, "count": len(results), "mode": request.mode}
    is_cut = len(shown) < len(hits)
    return answer | {"truncated": is_cut} if is_cut or request.mode == "hybrid" else answer


def search_hybrid(principal: Principal, request: HybridQuery) -> Json:
    return search(principal, Query(**dict(request))) | {"deprecated": "Use plur_recall."}


def similar(principal: Principal, request: Similarity) -> Json:
    within = scopes.lessons(principal, request.scope)
    near = most_alike(principal, Search(query=request.query, limit=request.limit, **within))
    results = [
        engram(principal, memory)
        | {"engram_id": memory.id, "cosine_score": cosine}
        | {"polarity": "dont" if prohibits(memory) else None}
        for memory, cosine in near
    ]
    return {"results": results, "count": len(results)}


def lean_status(principal: Principal, request: Status) -> Json:
    labels = (DOMAIN.starting(request.domain),) if request.domain else ()
    selection = Selection(labels=labels, since=request.created_after)
    totals = browsing.totals(principal, selection)
    return {
        "version": __version__,
        "tool_profile": "lean",
        "engram_count": totals.memories - totals.episodes,
        "episode_count": totals.episodes,
        "pack_count": 0,
        "storage_root": settings.PUBLIC_URL,
        "locked_count": browsing.count_by(principal, selection, COMMITMENT).get("locked", 0),
        "tension_count": totals.conflicts,
        "versioned_engram_count": totals.edited,
        "outbox_count": 0,
        "history_events": {
            "co_injection": 0,
            "injection_outcome": totals.helpful + totals.irrelevant,
            "outcome_positive": totals.helpful,
            "outcome_negative": totals.irrelevant,
        },
        "capabilities": [],
    }


def full_status(principal: Principal, request: Status) -> Json:
    return lean_status(principal, request) | {"tool_profile": "full"}


def timeline(principal: Principal, request: Timeline) -> Json:
    wanted = [(AGENT, request.agent), (CHANNEL, request.channel)]
    selection = Selection(
        kinds=[Kind.EPISODE],
        since=request.since,
        until=request.until,
        any_word_of=request.search,
        labels=tuple(label.among([value]) for label, value in wanted if value),
    )
    episodes = [
        episode(one)
        | {"agent": AGENT.of(one) or None, "channel": CHANNEL.of(one) or None, "tags": one.tags}
        for one in reversed(browsing.browse(principal, selection, fields.MAX_RESULTS))
    ]
    return {"episodes": episodes, "count": len(episodes)}


def history(principal: Principal, request: History) -> Json:
    events = [
        {
            "event": f"engram_{event.action}",
            "engram_id": event.memory,
            "timestamp": event.at,
            "data": event.model_dump(include={"change", "author", "client"}),
        }
        for event in reversed(
            particulars.latest_events(principal, request.engram_id, request.limit)
        )
    ]
    return {"events": events, "total": len(events)} | present(engram_id=request.engram_id)


def _hit(principal: Principal, memory: Memory, with_episodes: bool) -> Json:
    hit = engram(principal, memory) | {"retrieval_strength": memory.strength}
    if with_episodes and memory.session:
        of_session = Selection(kinds=[Kind.EPISODE], session=memory.session)
        found = browsing.browse(principal, of_session, EPISODES_PER_HIT)
        hit["episodes"] = [episode(one) for one in found]
    return hit | present(measured_under=memory.metadata.get("measured_under"))

"""Run the four stages for each alternative of a query, and keep each memory's best score."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from memory.access.namespaces import Space
from memory.kinds import Kind
from memory.recall import past, scoring, signals
from memory.recall.probe import Encodings, Probe
from memory.recall.query import EVERYTHING, Query, directory_names, parse, paths_asked_about
from memory.recall.shortlist import shortlist
from memory.search.scope import Scope

# Listed memories match by what they are, not by their words, so they have set scores.
LISTED = 0.6
LISTED_IN_PASSING = 0.4
FAVOUR = 0.1
_OVERVIEW_KINDS = (Kind.DECISION, Kind.PREFERENCE, Kind.TASK)


@dataclass(frozen=True)
class Ranked:
    id: int
    score: float
    contributions: dict[str, float]
    listed: bool = False
    part: int = 0
    """The passage that matched best."""
    coverage: float = 0
    """How much of the query it has word for word."""
    related: bool = False
    """Whether it would be relevant among few memories."""


@dataclass(frozen=True)
class Asking:
    scope: Scope
    spaces: Sequence[Space]
    limit: int
    now: datetime
    also: Sequence[int] = ()
    """Memories to score wherever they rank."""
    is_past: bool = False
    """Whether memories are read as they were at `now`."""
    encodings: Encodings = field(default_factory=Encodings)


def rank(text: str, asking: Asking) -> list[Ranked]:
    """The best memories, best first."""
    if not asking.spaces:
        return []
    if text.strip() == EVERYTHING:
        return list(_listed(asking.scope, asking.limit, LISTED, "newest"))
    found = list(_namespace_overview(text, asking))
    for query in parse(text, asking.now):
        found += _answer(query, asking)
    best: dict[int, Ranked] = {}
    for ranked in sorted(found, key=lambda ranked: -ranked.score):
        best.setdefault(ranked.id, ranked)
    places = enumerate(best.values())
    return [one for place, one in places if place < asking.limit or one.id in asking.also]


def favour(entity: str, ranked: list[Ranked], text: str, asking: Asking) -> list[Ranked]:
    """No score crosses the border of relevance or of sameness, and `*` stays in order of time."""
    own = asking.scope.where("lower(e.entity) = lower(%(favoured)s)", favoured=entity)
    if text.strip() == EVERYTHING or not own.some(1):
        return ranked
    best = {one.id: one for one in ranked}
    for one in rank(text, replace(asking, scope=own)):
        if scoring.RELEVANT <= one.score < scoring.SAME_STATEMENT:
            best[one.id] = replace(one, score=min(one.score + FAVOUR, scoring.CEILING))
    return sorted(best.values(), key=lambda one: -one.score)


def _answer(query: Query, asking: Asking) -> list[Ranked]:
    found = _search(query, asking)
    if query.is_listing:
        # "Decided" asks for decisions, before other memories that merely use the word.
        is_phrase = len(query.terms) > 1
        found = [one if is_phrase and one.coverage > 0.999 else _below_listed(one) for one in found]
    elif not (query.lists_kinds and query.kinds):
        return found
    score = LISTED if query.is_listing else LISTED_IN_PASSING
    return [*_listed(_asked_for(query, asking.scope), asking.limit, score, "kind_or_date"), *found]


def _search(query: Query, asking: Asking) -> list[Ranked]:
    probe = Probe(query, asking.scope, asking.encodings)
    candidates = shortlist(probe, asking.scope, asking.limit, asking.also)
    if asking.is_past:
        candidates = past.as_they_were(probe, candidates, asking.scope, asking.now)
    if not candidates:
        return []
    measured = signals.measure(probe, candidates)
    scored = scoring.score(measured, candidates, probe.fingerprint, scoring.fitted_weights())
    scores = scored.scores.tolist()
    best_rows: dict[int, int] = {}
    for row in reversed(scored.scores.argsort(kind="stable").tolist()):  # The newer wins a tie.
        if len(best_rows) < asking.limit or candidates[row].id in asking.also:
            best_rows.setdefault(candidates[row].id, row)
    columns = {name: column.tolist() for name, column in scored.contributions.items()}
    return [
        Ranked(
            engram_id,
            scores[row],
            {name: column[row] for name, column in columns.items()},
            part=candidates[row].part,
            coverage=measured["coverage"][row],
            related=bool(scored.related[row]),
        )
        for engram_id, row in best_rows.items()
    ]


def _namespace_overview(text: str, asking: Asking) -> Iterator[Ranked]:
    """A project's name or directory asks what to know when working there."""
    names = directory_names(text)
    named = [
        space.id
        for space in asking.spaces
        for name in (space.name, *space.aliases)
        if name in names or name.rpartition("/")[2] in names
    ]
    if named:
        overview = asking.scope.within(sorted(set(named))).of_kinds(_OVERVIEW_KINDS)
        # With files named too, what is known of those files matters more.
        score = LISTED_IN_PASSING if len(paths_asked_about(text)) > 1 else LISTED
        yield from _listed(overview, asking.limit, score, "namespace")


def _asked_for(query: Query, scope: Scope) -> Scope:
    if query.period:
        span = {"period_start": query.period.start, "period_end": query.period.end}
        scope = scope.where(
            "e.occurred_at >= %(period_start)s AND e.occurred_at < %(period_end)s", **span
        )
    # "Decisions and issues" asks for an overview, and of raw events that is the latest ones.
    wants_events = query.lists_kinds and scope.kinds == {Kind.EPISODE}
    return scope.of_kinds(query.kinds) if query.kinds and not wants_events else scope


def _listed(scope: Scope, limit: int, score: float, reason: str) -> Iterator[Ranked]:
    return (
        Ranked(engram_id, score, {reason: 1.0}, listed=True) for engram_id in scope.newest(limit)
    )


def _below_listed(ranked: Ranked) -> Ranked:
    """Squeeze a relevant score under that of listed memories, keeping order and relevance."""
    if not scoring.RELEVANT < ranked.score < scoring.SAME_STATEMENT:
        return ranked
    excess = (ranked.score - scoring.RELEVANT) / (scoring.SAME_STATEMENT - scoring.RELEVANT)
    return replace(ranked, score=scoring.RELEVANT + excess * (LISTED - scoring.RELEVANT))

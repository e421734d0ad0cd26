"""Run the four stages for each alternative of a query, and keep each memory's best score."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from memory.kinds import Kind
from memory.namespaces import Space
from memory.recall import scoring, signals
from memory.recall.probe import Probe
from memory.recall.query import Query, directory_names, parse
from memory.recall.shortlist import shortlist
from memory.search.scope import Scope

EVERYTHING = "*"
# Listed memories match by what they are, not by their words, so they have set scores.
LISTED = 0.6
LISTED_IN_PASSING = 0.4
_OVERVIEW_KINDS = (Kind.DECISION, Kind.PREFERENCE, Kind.TASK)


@dataclass(frozen=True)
class Ranked:
    id: int
    score: float
    contributions: dict[str, float] = field(default_factory=dict)


def rank(
    text: str,
    scope: Scope,
    spaces: Sequence[Space],
    *,
    limit: int,
    now: datetime,
    also: Sequence[int] = (),
) -> list[Ranked]:
    """The best `limit` memories, best first, and those in `also` wherever they rank."""
    if not spaces:
        return []
    if text.strip() == EVERYTHING:
        return list(_listed(scope, limit, LISTED, "newest"))
    found = list(_namespace_overview(text, scope, spaces, limit))
    for query in parse(text, now):
        found += _answer(query, scope, limit, also)
    best: dict[int, Ranked] = {}
    for ranked in sorted(found, key=lambda ranked: -ranked.score):
        best.setdefault(ranked.id, ranked)
    return _first(best.values(), limit, also)


def _answer(query: Query, scope: Scope, limit: int, also: Sequence[int]) -> list[Ranked]:
    found = _search(query, scope, limit, also)
    if query.is_listing:
        # "Decided" asks for decisions, before other memories that merely use the word.
        found = [Ranked(one.id, _below(LISTED, one.score), one.contributions) for one in found]
        return [*_listed(_asked_for(query, scope), limit, LISTED, "kind_or_date"), *found]
    if len(query.kinds) > 1:
        found += _listed(_asked_for(query, scope), limit, LISTED_IN_PASSING, "kind_or_date")
    return found


def _search(query: Query, scope: Scope, limit: int, also: Sequence[int]) -> list[Ranked]:
    probe = Probe(query, scope)
    if not probe.statistics.passages or not (candidates := shortlist(probe, scope, limit, also)):
        return []
    measured = signals.measure(probe, candidates)
    scored = scoring.score(measured, candidates, probe.fingerprint, scoring.fitted_weights())
    scores = scored.scores.tolist()
    best_rows: dict[int, int] = {}
    for row in reversed(scored.scores.argsort(kind="stable").tolist()):  # The newer wins a tie.
        if len(best_rows) < limit or candidates[row].id in also:
            best_rows.setdefault(candidates[row].id, row)
    columns = {name: column.tolist() for name, column in scored.contributions.items()}
    return [
        Ranked(engram_id, scores[row], {name: column[row] for name, column in columns.items()})
        for engram_id, row in best_rows.items()
    ]


def _namespace_overview(
    text: str, scope: Scope, spaces: Sequence[Space], limit: int
) -> Iterator[Ranked]:
    """A project's name or directory asks what to know when working there."""
    names = directory_names(text)
    named = [
        space.id
        for space in spaces
        if any(names & {name, name.rpartition("/")[2]} for name in space.names)
    ]
    if named:
        overview = scope.within(named).of_kinds(_OVERVIEW_KINDS)
        yield from _listed(overview, limit, LISTED, "namespace")


def _asked_for(query: Query, scope: Scope) -> Scope:
    if query.period:
        span = {"period_start": query.period.start, "period_end": query.period.end}
        scope = scope.where(
            "e.occurred_at >= %(period_start)s AND e.occurred_at < %(period_end)s", **span
        )
    return scope.of_kinds(query.kinds) if query.kinds else scope


def _listed(scope: Scope, limit: int, score: float, reason: str) -> Iterator[Ranked]:
    return (Ranked(engram_id, score, {reason: 1.0}) for engram_id in scope.newest(limit))


def _below(ceiling: float, score: float) -> float:
    """Squeeze relevant scores under a ceiling, keeping their order and their relevance."""
    if not scoring.RELEVANT < score < scoring.SAME_STATEMENT:
        return score
    excess = (score - scoring.RELEVANT) / (scoring.SAME_STATEMENT - scoring.RELEVANT)
    return scoring.RELEVANT + excess * (ceiling - scoring.RELEVANT)


def _first(ranked: Iterable[Ranked], limit: int, also: Sequence[int]) -> list[Ranked]:
    return [one for place, one in enumerate(ranked) if place < limit or one.id in also]

"""The best passages by BM25, from a bounded read of the postings."""

from collections.abc import Sequence

from accounts import sql
from memory.search.scope import Scope
from memory.search.statistics import Statistics

POSTINGS_PER_TERM = 1000

_BEST = """
    SELECT ranked.engram_id, ranked.part FROM (
        SELECT p.engram_id, p.part
        FROM unnest(%(namespaces)s::bigint[]) n(id),
             unnest(%(terms)s::bigint[], %(rarities)s::int[]) t(term, rarity),
             LATERAL (
                 SELECT engram_id, part, weight FROM memory_posting p
                 WHERE team_id = %(team)s AND namespace_id = n.id AND term = t.term AND {early}
                 ORDER BY draw LIMIT %(postings)s
             ) p
        GROUP BY p.engram_id, p.part
        ORDER BY sum(t.rarity * p.weight) DESC, p.engram_id DESC, p.part
    ) ranked
    WHERE {late}
    LIMIT %(limit)s
"""


def best(
    scope: Scope, terms: Sequence[int], statistics: Statistics, limit: int
) -> list[tuple[int, int]]:
    """Returns (engram id, part) pairs."""
    terms = [term for term in terms if statistics.counts[term]]
    if not terms:
        return []
    # A filter must apply before the bound, or the few postings that pass it could lie beyond.
    bounded = any(statistics.counts[term] > POSTINGS_PER_TERM // 2 for term in terms)
    early = scope.admits("p.engram_id") if scope.selective and bounded else "true"
    parameters = scope.parameters | {
        "terms": sql.array(terms),
        "rarities": sql.array(round(1000 * statistics.rarity(term)) for term in terms),
        "postings": POSTINGS_PER_TERM,
        "limit": limit,
    }
    return sql.fetch(_BEST.format(early=early, late=scope.admits("ranked.engram_id")), parameters)

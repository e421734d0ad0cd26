"""The best passages by BM25, from a bounded read of the postings."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from accounts.base import sql
from memory.search.scope import Scope
from memory.search.statistics import PACKED, PART_BITS, WEIGHT_BITS, Statistics

POSTINGS_PER_QUERY = 120_000
"""Shared out among its terms, the rarest first."""
POSTINGS_PER_TERM = 60_000
FILTERED_POSTINGS_PER_TERM = 1000

_POSTINGS = f"""
    SELECT t.term, packed.postings
    FROM unnest(%(namespaces)s::bigint[]) n(id),
         unnest(%(terms)s::bigint[], %(allowances)s::int[]) t(term, allowance),
         LATERAL (
             SELECT {PACKED} AS postings FROM (
                 SELECT engram_id, part, weight FROM memory_posting p
                 WHERE team_id = %(team)s AND namespace_id = n.id AND term = t.term AND {{admitted}}
                 ORDER BY draw LIMIT t.allowance
             ) first_postings
         ) packed
    WHERE packed.postings IS NOT NULL
"""
_FIRST_ADMITTED = f"""
    SELECT key >> {PART_BITS}, key & {2**PART_BITS - 1} FROM unnest(%(keys)s::bigint[]) key
    WHERE {{admitted}} LIMIT %(limit)s
"""


def best(
    scope: Scope, terms: Sequence[int], statistics: Statistics, limit: int
) -> list[tuple[int, int]]:
    """Returns (engram id, part) pairs. The statistics must be of the scope's namespaces."""
    counts = {term: count for term in terms if (count := statistics.counts[term])}
    rows = [(term, statistics.postings[term]) for term in counts if term in statistics.postings]
    rows += _read(scope, {term: counts[term] for term in counts if term not in statistics.postings})
    if not rows:
        return []
    packed = np.frombuffer(b"".join(postings for _, postings in rows), ">i8").astype(np.int64)
    rarities = np.repeat(
        [statistics.rarity(term) for term, _ in rows], [len(p) // 8 for _, p in rows]
    )
    keys, places = np.unique(packed >> WEIGHT_BITS, return_inverse=True)
    scores = np.bincount(places, rarities * (packed & (2**WEIGHT_BITS - 1)))
    # Nearly always enough of the very best are in scope, and the rest need not be put in order.
    found = _first_admitted(scope, _highest(keys, scores, 4 * limit), limit)
    if len(found) < limit and len(keys) > 4 * limit:
        found = _first_admitted(scope, _highest(keys, scores, len(keys)), limit)
    return found


def _read(scope: Scope, counts: dict[int, int]) -> list[tuple[int, bytes]]:
    if not counts:
        return []
    allowances, admitted = _allowances(counts), "true"
    # A filter must apply before the bound, or the few postings that pass it could lie beyond.
    if scope.selective and any(counts[term] > allowances[term] * 0.8 for term in counts):
        allowances = dict.fromkeys(counts, FILTERED_POSTINGS_PER_TERM)
        admitted = scope.admits("p.engram_id")
    parameters = {"terms": sql.array(allowances), "allowances": sql.array(allowances.values())}
    return sql.fetch(_POSTINGS.format(admitted=admitted), scope.parameters | parameters)


def _allowances(counts: dict[int, int]) -> dict[int, int]:
    allowances, left = {}, POSTINGS_PER_QUERY
    for term in sorted(counts, key=counts.__getitem__):
        allowances[term] = min(POSTINGS_PER_TERM, max(left, POSTINGS_PER_TERM // 100))
        left -= counts[term]
    return allowances


def _highest(keys: NDArray[np.int64], scores: NDArray[np.number], count: int) -> list[int]:
    """The newer wins a tie."""
    if count < len(keys):
        kept = scores >= np.partition(scores, -count)[-count]
        keys, scores = keys[kept], scores[kept]
    return keys[np.lexsort((keys, scores))[::-1][:count]].tolist()


def _first_admitted(scope: Scope, keys: list[int], limit: int) -> list[tuple[int, int]]:
    query = _FIRST_ADMITTED.format(admitted=scope.admits(f"key >> {PART_BITS}"))
    return sql.fetch(query, scope.parameters | {"keys": sql.array(keys), "limit": limit})

"""How common terms are, in the namespaces being searched and nowhere else.

Writers keep no counters. Each passage has a uniform random `draw`, and a term's postings are
stored in that order. If the 256th lies a tenth of the way through the range, there are about
2,560: so a bounded read counts rare terms exactly, and common ones to within about 6%.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from accounts.base import sql
from memory.search.scope import Scope

DRAWS = 2**31
SAMPLE = 256
EVERY_PASSAGE = 0
"""The term that every passage has, whose count is the size of the namespace."""
# Without imagined passages, every word in a namespace of one memory would count as common.
_PRIOR_PASSAGES = 20

# Postgres only reads, packing each posting into one number. NumPy adds them up several times
# faster than GROUP BY and ORDER BY do.
WEIGHT_BITS, PART_BITS = 12, 10
PACKED = f"""
    string_agg(int8send((((engram_id << {PART_BITS}) + part) << {WEIGHT_BITS}) + weight), '')
"""
_SAMPLES = f"""
    SELECT t.term, sample.*
    FROM unnest(%(namespaces)s::bigint[]) n(id), unnest(%(terms)s::bigint[]) t(term),
    LATERAL (
        SELECT count(*) AS size, max(draw), {PACKED} FILTER (WHERE t.term <> 0) FROM (
            SELECT draw, engram_id, part, weight FROM memory_posting
            WHERE team_id = %(team)s AND namespace_id = n.id AND term = t.term
            ORDER BY draw LIMIT {SAMPLE}
        ) first_postings
    ) sample
    WHERE sample.size > 0
"""
_IN_ONE_PASS = f"""
    SELECT term, count(*), {PACKED} FILTER (WHERE term <> 0) FROM (
        SELECT term, engram_id, part, weight FROM memory_posting WHERE team_id = %(team)s
        AND namespace_id = ANY(%(namespaces)s::bigint[]) AND term = ANY(%(terms)s::bigint[])
        LIMIT %(most)s
    ) postings GROUP BY term
"""


@dataclass(frozen=True)
class Statistics:
    counts: Counter[int]
    postings: dict[int, bytes] = field(default_factory=dict)
    """Packed, of the terms that are so rare that counting read them all."""

    @property
    def passages(self) -> int:
        return self.counts[EVERY_PASSAGE]

    def rarity(self, term: int) -> float:
        """Inverse document frequency, scaled so that an unknown term has 1 at any size."""
        total = self.passages + _PRIOR_PASSAGES
        count = min(self.counts[term], self.passages)
        return math.log(total / (count + 1)) / math.log(total)


def gather(scope: Scope, terms: Sequence[int]) -> Statistics:
    parameters = scope.parameters | {"terms": sql.array({EVERY_PASSAGE, *terms})}
    if scope.is_wide:
        most = scope.worth_one_pass(1 + len(terms))
        rows = sql.fetch(_IN_ONE_PASS, parameters | {"most": most})
        exact = Counter({term: count for term, count, _ in rows})
        if exact.total() < most:
            return Statistics(exact, {term: packed for term, _, packed in rows})
    counts: Counter[int] = Counter()
    read, common = defaultdict(list), set()
    for term, size, last, packed in sql.fetch(_SAMPLES, parameters):
        counts[term] += size if size < SAMPLE else max(size, (SAMPLE - 1) * DRAWS // (last + 1))
        read[term].append(packed or b"")
        if size == SAMPLE:
            common.add(term)
    return Statistics(counts, {term: b"".join(read[term]) for term in read.keys() - common})

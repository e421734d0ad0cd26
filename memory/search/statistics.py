"""How common terms are, in the namespaces being searched and nowhere else.

Writers keep no counters. Each passage has a uniform random `draw`, and a term's postings are
stored in that order. If the 256th lies a tenth of the way through the range, there are about
2,560: so a bounded read counts rare terms exactly, and common ones to within about 6%.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from accounts.base import sql
from memory.search.scope import Scope

DRAWS = 2**31
SAMPLE = 256
EVERY_PASSAGE = 0
"""The term that every passage has, whose count is the size of the namespace."""
# Without imagined passages, every word in a namespace of one memory would count as common.
_PRIOR_PASSAGES = 20

_SAMPLES = f"""
    SELECT t.term, sample.size, sample.last
    FROM unnest(%(namespaces)s::bigint[]) n(id), unnest(%(terms)s::bigint[]) t(term),
    LATERAL (
        SELECT count(*) AS size, max(draw) AS last FROM (
            SELECT draw FROM memory_posting
            WHERE team_id = %(team)s AND namespace_id = n.id AND term = t.term
            ORDER BY draw LIMIT {SAMPLE}
        ) first_postings
    ) sample
    WHERE sample.size > 0
"""
_IN_ONE_PASS = """
    SELECT term, count(*) FROM (
        SELECT term FROM memory_posting WHERE team_id = %(team)s
        AND namespace_id = ANY(%(namespaces)s::bigint[]) AND term = ANY(%(terms)s::bigint[])
        LIMIT %(most)s
    ) postings GROUP BY term
"""


@dataclass(frozen=True)
class Statistics:
    counts: Counter[int]

    @property
    def passages(self) -> int:
        return self.counts[EVERY_PASSAGE]

    def rarity(self, term: int) -> float:
        """Inverse document frequency, scaled so that an unknown term has 1 at any size."""
        total = self.passages + _PRIOR_PASSAGES
        count = min(self.counts[term], self.passages)
        return math.log(total / (count + 1)) / math.log(total)


def gather(scope: Scope, terms: Sequence[int]) -> Statistics:
    counts: Counter[int] = Counter()
    parameters = scope.parameters | {"terms": sql.array({EVERY_PASSAGE, *terms})}
    if scope.is_wide:
        most = scope.worth_one_pass(1 + len(terms))
        exact = Counter(dict(sql.fetch(_IN_ONE_PASS, parameters | {"most": most})))
        if exact.total() < most:
            return Statistics(exact)
    for term, size, last in sql.fetch(_SAMPLES, parameters):
        estimate = (SAMPLE - 1) * DRAWS // (last + 1)
        counts[term] += size if size < SAMPLE else max(size, estimate)
    return Statistics(counts)

"""Tell whether two texts say the same thing, nearly the same, or the opposite."""

from memory.text.comparison.claim import announces_a_change
from memory.text.comparison.equivalence import canonical, fingerprint
from memory.text.comparison.relation import MIN_COSINE, Relation, adds_nothing, relate

__all__ = [
    "MIN_COSINE",
    "Relation",
    "adds_nothing",
    "announces_a_change",
    "canonical",
    "fingerprint",
    "relate",
]

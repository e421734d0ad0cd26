"""Tell whether two texts say the same thing, nearly the same, or the opposite."""

from memory.comparison.equivalence import canonical, fingerprint
from memory.comparison.relation import MIN_COSINE, Relation, relate

__all__ = ["MIN_COSINE", "Relation", "canonical", "fingerprint", "relate"]

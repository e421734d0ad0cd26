"""Judge how a new statement relates to a stored one."""

from enum import StrEnum

from memory.comparison.equivalence import canonical

MIN_COSINE = 0.5


class Relation(StrEnum):
    SAME = "same"
    SIMILAR = "similar"
    CONFLICT = "conflict"
    UNRELATED = "unrelated"


def relate(old: str, new: str, cosine: float) -> Relation:
    if canonical(old) == canonical(new):
        return Relation.SAME
    return Relation.SIMILAR if cosine >= 0.8 else Relation.UNRELATED

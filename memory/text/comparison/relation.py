"""Judge how a new statement relates to a stored one."""

import re
from enum import StrEnum

from memory.text.comparison.claim import read_claim
from memory.text.comparison.conflict import contradicts, has_another_subject
from memory.text.comparison.difference import Difference, compare_claims
from memory.text.comparison.equivalence import canonical

MIN_COSINE = 0.45
"""Texts that are further apart than this are not worth comparing."""

# The fewer words two texts share, the closer their vectors must be to count as a rewording.
_SAME_WORDS_COSINE = 0.55
_REWORDING_COSINE = 0.62
_OTHER_WORDS_COSINE = 0.7
_SYNONYMOUS_SUBJECT_COSINE = 0.88
_MAX_NEW_TERMS_RATIO = 3

_MAX_CHARS = 600
_CONTEXT_CHARS = 100
_SENTENCE_BREAK = re.compile(r"(?<=[.!?])\s+|\n")


class Relation(StrEnum):
    SAME = "same"
    SIMILAR = "similar"
    CONFLICT = "conflict"
    UNRELATED = "unrelated"


def relate(old: str, new: str, cosine: float) -> Relation:
    """Only SAME is certain. SIMILAR and CONFLICT are hints for an agent or a person."""
    if canonical(old) == canonical(new):
        return Relation.SAME
    if cosine < MIN_COSINE:
        return Relation.UNRELATED
    diff = compare_claims(*map(read_claim, _differing_parts(old, new)))
    if contradicts(diff, cosine):
        return Relation.CONFLICT
    return Relation.SIMILAR if _is_rewording(diff, cosine) else Relation.UNRELATED


def _is_rewording(diff: Difference, cosine: float) -> bool:
    if has_another_subject(diff):
        # Where all else is worded alike, the subject is the news; otherwise it may be a synonym.
        is_reworded = any(not word.in_subject for word in diff.dropped + diff.added)
        needed = _OTHER_WORDS_COSINE if is_reworded else _SYNONYMOUS_SUBJECT_COSINE
        return cosine >= needed and not diff.changes_value
    if len(diff.dropped) + len(diff.added) > _MAX_NEW_TERMS_RATIO * diff.shared:
        return cosine >= _OTHER_WORDS_COSINE
    has_same_words = not (diff.dropped and diff.added)
    return cosine >= (_SAME_WORDS_COSINE if has_same_words else _REWORDING_COSINE)


def _differing_parts(old: str, new: str) -> tuple[str, str]:
    """A bounded excerpt of each text, without the sentences that both have."""
    before, after = _SENTENCE_BREAK.split(old), _SENTENCE_BREAK.split(new)
    common = set(before) & set(after)
    old, new = (" ".join(s for s in text if s not in common) for text in (before, after))
    start = 0
    if max(len(old), len(new)) > _MAX_CHARS:
        unequal = (place for place, (a, b) in enumerate(zip(old, new, strict=False)) if a != b)
        start = max(0, next(unequal, min(len(old), len(new))) - _CONTEXT_CHARS)
    return old[start : start + _MAX_CHARS], new[start : start + _MAX_CHARS]

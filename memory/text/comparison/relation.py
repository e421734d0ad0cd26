"""Judge how a new statement relates to a stored one."""

import re
from enum import StrEnum

from memory.text.comparison.claim import Role, announces_a_change, read_claim
from memory.text.comparison.conflict import contradicts, has_another_subject
from memory.text.comparison.difference import Difference, compare_claims
from memory.text.comparison.equivalence import canonical
from memory.text.languages import ENGLISH, languages_of

MIN_COSINE = 0.45
"""Texts that are further apart than this are not worth comparing."""

# The fewer words two texts share, the closer their vectors must be to count as a rewording.
_SAME_WORDS_COSINE = 0.55
_REWORDING_COSINE = 0.62
_OTHER_WORDS_COSINE = 0.7
_SYNONYMOUS_SUBJECT_COSINE = 0.88
_MAX_NEW_TERMS_RATIO = 3
_WORDY_COSINE = 0.75
_WORDY_NEW_TERMS_RATIO = 0.7

_SHARED_FOR_A_NEW_TERM = 3

_MAX_CHARS = 600
_CONTEXT_CHARS = 100
_NON_LATIN = re.compile(r"[\u0370-\u1dff\u2e80-\ud7ff]")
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
    is_similar = _has_the_same_particulars(diff) and _is_rewording(diff, cosine)
    if is_similar and (diff.is_wordy or not (_is_english(old) and _is_english(new))):
        is_similar = _shares_most_words(diff, cosine)
    return Relation.SIMILAR if is_similar else Relation.UNRELATED


def adds_nothing(old: str, new: str) -> bool:
    """Whether a text that is like the old one can be left out: it has hardly a word of its own."""
    parts = _differing_parts(old, new)
    diff = compare_claims(*map(read_claim, parts))
    values = [{word.key for word in one.of(Role.VALUE)} for one in (diff.old, diff.new)]
    if (diff.dropped and diff.added) or (not diff.is_wordy and (diff.dropped or diff.added)):
        return False  # One word in another's place, or one among few, can be all the news.
    return (
        len(parts[1]) < _MAX_CHARS
        and announces_a_change(old) == announces_a_change(new)
        and len(diff.old.of(Role.NEGATION)) == len(diff.new.of(Role.NEGATION))
        and values[1] <= values[0]
        and not any(word.is_name for word in diff.added)
        and len({word.key for word in diff.added}) * _SHARED_FOR_A_NEW_TERM <= diff.shared
    )


def _has_the_same_particulars(diff: Difference) -> bool:
    """No synonym stands for a name or a number."""
    return not (diff.renames or diff.changes_value)


def _shares_most_words(diff: Difference, cosine: float) -> bool:
    """A model finds long texts on one topic alike, and all texts in a language that it lacks."""
    dropped, added = (len({word.key for word in side}) for side in (diff.dropped, diff.added))
    return cosine >= _WORDY_COSINE and max(dropped, added) <= diff.shared * _WORDY_NEW_TERMS_RATIO


def _is_english(text: str) -> bool:
    is_latin = not _NON_LATIN.search(text, 0, _MAX_CHARS)
    return is_latin and ENGLISH in (languages_of(text) or [ENGLISH])


def _is_rewording(diff: Difference, cosine: float) -> bool:
    if has_another_subject(diff):
        # Where all else is worded alike, the subject is the news; otherwise it may be a synonym.
        is_reworded = any(not word.in_subject for word in diff.dropped + diff.added)
        needed = _OTHER_WORDS_COSINE if is_reworded else _SYNONYMOUS_SUBJECT_COSINE
        return cosine >= needed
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

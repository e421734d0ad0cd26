"""Decide whether a difference is a change of mind, or a statement about something else."""

from itertools import pairwise

from memory.text.comparison import lexicon
from memory.text.comparison.claim import Claim, Role, Word
from memory.text.comparison.difference import Difference

# Above this, two sentences that differ in one common word mostly differ by a synonym.
_SYNONYM_COSINE = 0.93
# Above this, sentences that are built differently are still about one matter.
_SAME_MATTER_COSINE = 0.7
_CHOICE_COSINE = 0.6
_LONGEST_CHOICE = 3
_OTHER_WORDS_SHARE = 0.4


def has_another_subject(diff: Difference) -> bool:
    """The staging database is not the production one, nor a read timeout a connect timeout."""
    sides = (diff.dropped, diff.added)
    if all(any(word.key in lexicon.ENVIRONMENTS for word in side) for side in sides):
        return True
    if diff.changes_value and not diff.new.of(Role.CHANGE) and _numbers_another_subject(diff):
        return True
    if not all(any(word.in_subject for word in side) for side in sides):
        return False
    return not (_fills_a_unique_role(diff) or (diff.new.of(Role.CHANGE) and _keeps_subject(diff)))


def contradicts(diff: Difference, cosine: float) -> bool:
    if _moves_house(diff):
        return True
    if not diff.shared or has_another_subject(diff) or _says_much_else(diff):
        return False
    if diff.changes_value or diff.reverses or diff.swaps:
        return _is_same_matter(diff, cosine)
    return _announces_replacement(diff) or _replaces_choice(diff, cosine)


def _says_much_else(diff: Difference) -> bool:
    """Among many other differences, a "not" or a number is no sign of disagreement."""
    if not diff.is_wordy:
        return False
    dropped, added = ({word.key for word in side} for side in (diff.dropped, diff.added))
    if _gives_up(diff):
        return len(dropped) > diff.shared
    if diff.changes_value and diff.new.mentions(lexicon.REPLACING) and len(dropped) <= 1:
        return False  # All that it adds is why or when.
    return len(dropped) + len(added) > max(_OTHER_WORDS_SHARE * diff.shared, 2)


def _gives_up(diff: Difference) -> bool:
    """Whether the new claim names something of the old as what was replaced or moved away from."""
    kept = {word.key for word in diff.old.upheld if word.is_name or word.role is Role.VALUE}
    words = diff.new.words
    return any(
        word.key in kept and (word.link == "from" or before.key == "replac")
        for before, word in pairwise(words)
    ) and diff.new.mentions(lexicon.REPLACING)


def _moves_house(diff: Difference) -> bool:
    """As in "Lives in Leeds" and "Lives in Bristol", which share no term."""
    if diff.shared or not (diff.renames and diff.old.mentions(lexicon.PLACED)):
        return False
    before, after = _replaced_phrases(diff)
    return all(word.is_name and word.link in ("in", "at") for word in before + after)


def _fills_a_unique_role(diff: Difference) -> bool:
    only_subjects_differ = all(word.in_subject for word in diff.dropped + diff.added)
    predicate = {word.key for word in diff.old.words if not word.in_subject}
    keeps_a_part = any(w.in_subject and w not in diff.dropped for w in diff.old.of(Role.TERM))
    return (
        only_subjects_differ
        and not (diff.changes_value or diff.reverses or keeps_a_part)
        and not predicate.isdisjoint(lexicon.EXCLUSIVE)
    )


def _keeps_subject(diff: Difference) -> bool:
    """With "now" or "replaced", a new subject alone is a successor."""
    return all(word.in_subject for word in diff.dropped) and not diff.changes_value


def _is_same_matter(diff: Difference, cosine: float) -> bool:
    is_announced = bool(diff.new.of(Role.CHANGE))
    if diff.reverses and not is_announced and _may_be_contrapositive(diff):
        return False
    if not diff.dropped or not diff.added:
        return len(diff.dropped) + len(diff.added) <= diff.shared + 1
    if is_announced or diff.swaps:
        return len(diff.dropped) <= diff.shared
    return cosine >= _SAME_MATTER_COSINE and not _contrasts(diff)


def _may_be_contrapositive(diff: Difference) -> bool:
    """A rewording can bring a negation with it: "only A can" is "others cannot".

    A real reversal mostly repeats the sentence, where a rewording has other words in another order.
    """
    negated, plain = (diff.new, diff.old) if diff.new.of(Role.NEGATION) else (diff.old, diff.new)
    if plain.mentions(lexicon.RESTRICTIONS) and not negated.mentions(lexicon.RESTRICTIONS):
        return bool(diff.dropped or diff.added)
    if diff.changes_value and not plain.of(Role.NEGATION):
        return bool(diff.added)
    return bool(diff.added) and not _keeps_order(diff)


def _keeps_order(diff: Difference) -> bool:
    before, after = (dict.fromkeys(w.key for w in c.of(Role.TERM)) for c in (diff.old, diff.new))
    return [key for key in before if key in after] == [key for key in after if key in before]


def _numbers_another_subject(diff: Difference) -> bool:
    """In "tier 1 gets 10" and "tier 2 gets 50", the first number is part of a name."""

    def values(claim: Claim, in_subject: bool) -> set[str]:
        return {word.key for word in claim.of(Role.VALUE) if word.in_subject == in_subject}

    before, after = values(diff.old, True), values(diff.new, True)
    rest_differs = diff.reverses or values(diff.old, False) != values(diff.new, False)
    return bool(before and after) and before != after and rest_differs


def _contrasts(diff: Difference) -> bool:
    """Whether a dropped and an added term stand in the same place, or are both names."""
    if diff.renames:
        return True
    return bool(_places(diff.old, diff.dropped) & _places(diff.new, diff.added))


def _places(claim: Claim, terms: list[Word]) -> set[tuple[str, str]]:
    keys = ["", *(word.key for word in claim.words), ""]
    return {
        place
        for index, word in enumerate(claim.words)
        if word in terms
        for place in (("after", keys[index]), ("before", keys[index + 2]))
    }


def _announces_replacement(diff: Difference) -> bool:
    is_announced = diff.new.of(Role.CHANGE) and not diff.old.of(Role.CHANGE)
    return bool(is_announced and diff.added) and len(diff.dropped) <= diff.shared


def _replaces_choice(diff: Difference, cosine: float) -> bool:
    """The same thing is said of the same subject, but with another tool, place or owner."""
    if not diff.dropped and not diff.added:
        return False
    said = {word.key for word in diff.old.words if word.link != "for"}  # A purpose is no verb.
    is_open = bool(said & lexicon.OPEN_ENDED) and not _fills_a_unique_role(diff)
    if diff.old.of(Role.NEGATION) or is_open:
        return False  # Two bans, or two things that are supported, can both hold.
    before, after = _replaced_phrases(diff)
    if not (_is_choice(before) and _is_choice(after) and _keeps_order(diff)):
        return cosine >= _SAME_MATTER_COSINE and _replaces_name(diff)
    if before[0].link == "for" or before[0].link != after[0].link:
        return False
    if any(word.is_name for word in before) and any(word.is_name for word in after):
        return True
    return _CHOICE_COSINE <= cosine < _SYNONYM_COSINE and not _is_verb(before, diff.old)


def _is_choice(phrase: list[Word]) -> bool:
    """A short noun phrase, as opposed to a clause that was put another way."""
    keys = {word.key for word in phrase}
    return (
        len(phrase) <= _LONGEST_CHOICE
        and any(word.role is not Role.FILLER for word in phrase)
        and keys.isdisjoint(lexicon.LINKS | lexicon.AUXILIARIES)
    )


def _is_verb(phrase: list[Word], claim: Claim) -> bool:
    """Another verb before the same object is nearly always a synonym."""
    predicate = [w for w in claim.words if not w.in_subject and w.key not in lexicon.AUXILIARIES]
    return len(predicate) > len(phrase) and predicate[0] == phrase[0]


def _replaced_phrases(diff: Difference) -> tuple[list[Word], list[Word]]:
    """What is left of each claim between their common beginning and their common end."""
    before, after = (
        [word for word in claim.words if word.key not in ("the", "a", "an", "our")]
        for claim in (diff.old, diff.new)
    )
    for end in (0, -1):
        while before and after and before[end].key == after[end].key:
            del before[end], after[end]
    return before, after


def _replaces_name(diff: Difference) -> bool:
    sides = (diff.dropped, diff.added)
    return all(side and all(w.is_name and w.link != "for" for w in side) for side in sides)

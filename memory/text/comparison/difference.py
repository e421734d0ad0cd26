"""What differs between two claims."""

from dataclasses import dataclass

from memory.text.comparison import lexicon
from memory.text.comparison.claim import Claim, Role, Word
from memory.text.comparison.quantities import changes_quantity

_FEW_WORDS = 7


@dataclass(frozen=True)
class Difference:
    old: Claim
    new: Claim
    shared: int
    """How many terms, values and qualities both claims have."""
    dropped: list[Word]
    """Terms of the old claim alone."""
    added: list[Word]
    changes_value: bool
    reverses: bool
    """One claim denies the other, by a negation or an opposite."""
    swaps: bool

    @property
    def is_wordy(self) -> bool:
        """Longer statements say several things, and share some words and clauses by chance."""
        return max(len(self.old.content), len(self.new.content)) > _FEW_WORDS

    @property
    def renames(self) -> bool:
        """Whether each has a name, or some code, that the other lacks."""
        return all(any(word.is_name for word in side) for side in (self.dropped, self.added))


def compare_claims(old: Claim, new: Claim) -> Difference:
    dropped, added = _missing_terms(old, new), _missing_terms(new, old)
    opposed = _opposed_by_prefix(dropped, added) | _opposed_by_prefix(added, dropped)
    swaps_steps = _swaps_steps(old, new)  # "B after A" reverses "A before B" twice.
    return Difference(
        old=old,
        new=new,
        shared=len(set(_topics(old.content)) & set(_topics(new.content))) + bool(opposed),
        dropped=[word for word in dropped if word.key not in opposed],
        added=[word for word in added if word.key not in opposed],
        changes_value=changes_quantity(old, new),
        reverses=_reverses(old, new) ^ bool(opposed) ^ swaps_steps,
        swaps=_swaps_choice(old, new) or _swaps_places(old, new),
    )


def _topics(words: list[Word]) -> list[str]:
    """Keys, with a quality and its opposite under one."""
    return [lexicon.POLES[w.key][0] if w.role is Role.QUALITY else w.key for w in words]


def _missing_terms(claim: Claim, other: Claim) -> list[Word]:
    keys = {word.key for word in other.words}
    terms = [word.key for word in other.of(Role.TERM)]
    return [
        word
        for word in claim.of(Role.TERM)
        if word.key not in keys and not any(_are_akin(word.key, key) for key in terms)
    ]


def _are_akin(first: str, second: str) -> bool:
    """Forms that the stemmer keeps apart: `config` and `configuration`, `own` and `owner`."""
    if first[:3] != second[:3] or not (first + second).isalpha():
        return False
    return first.startswith(second) or second.startswith(first)


def _opposed_by_prefix(plain: list[Word], prefixed: list[Word]) -> set[str]:
    """Both keys of each pair like `safe` and `unsafe`."""
    # The stemmer takes a final "e" from the longer word only.
    opposites = {
        prefix + word.key.removesuffix("e"): word.key
        for word in plain
        for prefix in lexicon.NEGATING_PREFIXES
        if len(word.key) > 2
    }
    pairs = ((word.key, opposites.get(word.key.removesuffix("e"))) for word in prefixed)
    return {key for word, opposite in pairs if opposite for key in (word, opposite)}


def _reverses(old: Claim, new: Claim) -> bool:
    before, after = (dict(lexicon.POLES[w.key] for w in c.of(Role.QUALITY)) for c in (old, new))
    comparable = (before.keys() & after.keys()) | lexicon.SWITCHES
    flips = sum(before.get(name, False) != after.get(name, False) for name in comparable)
    return (flips + _denials(old, new) + _denials(new, old)) % 2 == 1


def _denials(claim: Claim, other: Claim) -> int:
    """Count the negations that bear on something the other claim speaks of."""
    topics = set(_topics(list(other.words)))
    is_other_negated = bool(other.of(Role.NEGATION))
    count = 0
    for place, word in enumerate(claim.words):
        if word.role is Role.NEGATION:
            scope = [w for w in claim.words[place + 1 :] if _can_be_denied(w)][:1]
            # With nothing after it, as in "Wir deployen freitags nicht", it denies the whole.
            count += (
                is_other_negated
                or not scope
                or any(
                    topic in topics or topic in lexicon.SWITCHES or topic in lexicon.LIGHT_VERBS
                    for topic in _topics(scope)
                )
            )
    return count


def _can_be_denied(word: Word) -> bool:
    return word.key in lexicon.LIGHT_VERBS or word.role not in (Role.FILLER, Role.CHANGE)


def _swaps_choice(old: Claim, new: Claim) -> bool:
    """One claim takes what the other turns down: "A, not B" against "B"."""
    (old_chosen, old_refused), (new_chosen, new_refused) = _choice(old), _choice(new)
    return bool(
        (old_refused & new_chosen and old_chosen - new_chosen)
        or (new_refused & old_chosen and new_chosen - old_chosen)
    )


def _choice(claim: Claim) -> tuple[set[str], set[str]]:
    content, upheld = ({word.key for word in words} for words in (claim.content, claim.upheld))
    return content & upheld, content - upheld


def _swaps_places(old: Claim, new: Claim) -> bool:
    """Two phrases trade places in the same sentence, which a passive or a fronting does not do."""
    before, after = ([w.key for w in claim.words if not _is_aside(w)] for claim in (old, new))
    if before == after or sorted(before) != sorted(after):
        return False
    moved = [place for place, key in enumerate(before) if key != after[place]]
    before, after = before[moved[0] : moved[-1] + 1], after[moved[0] : moved[-1] + 1]
    if _is_list_or_identity(before):
        return False
    sizes = [(left, right) for left in range(1, 5) for right in range(1, 5)]
    return any(
        after == before[-right:] + before[left:-right] + before[:left]
        for left, right in sizes
        if left + right < len(before)
    )


def _is_aside(word: Word) -> bool:
    return word.role is Role.CHANGE or word.key in ("the", "a", "an")


def _is_list_or_identity(keys: list[str]) -> bool:
    return not {"and", "or", "is", "are"}.isdisjoint(keys) and "than" not in keys


def _swaps_steps(old: Claim, new: Claim) -> bool:
    """Each step crosses a "before" or an "after" that stays in the middle."""
    (first, second), (new_first, new_second) = _steps(old), _steps(new)
    return bool((first - second) & (new_second - new_first) and (second - first) & new_first)


def _steps(claim: Claim) -> tuple[set[str], set[str]]:
    topics = _topics(claim.content)
    if "befor" not in topics[1:]:
        return set(), set()
    place = topics.index("befor")
    return set(topics[:place]), set(topics[place + 1 :])

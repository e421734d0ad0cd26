"""Find the typed links that a sentence states between two concepts."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from ingest.extraction.concepts import Concept, quote
from ingest.extraction.phrases import noun_phrases
from ingest.extraction.results import Relation
from ingest.extraction.sentences import Sentence
from ingest.extraction.tagging import Token
from memory.text.terms import stem

ADJACENT_CONFIDENCE = 0.8
DISTANT_CONFIDENCE = 0.6

_Wording = tuple[str, bool]
"""A relation type, and whether the target is named first."""

# What may stand between two noun phrases. "<" marks a wording that names the target first.
# Words are compared stemmed, and a verb followed by "by" is understood to be passive.
_WORDINGS = {
    "requires": """require, need, depend on, rely on, < required for, < needed for,
        < prerequisite for""",
    "causes": """cause, lead to, led to, result in, trigger, < due to, < because of, < result from,
        < stem from""",
    "prevents": "prevent, avoid, block, stop, guard against, protect against, eliminate",
    "part_of": """part of, belong to, component of, live in, included in, < contain, < include,
        < consist of, < comprise, < made up of""",
    "used_for": "used for, used to, used as, responsible for, handle, serve as",
    "replaces": "replace, supersede, < replaced with, successor to, successor of",
    "contradicts": "contradict, conflict with, incompatible with, clash with, inconsistent with",
    "enables": "enable, allow, unlock",
    "produces": "produce, generate, emit, create, publish, output",
    "is_a": "kind of, type of, instance of, < such as",
    "uses": "use, run on, built on, built with, call, read from, talk to, < power, < back",
}
# A verb before the first phrase, and the word between the two: "we replaced X with Y".
_FRAMES = {
    ("replac", "with"): ("replaces", True),
    ("replac", "by"): ("replaces", True),
    ("swap", "for"): ("replaces", True),
    ("drop", "for"): ("replaces", True),
    ("switch from", "to"): ("replaces", True),
    ("migrat from", "to"): ("replaces", True),
    ("move from", "to"): ("replaces", True),
    ("use", "for"): ("used_for", False),
}
_LINKS = {
    tuple(map(stem, wording.strip().removeprefix("<").split())): (name, "<" in wording)
    for name, wordings in _WORDINGS.items()
    for wording in wordings.split(",")
}
_BE = frozenset({"is", "are", "was", "were", "be", "been", "'s"})
_FILLERS = _BE | {"has", "have", "had", "will", "can", "does", "do", "which", "that"}
_DOUBTS = frozenset(
    """not n't no never neither nor none nothing without rarely hardly if whether would could might
    may maybe perhaps""".split()  # noqa: SIM905
)
_CLAUSE_ENDS = frozenset({",", ";", ":", "because", "but", "so", "and", "since", "while"})
_ATTACHING = frozenset({"in", "of", "on", "for", "from", "with", "at", "inside", "under", "to"})


@dataclass(frozen=True)
class Link:
    """A relation between two noun phrases, which may or may not become concepts."""

    sentence: Sentence
    source: range
    target: range
    type: str
    confidence: float


def find_links(sentences: list[Sentence]) -> list[Link]:
    return [link for sentence in sentences for link in _links_in(sentence)]


def relations_between(concepts: list[Concept], links: list[Link]) -> list[Relation]:
    named = {
        (mention.sentence, mention.run): (concept.label, mention)
        for concept in reversed(concepts)  # The most salient name for a phrase wins.
        for mention in concept.mentions
        if mention.is_head
    }
    found: dict[tuple[str, str, str], Relation] = {}
    for link in links:
        source, target = (named.get((link.sentence, end)) for end in (link.source, link.target))
        if source and target and source[0] != target[0]:
            relation = Relation(source[0], target[0], link.type, link.confidence, quote(source[1]))
            found.setdefault((relation.source, relation.type, relation.target), relation)
    return list(found.values())


def _links_in(sentence: Sentence) -> Iterator[Link]:
    tokens = sentence.tokens
    phrases = [run for run in noun_phrases(sentence) if not _is_wording(tokens, run)]
    subject: range | None = None
    wording: _Wording | None = None
    for position, (left, right) in enumerate(pairwise(phrases)):
        between = tokens[left.stop : right.start]
        if wording and _core(between)[:1] == ("and",):
            # "X needs A and B" goes on with its verb, "X needs A and uses B" with its subject.
            shared = wording if _is_listed(tokens, between, right) else None
            wording = _wording(between[1:]) or shared
        elif wording := _framed_wording(tokens, left, between):
            subject = left
        elif wording := _wording(between):
            subject = _subject(tokens, phrases[max(position - 3, 0) : position + 1], between)
        if wording and subject and not _is_doubted(tokens, subject, right):
            name, is_reversed = wording
            source, target = (right, subject) if is_reversed else (subject, right)
            confidence = ADJACENT_CONFIDENCE if subject == left else DISTANT_CONFIDENCE
            yield Link(sentence, source, target, name, confidence)


def _is_listed(tokens: list[Token], between: list[Token], phrase: range) -> bool:
    """Whether the phrase after "and" ends the clause, rather than opening another."""
    following = tokens[phrase.stop : phrase.stop + 1]
    return len(_core(between)) == 1 and all(token.tag in ("SYM", "IN") for token in following)


def _is_wording(tokens: list[Token], run: range) -> bool:
    """The nouns in "part of" and "kind of" link phrases rather than being one."""
    words = tuple(stem(token.word) for token in tokens[run.start : run.stop + 1])
    return len(run) == 1 and words in _LINKS


def _wording(between: list[Token]) -> _Wording | None:
    words = [token.word for token in between]
    if words in (["is", "a"], ["is", "an"]):
        return "is_a", False
    core = _core(between)
    is_passive = core[-1:] == ("by",)
    if core[:1] == ("use",) and len(core) > 1 and not is_passive and not _BE.intersection(words):
        return None  # "X used to…" tells of the past.
    if wording := _LINKS.get(core[:-1] if is_passive else core):
        return wording[0], wording[1] != is_passive
    return None


def _framed_wording(tokens: list[Token], left: range, between: list[Token]) -> _Wording | None:
    before, middle = _core(tokens[max(left.start - 4, 0) : left.start]), " ".join(_core(between))
    frames = (_FRAMES.get((" ".join(before[-length:]), middle)) for length in (1, 2))
    return next(filter(None, frames), None)


def _core(tokens: list[Token]) -> tuple[str, ...]:
    """The stems that carry a link's meaning."""
    is_aside = len(tokens) > 1 and tokens[0].word == "," and tokens[1].word in ("which", "such")
    return tuple(
        stem(token.word)
        for token in tokens[is_aside:]
        if token.word == "such"
        or (token.word not in _FILLERS and token.tag not in ("DT", "RB", "PRP$", "CD"))
    )


def _subject(tokens: list[Token], phrases: list[range], between: list[Token]) -> range | None:
    """In "the cache in Redis needs…" it is the cache that needs something."""
    if any(token.word in ("which", "that", "such") for token in between[:2]):
        return phrases[-1]
    subject = phrases[-1]
    for earlier in reversed(phrases[:-1]):
        gap = _core(tokens[earlier.stop : subject.start])
        if len(gap) != 1 or gap[0] not in _ATTACHING:
            break
        subject = earlier
    # In "disabling the cache causes…" the subject is the act, which is no concept.
    opening = tokens[max(subject.start - 2, 0) : subject.stop - 1]
    is_act = any(token.word.endswith("ing") and token.tag in ("VBG", "JJ") for token in opening)
    return None if is_act else subject


def _is_doubted(tokens: list[Token], left: range, right: range) -> bool:
    """Whether the clause is negated or hypothetical."""
    for position in reversed(range(max(left.start - 12, 0), right.start)):
        if tokens[position].word in _DOUBTS:
            return True
        if position < left.start and tokens[position].word in _CLAUSE_ENDS:
            break
    return False

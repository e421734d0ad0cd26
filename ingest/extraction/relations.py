"""Find the typed links that a sentence states between two concepts."""

from collections.abc import Iterator
from itertools import pairwise

from ingest.extraction.concepts import Concept, quote
from ingest.extraction.phrases import Mention, noun_phrases
from ingest.extraction.results import Relation
from ingest.extraction.sentences import Sentence
from ingest.extraction.tagging import Token
from memory.terms import stem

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
_FILLERS = _BE | {"has", "have", "had", "will", "can", "does", "do", "which", "that", "`"}
_DOUBTS = frozenset(
    """not n't no never neither nor none nothing without rarely hardly if whether would could might
    may maybe perhaps""".split()  # noqa: SIM905
)
_CLAUSE_ENDS = frozenset({",", ";", ":", "because", "but", "so", "and", "since", "while"})
_ATTACHING = frozenset({"in", "of", "on", "for", "from", "with", "at", "inside", "under", "to"})
STATED_CONFIDENCE = 0.8
ATTACHED_CONFIDENCE = 0.6


def find_relations(sentences: list[Sentence], concepts: list[Concept]) -> list[Relation]:
    named: dict[Sentence, dict[range, tuple[str, Mention]]] = {}
    for concept in concepts:
        for mention in concept.mentions:
            # "The Redis client" is not Redis, but "Postgres 16" is Postgres.
            rest = mention.sentence.tokens[mention.stop : mention.run.stop]
            if all(token.tag == "CD" for token in rest):
                phrases = named.setdefault(mention.sentence, {})
                phrases.setdefault(mention.run, (concept.label, mention))
    found: dict[tuple[str, str, str], Relation] = {}
    for sentence in sentences:
        for relation in _relations_in(sentence, named.get(sentence, {})):
            found.setdefault((relation.source, relation.type, relation.target), relation)
    return list(found.values())


def _relations_in(
    sentence: Sentence, named: dict[range, tuple[str, Mention]]
) -> Iterator[Relation]:
    tokens = sentence.tokens
    phrases = [run for run in noun_phrases(sentence) if not _is_wording(tokens, run)]
    for position, (left, right) in enumerate(pairwise(phrases)):
        if right not in named or _is_doubted(tokens, left, right):
            continue
        subject, between = left, tokens[left.stop : right.start]
        if not (link := _framed_link(tokens, left, between)):
            link = _link(between)
            subject = _subject(tokens, phrases[max(position - 3, 0) : position + 1], between)
        if link and subject in named and named[subject][0] != named[right][0]:
            (name, is_reversed), ends = link, (named[subject][0], named[right][0])
            source, target = ends[::-1] if is_reversed else ends
            confidence = STATED_CONFIDENCE if subject == left else ATTACHED_CONFIDENCE
            yield Relation(source, target, name, confidence, quote(named[subject][1]))


def _is_wording(tokens: list[Token], run: range) -> bool:
    """The nouns in "part of" and "kind of" link phrases rather than being one."""
    words = tuple(stem(token.word) for token in tokens[run.start : run.stop + 1])
    return len(run) == 1 and words in _LINKS


def _link(between: list[Token]) -> tuple[str, bool] | None:
    words = [token.word for token in between]
    if words in (["is", "a"], ["is", "an"]):
        return "is_a", False
    core = _core(between)
    is_passive = core[-1:] == ("by",)
    if core[:1] == ("use",) and len(core) > 1 and not is_passive and not _BE.intersection(words):
        return None  # "X used to…" tells of the past.
    if link := _LINKS.get(core[:-1] if is_passive else core):
        return link[0], link[1] != is_passive
    return None


def _framed_link(tokens: list[Token], left: range, between: list[Token]) -> tuple[str, bool] | None:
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
    before = [t for t in tokens[max(subject.start - 2, 0) : subject.start] if t.tag != "DT"]
    return None if before and before[-1].tag == "VBG" else subject


def _is_doubted(tokens: list[Token], left: range, right: range) -> bool:
    """Whether the clause is negated or hypothetical."""
    for position in reversed(range(max(left.start - 12, 0), right.start)):
        if tokens[position].word in _DOUBTS:
            return True
        if position < left.start and tokens[position].word in _CLAUSE_ENDS:
            break
    return False

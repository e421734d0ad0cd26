"""Infer a memory's kind from its wording and its vector."""

from pathlib import Path

import regex

from memory.kinds import Kind
from memory.text.encoding import Vector
from memory.text.inference.cues import CUES, DECISIVE_CUES, MAX_CHARS, plain_words
from memory.text.inference.linear import load_model
from memory.text.terms import STOP_WORDS

WEIGHTS = Path(__file__).with_name("kind_weights.json")
MIN_PROBABILITY = 0.3

_JOINS = regex.compile(
    r"[,;] (?:(?P<contrast>(?:and )?not)|(?P<therefore>so)|(?P<because>as|since|because)"
    r"|(?P<aside>which)|(?P<however>but|while|whereas|unlike)) "
)
# A text's subject alone never makes it one of these.
_NEEDS_EVIDENCE = {
    "task": {"unfinished", "intention"},
    "decision": {"choice", "alternative", "reason", "because", "contrast", "word:we"},
    "preference": {"liking", "word:i", "word:me", "word:my"},
}


def infer_kind(text: str, vector: Vector) -> Kind:
    """Never `episode`, and `fact` when in doubt."""
    words = plain_words(text)
    if kind := stated_kind(words):
        return kind
    features = wording_features(text, words)
    probabilities = load_model(WEIGHTS).predict(features, vector)
    for unlikely, evidence in _NEEDS_EVIDENCE.items():
        if evidence.isdisjoint(features):
            del probabilities[unlikely]
    best = max(probabilities, key=probabilities.__getitem__)
    return Kind(best) if probabilities[best] >= MIN_PROBABILITY else Kind.FACT


def stated_kind(words: list[str]) -> Kind | None:
    """The kind that the words name outright, as "we decided" does."""
    return next(map(Kind, DECISIVE_CUES.find(words)), None)


def wording_features(text: str, words: list[str]) -> dict[str, float]:
    """Cue groups and function words, which carry over to any subject matter."""
    features = {f"word:{word}": 0.5 for word in words if word in STOP_WORDS}
    features |= dict.fromkeys(["bias", *CUES.find(words)], 1.0)
    if words[1] in STOP_WORDS:
        features[f"opens:{words[1]}"] = 0.5
    return features | {match.lastgroup or "": 1.0 for match in _JOINS.finditer(text[:MAX_CHARS])}

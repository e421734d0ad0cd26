"""Infer a memory's kind from its wording and its vector."""

from pathlib import Path

import regex

from memory.encoding import Vector
from memory.inference.cues import CUES, DECISIVE_CUES, MAX_CHARS, plain_words
from memory.inference.linear import load_model
from memory.kinds import Kind
from memory.terms import STOP_WORDS

WEIGHTS = Path(__file__).with_name("kind_weights.json")
MIN_PROBABILITY = 0.3

_CONTRAST = regex.compile(r"[,;] (?:and )?not ")
_DENIALS = frozenset({"not", "never", "nobody", "yet", "be"})  # "To be decided."


def infer_kind(text: str, vector: Vector) -> Kind:
    """Never `episode`, and `fact` when in doubt."""
    words = plain_words(text)
    if kind := stated_kind(words):
        return kind
    features = wording_features(text, words)
    probabilities = load_model(WEIGHTS).predict(features, vector)
    if "unfinished" not in features and "intention" not in features:
        del probabilities[Kind.TASK]  # A topic alone does not make something unfinished.
    best = max(probabilities, key=probabilities.__getitem__)
    return Kind(best) if probabilities[best] >= MIN_PROBABILITY else Kind.FACT


def stated_kind(words: list[str]) -> Kind | None:
    """The kind that the words name outright, as "we decided" does."""
    if "decided" in words:
        at = words.index("decided")
        if _DENIALS.intersection(words[max(at - 2, 0) : at]):
            words = words[:at]
    return next(map(Kind, DECISIVE_CUES.find(words)), None)


def wording_features(text: str, words: list[str]) -> dict[str, float]:
    """Cue groups and function words, which carry over to any subject matter."""
    features = {f"word:{word}": 0.5 for word in words if word in STOP_WORDS}
    features |= dict.fromkeys(["bias", *CUES.find(words)], 1.0)
    if words[1] in STOP_WORDS:
        features[f"opens:{words[1]}"] = 0.5
    if _CONTRAST.search(text, endpos=MAX_CHARS):
        features["contrast"] = 1.0
    return features

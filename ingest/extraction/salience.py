"""Score how likely each candidate phrase is to be one of a text's key concepts."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from math import log
from pathlib import Path

import numpy as np
import regex

from ingest.extraction.lexicon import commonness, usual_tag
from ingest.extraction.phrases import Mention, find_mentions
from ingest.extraction.sentences import Sentence
from memory.text.encoding import Vector
from memory.text.encoding.encoder import unit
from memory.text.inference.linear import load_model
from memory.text.terms import stem

WEIGHTS = Path(__file__).with_name("concept_weights.json")
FEW_CANDIDATES = 25

_SPACED_WORD = regex.compile(r"\S+")


@dataclass(frozen=True)
class Candidate:
    key: str
    mentions: list[Mention]
    features: dict[str, float]
    vector: Vector

    def salience(self) -> float:
        return load_model(WEIGHTS).predict(self.features, self.vector)["concept"]


def find_candidates(sentences: list[Sentence], lasting: set[Sentence]) -> list[Candidate]:
    mentions_by_key = find_mentions(sentences)
    if not mentions_by_key:
        return []
    word_vectors = {sentence: _word_vectors(sentence) for sentence in sentences}
    gist = unit(np.sum([s.encoding.vector * len(s.tokens) for s in sentences], axis=0))
    order = {sentence: position / len(sentences) for position, sentence in enumerate(sentences)}
    vectors = np.array(
        [
            unit(np.sum([_vector(m, word_vectors[m.sentence]) for m in mentions], axis=0))
            for mentions in mentions_by_key.values()
        ]
    )
    closeness = vectors @ gist
    # Among a handful of candidates, being the least close says little.
    trust = min(len(vectors) / FEW_CANDIDATES, 1)
    standing = trust * (closeness - closeness.mean()) / (closeness.std() + 0.02)
    formality = trust * _formality(sentences)
    stems = Counter(stem(token.word) for sentence in sentences for token in sentence.tokens)
    candidates = []
    for row, (key, mentions) in enumerate(mentions_by_key.items()):
        features = {
            "bias": 1.0,
            "standing": float(standing[row]),
            "central": max(float(vectors[row] @ m.sentence.encoding.vector) for m in mentions) * 3,
            "crowd": log(max(len(mentions_by_key), 30) / 60),
            "position": order[mentions[0].sentence],
            "opening": float(mentions[0].sentence is sentences[0]),
            "lasting": float(any(mention.sentence in lasting for mention in mentions)),
            **_usage(mentions),
            **_shape(mentions[0]),
            **_vocabulary(mentions[0], stems),
        }
        features |= {f"formal:{name}": value * formality for name, value in features.items()}
        candidates.append(Candidate(key, mentions, features, vectors[row]))
    return candidates


def _formality(sentences: list[Sentence]) -> float:
    """From 0 for notes, where names matter most, to 1 for papers, where long phrases do."""
    words = [token for sentence in sentences for token in sentence.tokens if token.tag != "SYM"]
    long_words = sum(len(word.text) > 7 and not word.is_code for word in words) / len(words)
    return float(np.clip((long_words - 0.2) * 5 + (len(words) / len(sentences) - 12) / 12, 0, 1))


def _vocabulary(mention: Mention, stems: Counter[str]) -> dict[str, float]:
    ordinary = [commonness(token.word) for token in mention.tokens]
    repeats = [log(stems[stem(token.word)]) for token in mention.tokens]
    if len(mention.tokens) == 1:
        return {"single:common": ordinary[0], "single:repeats": repeats[0]}
    return {
        "first:common": ordinary[0],
        "head:common": ordinary[-1],
        "first:repeats": repeats[0],
        "head:repeats": repeats[-1],
        "least:repeats": min(repeats),
    }


def _usage(mentions: list[Mention]) -> dict[str, float]:
    whole = [m for m in mentions if m.is_whole]
    features = {
        "count": log(len(mentions)),
        "count_whole": log(1 + len(whole)),
        "never_whole": float(not whole),
        "never_head": float(all(m.stop < m.run.stop for m in mentions)),
        "repeated_phrase": float(len(mentions) > 1 and len(mentions[0].tokens) > 1),
        "only_heading": float(all(m.sentence.node.is_label for m in mentions)),
    }
    for mention in mentions:
        for name in _neighbours(mention):
            features[name] = features.get(name, 0.0) + 1 / len(mentions)
    return features


def _neighbours(mention: Mention) -> Iterator[str]:
    tokens = mention.sentence.tokens
    before = tokens[mention.first - 1] if mention.first else None
    after = tokens[mention.stop] if mention.stop < len(tokens) else None
    for side, token, is_inside in (
        ("before", before, mention.first > mention.run.start),
        ("after", after, mention.stop < mention.run.stop),
    ):
        if token is None:
            yield f"{side}:edge"
        elif is_inside:
            yield f"{side}:own:{token.tag}"
        else:
            is_telling = token.word in ("of", "the", "a", ":", "(", ")", ",", "'s")
            yield f"{side}:{token.word if is_telling else token.tag}"


def _shape(mention: Mention) -> dict[str, float]:
    tokens, label = mention.tokens, mention.label
    size = "single" if len(tokens) == 1 else "phrase"
    flags = {
        f"words:{len(tokens)}": True,
        f"{size}:head:{tokens[-1].tag}": True,
        f"phrase:first:{tokens[0].tag}": len(tokens) > 1,
        f"{size}:code": any(token.is_code for token in tokens),
        f"{size}:acronym": any(token.text.isupper() and len(token.text) > 1 for token in tokens),
        f"{size}:rare": any(not usual_tag(token.word) for token in tokens),
        "known_name": tokens[0].tag == "NNP" and usual_tag(tokens[0].text) == "NNP",
        "verb_like": any(t.tag != "NNP" and usual_tag(t.word) in ("VB", "VBZ") for t in tokens),
        "command": " " in tokens[0].text,
        "path": "/" in label,
        "digit": any(map(str.isdigit, label)),
        "hyphen": "-" in label,
    }
    return {name: 1.0 for name, holds in flags.items() if holds} | {
        "word_length": min(len(label) / len(tokens), 12) / 6
    }


def _word_vectors(sentence: Sentence) -> list[tuple[range, Vector]]:
    """Where each word is, and the sum of its token vectors, which the encoder has made already."""
    rows: dict[str, list[int]] = {}
    for row, word in enumerate(sentence.encoding.words):
        rows.setdefault(word, []).append(row)
    return [
        (range(*word.span()), sentence.encoding.tokens[rows[word[0]]].sum(axis=0))
        for word in _SPACED_WORD.finditer(sentence.text, endpos=2_000)  # Beyond what is encoded.
        if word[0] in rows
    ]


def _vector(mention: Mention, words: list[tuple[range, Vector]]) -> Vector:
    start, end = mention.tokens[0].start, mention.tokens[-1].end
    covered = (vector for span, vector in words if span.start < end and start < span.stop)
    return unit(sum(covered, np.zeros_like(mention.sentence.encoding.vector)))

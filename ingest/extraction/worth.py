"""Estimate how much another engineer would be glad of each unit of a text, a month later."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from math import log
from pathlib import Path

import numpy as np
import regex

from ingest.extraction.lesson_cues import LEAD_WORDS, LESSON_CUES
from ingest.extraction.sections import section_of
from ingest.extraction.signals import PASSING_CUES
from ingest.extraction.standalone import leans_on_context
from ingest.extraction.units import Unit
from ingest.extraction.verdicts import Verdicts
from memory.text.inference.cues import CUES, plain_words
from memory.text.inference.linear import Features, LinearModel, load_model
from memory.text.terms import stem

WEIGHTS = Path(__file__).with_name("lesson_weights.json")
ECHO_COSINES = (0.5, 0.6, 0.7, 0.8)

_GRAMMAR = ("main:", "tense:", "starts:", "stated:", "ticket", "tally")
_CODE = regex.compile(r"`[^`\n]{1,200}`|\[[^\[\]\n]{1,100}\]\([^()\s]{1,300}\)")
_SHAPES = {
    name: regex.compile(pattern)
    for name, pattern in {
        "bold_lead": r"^\*\*",
        "labelled": r"^[^:\n]{3,60}(?::| - | — )",
        "quoted": r'^(?:[^"\n]{0,30}: )?["“]',
        "opens_with_code": r"^\W{0,2}`",
        "path": r"\w/\w[\w-]{0,60}\.\w{1,6}\b",
        "line_number": r"\b[Ll]ines? ~?\d|\.\w{1,4}:\d",
        "test_name": r"\b[Tt]est[A-Z_]\w",
        "commit": r"\b(?=\d{0,6}[a-f])(?=[a-f]{0,6}\d)[0-9a-f]{7,12}\b",
        "number": r"\d",
        "link": r"\]\(|https?://",
        "arrow": r"→|->|=>",
        "shouts": r"\b(?:NOT|NEVER|ALWAYS|MUST|ONLY|IMPORTANT|CRITICAL|NO)\b",
        "tick": r"[✅✓✔❌]|\[(?:DONE|TODO)\]",
        "brackets": r"\([^()]{12,200}\)",
        "code_block": r"```",
        "ends_with_colon": r":\**$",
        "ends_with_stop": r"\.$",
    }.items()
}


@dataclass(frozen=True)
class Worth:
    lesson: float
    lasting: float
    """The chance that it is a lesson, or at least true, lasting and clear alone."""


def estimate(
    units: list[Unit], verdicts: Verdicts, model: LinearModel | None = None
) -> list[Worth]:
    model = model or load_model(WEIGHTS)
    rows = zip(describe(units, verdicts), units, strict=True)
    odds = [model.predict(features, unit.vector) for features, unit in rows]
    return [Worth(one["lesson"], 1 - one["junk"]) for one in odds]


def describe(units: list[Unit], verdicts: Verdicts) -> list[Features]:
    if not units:
        return []
    vectors = np.array([unit.vector for unit in units])
    lasting = np.array([max(verdicts[one].odds for one in unit.sentences) for unit in units])
    return [
        {
            "bias": 1.0,
            "position": row / len(units),
            "crowd": log(len(units) / 60) / 2,
            **_echoes(vectors, row, lasting),
            **_place(unit),
            **_shape(unit),
            **_wording(unit),
            **_sentences(unit, verdicts),
        }
        for row, unit in enumerate(units)
    ]


def _echoes(vectors: np.ndarray, row: int, lasting: np.ndarray) -> Features:
    """A summary repeats what mattered."""
    cosines = vectors @ vectors[row]
    cosines[row] = 0
    near = np.maximum(cosines - 0.4, 0)
    return {
        **{f"echoes:{least}": log(1 + (cosines > least).sum()) / 2 for least in ECHO_COSINES},
        "nearest": float(cosines.max()),
        "echoes_last": float(near @ (lasting - 0.5) / (near.sum() + 0.2)) * 2,
    }


def _place(unit: Unit) -> Features:
    above = list(unit.node.ancestors())
    titles = [_stems(one.title[:80]) for one in above[:3]]
    features = {f"under:{word}": 1 / len(title) ** 0.5 for title in titles for word in title}
    features |= {f"depth:{min(sum(one.block.is_item for one in above), 3)}": 1.0}
    features |= {f"section:{section_of(unit.sentences[0])}": 1.0}
    return features | {f"marker:{unit.node.block.marker}": 1.0, "headed": float(bool(unit.heading))}


def _shape(unit: Unit) -> Features:
    words = len(unit.text.split())
    code = sum(map(len, _CODE.findall(unit.text)))
    nested = len({one.node for one in unit.sentences}) - 1
    return {
        **{name: 1.0 for name, pattern in _SHAPES.items() if pattern.search(unit.text)},
        **{f"words_over:{least}": 0.7 for least in (5, 8, 12, 18, 28, 45, 70) if words > least},
        **{f"nested_over:{least}": 0.7 for least in (0, 2, 4) if nested > least},
        "code_share": code / len(unit.text),
        "leans": float(leans_on_context(unit.sentences[0])),
    }


def _wording(unit: Unit) -> Features:
    plain = _CODE.sub(" code ", unit.text)
    words, stems = plain_words(plain), _stems(plain)
    grams = {*stems, *map(" ".join, pairwise(stems))}
    features = {f"says:{gram}": 2.5 / len(grams) ** 0.5 for gram in grams}
    features |= {f"cue:{cue}": 1.0 for cue in (*CUES.find(words), *PASSING_CUES.find(words))}
    groups = Counter(LESSON_CUES.find(words))
    features |= {f"tells:{group}": 1 + log(count) for group, count in groups.items()}
    features |= {f"leads:{group}": 1.0 for group in LESSON_CUES.find(words[:LEAD_WORDS])}
    return features | {f"opens:{word}": 0.7 for word in stems[:1]}


def _sentences(unit: Unit, verdicts: Verdicts) -> Features:
    odds = [verdicts[sentence].odds for sentence in unit.sentences]
    features = {"most_lasting": max(odds) * 2, "mean_lasting": sum(odds) / len(odds) * 2}
    for sentence in unit.sentences:
        grammar = (name for name in verdicts[sentence].signals if name.startswith(_GRAMMAR))
        for name in (*grammar, f"verdict:{verdicts[sentence].reason}"):
            features[name] = features.get(name, 0) + 1 / len(odds)
    return features


def _stems(text: str) -> list[str]:
    return [stem(word) for word in plain_words(text)[1:-1] if word.isalpha()]

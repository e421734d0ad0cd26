"""The weights of the signals, for each model that `benchmarks/fit_recall.py` has been run with."""

import json
from dataclasses import dataclass, replace
from pathlib import Path

from memory.text.encoding import Encoder, get_encoder

FILE = Path(__file__).with_name("weights.json")
_SAME_MODEL = 0.85
"""The share of their signatures' bits. Two models agree on half."""


@dataclass(frozen=True)
class Weights:
    statement: dict[str, float]
    """For a passage read alone, among few others."""
    crowded: dict[str, float]
    """For the order of many statements, some of which are near any question by chance."""
    crowded_level: dict[str, float]
    """For the evidence of the best of them, from the highest value of each signal."""
    turn: dict[str, float]
    """For the order of a conversation's turns."""
    multilingual: bool | None = None
    """Unknown for a model that borrows another's weights."""
    signature: str = ""


OWN: dict[Encoder, Weights] = {}


def fitted_weights() -> Weights:
    encoder = get_encoder()
    if encoder not in OWN:
        OWN[encoder] = _weights_for(encoder)
    return OWN[encoder]


def _weights_for(encoder: Encoder) -> Weights:
    """A model without weights of its own gets the first, which are the default model's."""
    known = [Weights(**one) for one in json.loads(FILE.read_text()).values()]
    own = (one for one in known if _is_alike(bytes.fromhex(one.signature), encoder.signature))
    return next(own, replace(known[0], multilingual=None))


def _is_alike(one: bytes, other: bytes) -> bool:
    differing = (int.from_bytes(one) ^ int.from_bytes(other)).bit_count()
    return len(one) == len(other) and differing <= (1 - _SAME_MODEL) * 8 * len(one)

"""What a mention means, as one bit for each dimension, and the mentions that mean the like."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from memory.models import Mention
from memory.text.encoding import Encoder, Vector, get_encoder
from memory.text.encoding.encoder import SIGN_LOSS, unit

# "Leader election" alone could be about politics; its sentence says that it is about clusters.
CONTEXT_WEIGHT = 0.7
LONGEST_CACHED = 1000


def vector_of(text: str) -> Vector:
    """Cached, because labels recur, and one sentence is the evidence for several concepts."""
    encoder = get_encoder()
    return _encode(encoder, text) if len(text) <= LONGEST_CACHED else encoder.encode(text).vector


@lru_cache(maxsize=2048)
def _encode(encoder: Encoder, text: str) -> Vector:
    return encoder.encode(text).vector


def similarity(text: str, other: str) -> float:
    return round(min(float(vector_of(text) @ vector_of(other)), 1), 3)


def meaning_of(label: str, quotes: Sequence[str]) -> Vector:
    return unit(vector_of(label) + CONTEXT_WEIGHT * vector_of(quotes[0] if quotes else label))


def signs(vector: Vector) -> str:
    return ((vector > 0).astype(np.uint8) + ord("0")).tobytes().decode()


def cosine(vector: Vector, other_signs: str) -> float:
    """An estimate, which is closer than one from the signs of both."""
    other = np.where(np.frombuffer(other_signs.encode(), np.uint8) == ord("1"), 1, -1)
    return min(float(vector @ other) / (len(vector) ** 0.5 * SIGN_LOSS), 1)


def refresh(team_id: int, limit: int) -> int:
    """Apply the configured model to some mentions that lack it. Returns how many."""
    model = get_encoder().model_id
    mentions = list(Mention.objects.filter(team_id=team_id).exclude(model=model)[:limit])
    for mention in mentions:
        meaning = signs(meaning_of(mention.label, mention.quotes))
        Mention.objects.filter(id=mention.id).update(model=model, meaning=meaning)
    return len(mentions)

"""Sentence and token vectors from an ONNX model."""

import threading
from functools import cache

from django.conf import settings

from memory.encoding.encoder import Encoder, Encoding, Vector
from memory.encoding.files import ModelUnavailable, fetch_model

__all__ = ["Encoder", "Encoding", "ModelUnavailable", "Vector", "fetch_model", "get_encoder"]

_loading = threading.Lock()


def get_encoder() -> Encoder:
    """The configured model, loaded once for each process."""
    with _loading:
        return _load(settings.EMBEDDING_MODEL)


@cache
def _load(name: str) -> Encoder:
    return Encoder(fetch_model(name, settings.MODEL_DIR))

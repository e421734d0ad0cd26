"""Sentence and token vectors from an ONNX model."""

import threading
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache

from django.conf import settings

from memory.text.encoding.encoder import Encoder, Encoding
from memory.text.encoding.files import ModelUnavailable, fetch_model
from memory.text.encoding.usage import Vector

__all__ = [
    "Encoder",
    "Encoding",
    "ModelUnavailable",
    "Vector",
    "encode_meanwhile",
    "fetch_model",
    "get_encoder",
]

_loading = threading.Lock()
_threads = ThreadPoolExecutor(8, thread_name_prefix="encoder")


def get_encoder() -> Encoder:
    """The configured model, loaded once for each process."""
    with _loading:
        return _load(settings.EMBEDDING_MODEL)


def encode_meanwhile(text: str, *, is_query: bool = False) -> Future[Encoding]:
    """In another thread, so that a request can talk to Postgres while the model runs."""
    return _threads.submit(get_encoder().encode, text, is_query=is_query)


@cache
def _load(name: str) -> Encoder:
    return Encoder(fetch_model(name, settings.MODEL_DIR))

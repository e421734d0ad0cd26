"""How a model is meant to be used, from the files that Sentence Transformers saves with it."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from memory.text.encoding.files import ModelFiles, ModelUnavailable

Vector = NDArray[np.float32]

POOLINGS: dict[str, Callable[[Vector], Vector]] = {
    "mean": lambda states: states.mean(axis=0),
    "cls": lambda states: states[0],
    "lasttoken": lambda states: states[-1],
    "max": lambda states: states.max(axis=0),
}
# Older files have a switch for each pooling. At unit length, a scaled mean is the mean.
_OTHER_NAMES = {
    "cls_token": "cls",
    "mean_tokens": "mean",
    "mean_sqrt_len_tokens": "mean",
    "max_tokens": "max",
}


@dataclass(frozen=True)
class Usage:
    pooling: str = "mean"
    query_prefix: str = ""
    text_prefix: str = ""

    @property
    def mark(self) -> bytes:
        """All that stored vectors depend on besides the weights. It is empty for a plain mean."""
        is_plain = self.pooling == "mean" and not self.text_prefix
        return b"" if is_plain else f"{self.pooling} {self.text_prefix}".encode()


def read_usage(files: ModelFiles) -> Usage:
    prompts = _read(files.prompts).get("prompts") or {}
    if not isinstance(prompts, dict) or not all(isinstance(one, str) for one in prompts.values()):
        raise ModelUnavailable(f"The prompts in {files.prompts} must be an object of strings.")
    for_texts = (prompts.get(name) for name in ("document", "passage", "corpus"))
    return Usage(
        _pooling(files.pooling), prompts.get("query", ""), next(filter(None, for_texts), "")
    )


def _pooling(path: Path | None) -> str:
    config = _read(path)
    switched_on = [
        key.removeprefix("pooling_mode_")
        for key, value in config.items()
        if key.startswith("pooling_mode_") and value
    ]
    modes = config.get("pooling_mode") or switched_on or "mean"
    mode = " and ".join(map(str, modes)) if isinstance(modes, list) else str(modes)
    mode = _OTHER_NAMES.get(mode, mode)
    if mode not in POOLINGS:
        raise ModelUnavailable(
            f"{path} asks for the pooling {mode}; use a model with one of {', '.join(POOLINGS)}."
        )
    return mode


def _read(path: Path | None) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes())) if path else {}
    except (ValueError, TypeError) as error:
        raise ModelUnavailable(f"{path} is not a JSON object ({error}).") from error

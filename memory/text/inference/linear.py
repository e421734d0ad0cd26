"""Apply a logistic model that was fitted on named features and a text's vector."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Self

import numpy as np

from memory.text.encoding import Vector, get_encoder

Features = Mapping[str, float]


@dataclass(frozen=True)
class LinearModel:
    labels: tuple[str, ...]
    rows: Mapping[str, int]
    """For each feature, its row of `feature_weights`."""
    feature_weights: Vector
    vector_weights: Vector | None

    @classmethod
    def from_json(cls, fitted: Mapping[str, Any]) -> Self:
        vector = fitted.get("vector")
        return cls(
            labels=tuple(fitted["labels"]),
            rows={name: row for row, name in enumerate(fitted["features"])},
            feature_weights=np.array(list(fitted["features"].values()), dtype=np.float32),
            vector_weights=np.array(vector, dtype=np.float32) if vector else None,
        )

    def predict(self, features: Features, vector: Vector) -> dict[str, float]:
        """The probability of each label."""
        known = [name for name in features if name in self.rows]
        values = np.array([features[name] for name in known], dtype=np.float32)
        scores = values @ self.feature_weights[[self.rows[name] for name in known]]
        if self.vector_weights is not None:
            scores += self.vector_weights @ vector
        odds = np.exp(scores - scores.max())
        return dict(zip(self.labels, (odds / odds.sum()).tolist(), strict=True))


def load_model(path: Path) -> LinearModel:
    """The model in the file that suits the configured encoder."""
    return _load(path, get_encoder().model_id)


@cache
def _load(path: Path, encoder_id: int) -> LinearModel:
    fitted = json.loads(path.read_text(encoding="utf-8"))
    # Weights over a vector's dimensions mean nothing to any other embedding model.
    variant = "with_vector" if fitted["encoder_id"] == encoder_id else "without_vector"
    return LinearModel.from_json(fitted[variant])

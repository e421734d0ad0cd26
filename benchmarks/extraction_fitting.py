"""Fit multinomial logistic models in the form that `memory.text.inference.linear` reads."""

import json
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse import csr_array, hstack
from scipy.special import log_softmax

from memory.text.encoding import Vector, get_encoder


@dataclass(frozen=True)
class Example:
    features: dict[str, float]
    vector: Vector
    label: str
    weight: float = 1.0


def fit(
    examples: list[Example], *, penalty: float, vector_scale: float, min_count: float = 3
) -> dict[str, Any]:
    """A greater `vector_scale` penalises the vector's weights less; 0 leaves the vector out."""
    counts = Counter(name for example in examples for name in example.features)
    names = sorted(name for name, count in counts.items() if count >= min_count)
    labels = sorted({example.label for example in examples})
    inputs = _matrix(examples, names)
    if vector_scale:
        inputs = hstack([inputs, np.array([one.vector * vector_scale for one in examples])], "csr")
    targets = np.array([[(e.label == label) * e.weight for label in labels] for e in examples])
    weights = _minimise_loss(inputs, targets, penalty)
    return {
        "labels": labels,
        "features": dict(zip(names, weights[: len(names)].round(3).tolist(), strict=True)),
        "vector": (weights[len(names) :].T * vector_scale).round(2).tolist()
        if vector_scale
        else [],
    }


def save(path: Path, examples: list[Example], settings: dict[str, float]) -> None:
    fitted = {
        "encoder_id": get_encoder().model_id,
        "with_vector": fit(examples, **settings),
        "without_vector": fit(examples, **settings | {"vector_scale": 0}),
    }
    path.write_text(json.dumps(fitted, separators=(",", ":")) + "\n", encoding="utf-8")
    print(f"{path.name}: {len(examples)} examples")


def _matrix(examples: list[Example], names: list[str]) -> csr_array:
    columns = {name: column for column, name in enumerate(names)}
    cells = [
        (value, row, columns[name])
        for row, example in enumerate(examples)
        for name, value in example.features.items()
        if name in columns
    ]
    values, *places = zip(*cells, strict=True)
    return csr_array((values, tuple(places)), shape=(len(examples), len(names)), dtype=np.float64)


def _minimise_loss(
    inputs: csr_array, targets: NDArray[np.float64], penalty: float
) -> NDArray[np.float64]:
    shape = (inputs.shape[1], targets.shape[1])

    def loss_and_gradient(flat: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        log_odds = log_softmax(inputs @ flat.reshape(shape), axis=1)
        errors = np.exp(log_odds) * targets.sum(axis=1, keepdims=True) - targets
        loss = -(targets * log_odds).sum() + penalty / 2 * flat @ flat
        return loss, (inputs.T @ errors).ravel() + penalty * flat

    best = minimize(loss_and_gradient, np.zeros(shape).ravel(), jac=True, method="L-BFGS-B")
    return np.reshape(best.x, shape)

"""Fit multinomial logistic models in the form that `memory.text.inference.linear` reads."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax

from memory.text.encoding import Vector

MIN_FEATURE_COUNT = 3


@dataclass(frozen=True)
class Example:
    features: dict[str, float]
    vector: Vector
    label: str
    weight: float = 1.0


def fit(examples: list[Example], *, penalty: float, vector_scale: float) -> dict[str, Any]:
    """A greater `vector_scale` penalises the vector's weights less; 0 leaves the vector out."""
    counts = Counter(name for example in examples for name in example.features)
    names = sorted(name for name, count in counts.items() if count >= MIN_FEATURE_COUNT)
    labels = sorted({example.label for example in examples})
    inputs = np.array([[example.features.get(name, 0) for name in names] for example in examples])
    if vector_scale:
        inputs = np.hstack([inputs, [example.vector * vector_scale for example in examples]])
    targets = np.array([[(e.label == label) * e.weight for label in labels] for e in examples])
    weights = _minimise_loss(inputs, targets, penalty)
    return {
        "labels": labels,
        "features": dict(zip(names, weights[: len(names)].round(3).tolist(), strict=True)),
        "vector": (weights[len(names) :].T * vector_scale).round(2).tolist()
        if vector_scale
        else [],
    }


def _minimise_loss(
    inputs: NDArray[np.float64], targets: NDArray[np.float64], penalty: float
) -> NDArray[np.float64]:
    shape = (inputs.shape[1], targets.shape[1])

    def loss_and_gradient(flat: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        log_odds = log_softmax(inputs @ flat.reshape(shape), axis=1)
        errors = np.exp(log_odds) * targets.sum(axis=1, keepdims=True) - targets
        loss = -(targets * log_odds).sum() + penalty / 2 * flat @ flat
        return loss, (inputs.T @ errors).ravel() + penalty * flat

    best = minimize(loss_and_gradient, np.zeros(shape).ravel(), jac=True, method="L-BFGS-B")
    return np.reshape(best.x, shape)

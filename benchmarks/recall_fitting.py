"""How each set of recall weights is fitted: first the order, then the border of relevance."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize

from benchmarks.recall_examples import Example
from memory.recall.weights import fitted_weights

ORDER_SIGNALS = ["meaning", "tokens", "keywords"]
QUERY_SIGNALS = ["query_length"]
# To a multilingual model, texts are alike just for being in one language.
MULTILINGUAL_ORDER_SIGNALS = ["meaning", "rare_tokens", "keywords", "typical"]
CROWDED_ORDER_SIGNALS = [*MULTILINGUAL_ORDER_SIGNALS, "length"]
CROWDED_QUERY_SIGNALS = ["words_known", "background"]
TURN_SIGNALS = [
    *ORDER_SIGNALS,
    "nearby_turns",
    "session",
    "session_keywords",
    "answers_a_question",
    "entity",
    "told_at_date",
    "tells_when",
    "length",
]
# So few labelled queries cannot show that an exact word is worth something, but it must be.
LOWEST = {"keywords": 1.0, "length": -np.inf, "typical": -np.inf}
# The border goes where every team meets these two rates with the most room to spare.
ANSWERED, SILENT = 0.92, 0.82


def fit_order(examples: Sequence[Example], names: Sequence[str]) -> np.ndarray:
    """Softmax loss on the relevant candidates of each query."""
    examples = [example for example in examples if example.relevant.any()]
    rows = np.concatenate([example.matrix(names) for example in examples])
    scale = rows.std(axis=0)
    rows = rows / scale
    target = np.concatenate([example.relevant / example.wanted for example in examples])
    sizes = [len(example.relevant) for example in examples]
    starts, group = np.cumsum([0, *sizes[:-1]]), np.repeat(np.arange(len(sizes)), sizes)
    mass = np.add.reduceat(target, starts)[group]

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits = rows @ weights
        log_shares = logits - np.logaddexp.reduceat(logits, starts)[group]
        gradient = rows.T @ (np.exp(log_shares) * mass - target) / len(sizes)
        return -target @ log_shares / len(
            sizes
        ) + 1e-3 * weights @ weights, gradient + 2e-3 * weights

    bounds = [(LOWEST.get(name, 0) * size, None) for name, size in zip(names, scale, strict=True)]
    return minimize(loss, np.ones(len(names)), jac=True, bounds=bounds).x / scale


def fit_turns(examples: Sequence[Example]) -> dict[str, float]:
    return _named(TURN_SIGNALS, fit_order(examples, TURN_SIGNALS))


def fit_statements(teams: Sequence[list[Example]]) -> dict[str, float]:
    examples = [example for team in teams for example in team]
    names = MULTILINGUAL_ORDER_SIGNALS if fitted_weights().multilingual else ORDER_SIGNALS
    weights = _with_gate(examples, names, fit_order(examples, names), QUERY_SIGNALS)
    answerable = np.array([example.wanted > 0 for example in examples])
    team_of = np.repeat(np.arange(len(teams)), [len(team) for team in teams])
    return {"baseline": -_border(_best(examples, weights), answerable, team_of)} | weights


def fit_crowded(examples: Sequence[Example]) -> dict[str, float]:
    return _named(CROWDED_ORDER_SIGNALS, fit_order(examples, CROWDED_ORDER_SIGNALS))


def fit_level(withheld: Sequence[Example]) -> dict[str, float]:
    """The border is as high as it can be while enough answerable questions get a result."""
    weights = _with_gate(withheld, ["meaning"], np.ones(1), CROWDED_QUERY_SIGNALS)
    best = _best([one for one in withheld if one.wanted], weights)
    return {"baseline": -round(float(np.quantile(best, 1 - ANSWERED)), 3)} | weights


def _with_gate(
    examples: Sequence[Example], names: list[str], order: np.ndarray, of_query: list[str]
) -> dict[str, float]:
    """A logistic model of whether the best candidate is relevant gives the weights their scale."""
    rows = np.array(
        [[(one.matrix(names) @ order).max(), *one.matrix(of_query)[0]] for one in examples]
    )
    answerable = np.array([example.wanted > 0 for example in examples])
    scaled = (rows - rows.mean(axis=0)) / rows.std(axis=0)
    balance = np.where(answerable, 0.5 / answerable.sum(), 0.5 / (~answerable).sum())

    def loss(weights: np.ndarray) -> float:
        logits = scaled @ weights[1:] + weights[0]
        return (
            balance @ (np.logaddexp(0, logits) - answerable * logits)
            + 3e-3 * weights[1:] @ weights[1:]
        )

    gate = minimize(loss, np.zeros(1 + rows.shape[1])).x[1:] / rows.std(axis=0)
    return _named([*names, *of_query], [*order * gate[0], *gate[1:]])


def _best(examples: Sequence[Example], weights: dict[str, float]) -> np.ndarray:
    return np.array(
        [(one.matrix(list(weights)) @ list(weights.values())).max() for one in examples]
    )


def _border(evidence: np.ndarray, answerable: np.ndarray, team_of: np.ndarray) -> float:
    def least_room(border: float) -> float:
        speaks = evidence >= border
        return min(
            min(
                speaks[own & answerable].mean() - ANSWERED,
                1 - speaks[own & ~answerable].mean() - SILENT,
            )
            for own in (team_of == team for team in np.unique(team_of))
        )

    borders = np.arange(evidence.min(), evidence.max(), 0.01)
    room = np.array([least_room(border) for border in borders])
    return round(float(np.median(borders[room == room.max()])), 3)


def _named(names: Sequence[str], weights: Sequence[float]) -> dict[str, float]:
    return {name: round(float(weight), 3) for name, weight in zip(names, weights, strict=True)}

"""Fit memory/recall/weights.json: python -m benchmarks.fit_recall LOCOMO [--write]

The signals come from the service's own stages. All printed figures are cross-validated.
"""

import argparse
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.optimize import minimize

from benchmarks import corpora
from benchmarks.service import Api, running_service

if TYPE_CHECKING:
    from memory.recall.scoring import Weights

ORDER_SIGNALS = ["meaning", "tokens", "keywords"]
QUERY_SIGNALS = ["query_length"]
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
LOWEST = {"keywords": 1.0}
# The border goes where every team meets these two rates with the most room to spare.
ANSWERED, SILENT = 0.92, 0.82


@dataclass(frozen=True)
class Example:
    signals: dict[str, np.ndarray]
    candidates: list[Any]
    relevant: np.ndarray
    wanted: int
    """How many memories are relevant, including any that the shortlist missed."""

    def matrix(self, names: Sequence[str]) -> np.ndarray:
        return np.stack([self.signals[name] for name in names], axis=1)

    def scores(self, weights: "Weights") -> np.ndarray:
        from memory.recall import scoring

        return scoring.score(self.signals, self.candidates, 0, weights).scores

    def found(self, weights: "Weights", k: int) -> float:
        return self.relevant[np.argsort(-self.scores(weights))[:k]].sum()


def collect(api: Api, corpus: corpora.Corpus) -> list[Example]:
    from django.utils import timezone

    from accounts.authentication import authenticate
    from accounts.tenancy import enter_team
    from memory.access import namespaces
    from memory.models import Engram
    from memory.recall import probe, query, shortlist, signals
    from memory.search.scope import Scope

    uuids = api.remember_all(corpus.memories, namespace=corpus.name)
    principal, examples = authenticate(f"Bearer {api.key}"), []
    with enter_team(principal.team_id):
        id_of = {str(uuid): one for uuid, one in Engram.objects.values_list("uuid", "id")}
        scope = Scope(principal.team_id, namespaces.readable_ids(principal, [corpus.name]))
        for question in [*corpus.questions, *corpus.unanswerable]:
            asked = probe.Probe(query.parse(question.query, timezone.now())[0], scope)
            candidates = shortlist.shortlist(asked, scope, limit=10)
            wanted = [id_of[uuids[place]] for place in question.relevant]
            relevant = np.array([one.id in wanted and one.part == 0 for one in candidates])
            examples.append(
                Example(signals.measure(asked, candidates), candidates, relevant, len(wanted))
            )
    return examples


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


def fit_statements(teams: Sequence[list[Example]]) -> tuple[float, dict[str, float]]:
    """First the order of memories, then a logistic model of whether the best is relevant."""
    examples = [example for team in teams for example in team]
    order = fit_order(examples, ORDER_SIGNALS)
    rows = np.array(
        [
            [(one.matrix(ORDER_SIGNALS) @ order).max(), *one.matrix(QUERY_SIGNALS)[0]]
            for one in examples
        ]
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
    weights = _named([*ORDER_SIGNALS, *QUERY_SIGNALS], [*order * gate[0], *gate[1:]])
    team_of = np.repeat(np.arange(len(teams)), [len(team) for team in teams])
    return -_border(rows @ gate, answerable, team_of), weights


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


def fit(conversations: Sequence[Example], teams: Sequence[list[Example]]) -> "Weights":
    from memory.recall.scoring import Weights

    turn = _named(TURN_SIGNALS, fit_order(conversations, TURN_SIGNALS))
    return Weights(*fit_statements(teams), turn)


def report(conversations: list[list[Example]], teams: dict[str, list[Example]]) -> None:
    from memory.recall.scoring import RELEVANT, Weights

    shares = []
    for held_out in conversations:
        rest = [one for group in conversations if group is not held_out for one in group]
        weights = fit(rest, list(teams.values()))
        shares += [one.found(weights, 10) / one.wanted for one in held_out]
    print(f"LoCoMo recall@10, leaving out each conversation: {np.mean(shares):.3f}")
    for name, held_out in teams.items():
        weights = Weights(*fit_statements([t for t in teams.values() if t is not held_out]), {})
        speaks = np.array([one.scores(weights).max() >= RELEVANT for one in held_out])
        answerable = np.array([one.wanted > 0 for one in held_out])
        shares = [one.found(weights, 5) / min(one.wanted, 5) for one in held_out if one.wanted]
        print(
            f"{name}, fitted on the other teams: recall@5 {np.mean(shares):.3f},"
            f" answered {speaks[answerable].mean():.3f},"
            f" silent {1 - speaks[~answerable].mean():.3f}"
        )


def _named(names: Sequence[str], weights: Sequence[float]) -> dict[str, float]:
    return {name: round(float(weight), 3) for name, weight in zip(names, weights, strict=True)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("locomo", type=Path)
    parser.add_argument("teams", type=Path, nargs="*", default=corpora.TEAMS)
    parser.add_argument("--write", action="store_true")
    arguments = parser.parse_args()
    with running_service() as service:
        from memory.recall.scoring import WEIGHTS_FILE

        api = service.new_team()
        conversations = [collect(api, corpus) for corpus in corpora.locomo(arguments.locomo)]
        teams = {path.stem: collect(api, corpora.team(path)) for path in arguments.teams}
    report(conversations, teams)
    weights = fit([one for group in conversations for one in group], list(teams.values()))
    text = json.dumps(asdict(weights), indent=2) + "\n"
    print(text)
    if arguments.write:
        WEIGHTS_FILE.write_text(text)


if __name__ == "__main__":
    main()

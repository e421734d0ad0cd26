"""Fit the briefing's two models: python -m benchmarks.fit_briefing TASKS"""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from benchmarks.briefing_data import Repository, holds_one, repositories
from benchmarks.service import Api, running_service

Examples = list[tuple[dict[str, float], bool]]
Weights = dict[str, float]

# There are few standing rules to learn from, so each cue starts from what it plainly suggests.
_AGAINST = ("conditional", "describes", "under_reference", "particular", "fragment")
_EXPECTED = {"shouts": 1.5, "bias": 0.0} | dict.fromkeys(_AGAINST, -0.7)
_USUAL_CUE = 0.7


def fit_standing(examples: Examples) -> Weights:
    return _fit(examples, {name: _EXPECTED.get(name, _USUAL_CUE) for name in examples[0][0]}, 2)


def fit_needed(examples: Examples) -> Weights:
    return _fit(examples, dict.fromkeys(examples[0][0], 0.0), 0.05)


def _fit(examples: Examples, prior: Weights, pull: float) -> Weights:
    """Logistic regression by Newton's method, with each weight but the bias pulled to its prior."""
    rows = np.array([[features[name] for name in prior] for features, _ in examples])
    labels, start = np.array([label for _, label in examples]), np.array(list(prior.values()))
    pulls = np.diag([1e-3 if name == "bias" else pull for name in prior])
    weights = np.zeros(len(prior))
    for _ in range(30):
        chances = 1 / (1 + np.exp(-rows @ weights))
        slope = rows.T @ (chances - labels) + pulls @ (weights - start)
        weights -= np.linalg.solve((rows.T * chances * (1 - chances)) @ rows + pulls, slope)
    return dict(zip(prior, weights.round(2).tolist(), strict=True))


def examples_of(api: Api, repository: Repository) -> tuple[Examples, Examples]:
    """For each model, from a repository that has been synced."""
    from accounts.authentication import authenticate
    from accounts.tenancy import enter_team
    from memory import access
    from memory.briefing import fitting
    from memory.recall.probe import Encodings
    from memory.search.scope import Scope
    from memory.text.inference import generality

    principal = authenticate(f"Bearer {api.key}")
    with enter_team(principal.team_id):
        rules = list(access.visible(principal, [repository.name]))
        scope = Scope.of_live(principal.team_id, [rules[0].namespace_id], principal.actor)
        ids, needed = [rule.id for rule in rules], []
        for task in repository.tasks:
            fits = fitting.fits(
                task.task, task.paths, scope, ids, Encodings(), has_unconfirmed=False
            )
            needed += [
                (fits[rule.id].signals | {"bias": 1.0}, holds_one(task.needed, rule.text))
                for rule in rules
            ]
    standing = [
        (generality.features(rule.text, rule.heading), holds_one(repository.standing, rule.text))
        for rule in rules
    ]
    return standing, needed


def fit_both(examples: Sequence[tuple[Examples, Examples]]) -> tuple[Weights, Weights]:
    standing = [one for of_file, _ in examples for one in of_file]
    return fit_standing(standing), fit_needed([one for _, of_file in examples for one in of_file])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", type=Path)
    files = repositories(parser.parse_args().tasks)
    with running_service() as service:
        from memory.briefing import fitting
        from memory.text.inference import generality

        api = service.new_team()
        for repository in files:
            repository.sync(api)
        fitted = fit_both([examples_of(api, repository) for repository in files])
        for path, weights in zip((generality.WEIGHTS, fitting.WEIGHTS), fitted, strict=True):
            path.write_text(json.dumps(weights, indent=2) + "\n")


if __name__ == "__main__":
    main()

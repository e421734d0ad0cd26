"""Fit the configured model's recall weights: python -m benchmarks.fit_recall LOCOMO SOSUM [--write]

The signals come from the service's own stages. All printed figures are cross-validated.
"""

import argparse
import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import django

django.setup()

import numpy as np  # noqa: E402
from django.conf import settings  # noqa: E402

from benchmarks import corpora  # noqa: E402
from benchmarks import recall_fitting as fitting  # noqa: E402
from benchmarks.recall_examples import Example, collect  # noqa: E402
from memory.recall import weights as stored  # noqa: E402
from memory.recall.scoring import RELEVANT  # noqa: E402
from memory.recall.weights import Weights  # noqa: E402
from memory.text.encoding import get_encoder  # noqa: E402

GROUPS = 5
Examples = list[Example]


@dataclass(frozen=True)
class Data:
    conversations: list[Examples]
    teams: dict[str, Examples]
    translations: dict[str, Examples]
    threads: list[tuple[Example, Examples]]
    """Each SOSum question with nothing withheld, and with each part of the threads withheld."""


def gather(locomo: Path, sosum: Path, conversations: int | None) -> Data:
    whole = corpora.sosum(sosum)
    withheld: dict[str, Examples] = {question.query: [] for question in whole.questions}
    for corpus in (corpora.sosum(sosum, fold) for fold in range(corpora.FOLDS)):
        for asked, example in zip(corpus.every_question, collect(corpus), strict=True):
            withheld[asked.query].append(example)
    teams = [corpora.team(path) for path in corpora.TEAMS]
    translations = [
        corpora.translated(path, asked_in_english=in_english)
        for path in corpora.TRANSLATIONS
        for in_english in (False, True)
    ]
    return Data(
        conversations=[collect(corpus) for corpus in corpora.locomo(locomo)[:conversations]],
        teams={corpus.name: collect(corpus) for corpus in teams},
        translations={corpus.name: collect(corpus) for corpus in translations},
        threads=[
            (example, withheld[asked.query])
            for asked, example in zip(whole.questions, collect(whole), strict=True)
        ],
    )


def fit(data: Data) -> Weights:
    statement = fitting.fit_statements(list(data.teams.values()))
    return Weights(
        statement,
        **_fit_threads(data.threads, data),
        turn=fitting.fit_turns(_all(data.conversations)),
    )


def _fit_threads(threads: list[tuple[Example, Examples]], data: Data) -> dict[str, Any]:
    """Invented queries stand for paraphrase, but real questions must outweigh them."""
    ordered = [*(whole for whole, _ in threads), *_all(list(data.teams.values()))[::2]]
    level = fitting.fit_level(_all([withheld for _, withheld in threads]))
    return {"crowded": fitting.fit_crowded(ordered), "crowded_level": level}


def report(data: Data) -> None:
    weights = fit(data)
    _report_conversations(data, weights)
    _report_threads(data, weights)
    for name, held_out in data.teams.items():
        others = [team for team in data.teams.values() if team is not held_out]
        fair = replace(weights, statement=fitting.fit_statements(others))
        translations = data.translations if name == corpora.TRANSLATED.stem else {}
        for label, examples in ({name: held_out} | translations).items():
            print(f"{label}, fitted on the other teams: {_figures([(e, fair) for e in examples])}")


def _report_conversations(data: Data, weights: Weights) -> None:
    shares = []
    for held_out in data.conversations:
        rest = _all([group for group in data.conversations if group is not held_out])
        fair = replace(weights, turn=fitting.fit_turns(rest))
        shares += [one.found(fair, 10) / one.wanted for one in held_out]
    print(f"LoCoMo recall@10, leaving out each conversation: {np.mean(shares):.3f}")


def _report_threads(data: Data, weights: Weights) -> None:
    whole, withheld = [], []
    for group in range(GROUPS):
        rest = [one for place, one in enumerate(data.threads) if place % GROUPS != group]
        fair = replace(weights, **_fit_threads(rest, data))
        whole += [(one, fair) for one, _ in data.threads[group::GROUPS]]
        withheld += [(one, fair) for _, some in data.threads[group::GROUPS] for one in some]
    print(f"SOSum, nothing withheld: {_figures(whole)}")
    print(f"SOSum, each quarter withheld in turn: {_figures(withheld)}")
    print(f"  Of that, every fourth from the first: {_figures(withheld[:: corpora.FOLDS])}")
    cosines = np.array([one.signals["meaning"].max() for one, _ in withheld])
    answerable = np.array([one.wanted > 0 for one, _ in withheld])
    border = np.quantile(cosines[answerable], 1 - fitting.ANSWERED)
    print(
        f"  The best threshold on cosine is silent on {np.mean(cosines[~answerable] < border):.3f}"
    )


def _figures(scored: Sequence[tuple[Example, Weights]]) -> str:
    def share(test: Callable[[Example, Weights], float], *, answerable: bool) -> str:
        values = [test(one, weights) for one, weights in scored if bool(one.wanted) == answerable]
        return f"{np.mean(values):.3f}" if values else "-"

    recall = share(lambda one, weights: one.found(weights, 5) / min(one.wanted, 5), answerable=True)
    answered = share(lambda one, weights: one.scores(weights).max() >= RELEVANT, answerable=True)
    silent = share(lambda one, weights: one.scores(weights).max() < RELEVANT, answerable=False)
    return f"recall@5 {recall}, answered {answered}, silent {silent}"


def _all(groups: Sequence[Examples]) -> Examples:
    return [example for group in groups for example in group]


def write(weights: Weights, name: str) -> None:
    known = json.loads(stored.FILE.read_text()) | {name: asdict(weights)}
    stored.FILE.write_text(json.dumps(known, indent=2) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("locomo", type=Path)
    parser.add_argument("sosum", type=Path)
    parser.add_argument("--conversations", type=int, help="Use only so many, with a slow model.")
    parser.add_argument("--multilingual", action="store_true", help="The model reads any language.")
    parser.add_argument("--name", default=settings.EMBEDDING_MODEL, help="For a model in a folder.")
    parser.add_argument("--write", action="store_true")
    arguments = parser.parse_args()
    model = {"multilingual": arguments.multilingual, "signature": get_encoder().signature.hex()}
    # The signals depend on what the model can read, which recall looks up with its weights.
    stored.OWN[get_encoder()] = replace(stored.fitted_weights(), **model)
    data = gather(arguments.locomo, arguments.sosum, arguments.conversations)
    report(data)
    if arguments.write:
        write(replace(fit(data), **model), arguments.name)


if __name__ == "__main__":
    main()

"""What briefings show of real instruction files: python -m benchmarks.briefing TASKS [SUMMARIES]

Each repository is briefed with weights that were fitted on the others.
"""

import argparse
import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from statistics import mean
from unittest.mock import patch

from benchmarks.briefing_data import Repository, repositories, shown
from benchmarks.fit_briefing import Weights, examples_of, fit_both
from benchmarks.service import Api, running_service

SUMMARIES = 40

Figures = dict[str, list[float]]


@contextmanager
def weighed(api: Api, repository: Repository, standing: Weights, needed: Weights) -> Iterator[None]:
    from accounts.authentication import authenticate
    from accounts.tenancy import enter_team
    from memory import access
    from memory.briefing import fitting
    from memory.text.inference import generality

    principal = authenticate(f"Bearer {api.key}")
    with (
        patch.object(generality, "fitted_weights", lambda: standing),
        patch.object(fitting, "fitted_weights", lambda: needed),
    ):
        with enter_team(principal.team_id):
            for rule in access.visible(principal, [repository.name]):
                rule.generality = generality.infer_generality(rule.text, rule.heading)
                rule.save(update_fields=["generality"])
        yield


def measure(api: Api, repository: Repository) -> Figures:
    from accounts.authentication import authenticate
    from memory.briefing import BriefingRequest, explain
    from memory.briefing.items import Group

    principal, figures = authenticate(f"Bearer {api.key}"), defaultdict(list)

    def ask(task: str, paths: list[str]) -> tuple[str, dict[Group, list[str]]]:
        request = BriefingRequest(task=task, paths=paths, namespaces=[repository.name])
        briefing, groups = explain(principal, request), defaultdict(list)
        for line in briefing.lines:
            groups[line.item.group].append(line.text)
        return briefing.text, groups

    for task in repository.tasks:
        text, groups = ask(task.task, task.paths)
        sections = [_section(api, repository, entry) for entry in groups[Group.SECTIONS]]
        figures["needed"] += shown(task.needed, text)
        figures["standing"] += shown(repository.standing, text)
        figures["needed or indexed"] += shown(task.needed, "\n".join([text, *sections]))
        figures["needed, without paths"] += shown(task.needed, ask(task.task, [])[0])
        figures["characters"].append(len(text))
    for prompt in repository.idle:
        text, groups = ask(prompt, [])
        figures["idle: lines for the task"].append(len(groups[Group.FITTING]))
        figures["idle: characters"].append(len(text))
    return figures


def _section(api: Api, repository: Repository, entry: str) -> str:
    heading = entry[2:].partition("): ")[0].rpartition(" (")[0]
    found = api.post("/recall", heading=heading, namespaces=[repository.name])["results"]
    return "\n".join(f"{memory['heading']}: {memory['text']}" for memory in found)


@contextmanager
def moved(api: Api, repository: Repository, namespace: str | None) -> Iterator[Repository]:
    """Each file in turn joins the summaries, which are then read only once."""
    if namespace is None:
        yield repository
        return
    ids, page = [], f"/memories?limit=100&namespace={repository.name}"
    while page:
        listed = api.send("GET", page)
        ids += [memory["id"] for memory in listed["results"]]
        page = (listed["next"] or "").partition("/api/v1")[2]

    def move(to: str) -> None:
        for start in range(0, len(ids), 100):
            api.post("/memories/move", ids=ids[start : start + 100], namespace=to)

    move(namespace)
    yield replace(repository, name=namespace)
    move(repository.name)


def report(
    api: Api,
    files: list[Repository],
    weights: list[tuple[Weights, Weights]],
    namespace: str | None = None,
) -> None:
    every: Figures = defaultdict(list)
    for repository, fitted in zip(files, weights, strict=True):
        with weighed(api, repository, *fitted), moved(api, repository, namespace) as placed:
            figures = measure(api, placed)
        print(f"{repository.name}, {len(repository.text):,} characters: {_means(figures)}")
        for name, values in figures.items():
            every[name] += values
    print(f"All: {_means(every)}; longest {max(every['characters']):,}")


def _means(figures: Figures) -> str:
    return "; ".join(f"{name} {mean(map(float, values)):,.2f}" for name, values in figures.items())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", type=Path)
    parser.add_argument("summaries", type=Path, nargs="?")
    arguments = parser.parse_args()
    files = repositories(arguments.tasks)
    with running_service() as service:
        api = service.new_team()
        for repository in files:
            repository.sync(api)
        examples = [examples_of(api, repository) for repository in files]
        weights = [fit_both(examples[:n] + examples[n + 1 :]) for n in range(len(files))]
        report(api, files, weights)
        if not arguments.summaries:
            return
        summaries = json.loads(arguments.summaries.read_text())["items"][:SUMMARIES]
        for one in summaries:
            api.finished(api.post("/ingest", text=one["text"], namespace="summaries"))
        print(f"With {len(summaries)} summaries in the same namespace")
        report(api, files, weights, "summaries")


if __name__ == "__main__":
    main()

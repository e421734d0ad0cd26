"""When a prompt or a file gets a hint: python -m benchmarks.hints TASKS SUMMARIES CONVERSATIONS

Each prompt is judged by weights that were fitted without its repository. With --fit, the weights
from all of them are written into the product. With --show, every hint is printed.
"""

import argparse
import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import Any

from benchmarks.briefing_data import Repository, holds_one, repositories
from benchmarks.fit_briefing import fit_needed
from benchmarks.lesson_data import read_summaries
from benchmarks.service import Api, running_service

FOLDS = 5
_BULLET = re.compile(r"^\s*(?:[-*]|\d+\.)\s+")


@dataclass
class Prompt:
    group: str
    namespace: str
    text: str
    is_wanted: Callable[[str], bool] | None = lambda memory: False
    """None if nobody has labelled it."""

    @property
    def owner(self) -> str:
        return self.namespace.removeprefix("lessons/").partition("/")[0]


def store_lessons(api: Api, summaries: Path) -> None:
    """Each lesson's longest line as it was written, among lines that are true and no lesson."""
    for item in json.loads(summaries.read_text())["items"]:
        lines = ["", *item["text"].split("\n")]
        texts = [max((lines[n] for n in one["lines"]), key=len) for one in item["lessons"]]
        texts += [lines[n] for n in item["tolerable"][:3]]
        memories = [{"text": _BULLET.sub("", text)} for text in texts if text.strip()]
        api.remember_all(memories, namespace=f"lessons/{item['source'].lower()}")


def prompts(files: list[Repository], options: argparse.Namespace) -> Iterator[Prompt]:
    for one, other in zip(files, [*files[1:], files[0]], strict=True):
        for task in one.tasks:
            is_needed = partial(holds_one, task.needed)
            yield Prompt("Tasks, on their AGENTS.md", one.name, task.task, is_needed)
            yield Prompt("Tasks and asks of another project", other.name, task.task)
        yield from (Prompt("Idle prompts", one.name, text) for text in one.idle)
    summaries = read_summaries([options.summaries])
    places = sorted({f"lessons/{one.source.lower()}" for one in summaries})
    elsewhere = cycle(places)
    for summary in summaries:
        for lesson in summary.lessons:
            place = f"lessons/{summary.source.lower()}"
            own = Prompt("Asks, on their project's lessons", place, lesson.ask, lesson.is_in)
            other = next(one for one in elsewhere if f"/{own.owner}/" not in one)
            yield from (own, Prompt("Tasks and asks of another project", other, lesson.ask))
    foreign = cycle(one.name for one in files)
    for item in json.loads(options.conversations.read_text())["items"]:
        for text in (one["content"][:2000] for one in item["messages"] if one["role"] == "user"):
            yield Prompt("Real prompts, on another AGENTS.md", next(foreign), text)
            place = f"lessons/{item['source'].lower()}"
            yield Prompt("Real prompts, on their project's lessons", place, text, None)


def measure(api: Api, prompt: Prompt) -> tuple[list[str], Any]:
    """The candidates' texts, and their signals."""
    from accounts.authentication import authenticate
    from accounts.tenancy import enter_team
    from memory.access import namespaces
    from memory.briefing import hints
    from memory.models import Engram
    from memory.search.scope import Scope

    principal = authenticate(f"Bearer {api.key}")
    with enter_team(principal.team_id):
        ids = namespaces.readable_ids(principal, [prompt.namespace])
        scope = Scope.of_live(principal.team_id, ids, principal.actor)
        candidates, signals = hints.measure(prompt.text, scope)
        rows = Engram.objects.filter(id__in=[one.id for one in candidates])
        texts = dict(rows.values_list("id", "text"))
    return [texts[one.id] for one in candidates], signals


def judge(api: Api, asked: list[Prompt], options: argparse.Namespace) -> None:
    from memory.briefing import fitting, hints

    measured = [(one, *measure(api, one)) for one in asked]
    owners = sorted({one.owner for one in asked})
    examples = defaultdict(list)
    for one, texts, signals in measured:
        for row, text in enumerate(texts if one.is_wanted else []):
            features = {name: column[row] for name, column in signals.items()}
            examples[owners.index(one.owner) % FOLDS].append((features, one.is_wanted(text)))
    without = [
        fit_needed([one for other in examples if other != fold for one in examples[other]])
        for fold in range(FOLDS + 1)
    ]
    groups = defaultdict(list)
    for one, texts, signals in measured:
        shown = []
        if texts and fitting.says_something(one.text):
            chances = hints.chances(signals, without[owners.index(one.owner) % FOLDS])
            best = sorted(zip(chances, texts, strict=True), reverse=True)
            clear = (text for chance, text in best if chance >= hints.CLEARLY_APPLIES)
            shown = list(dict.fromkeys(clear))[: hints.MAX_HINTS]
        groups[one.group].append((one, shown))
    for name, results in groups.items():
        report(name, results, show=options.show)
    if options.fit:
        hints.WEIGHTS.write_text(json.dumps(without[FOLDS], indent=2) + "\n")


def judge_files(api: Api, files: list[Repository], *, show: bool) -> None:
    results = []
    for one in files:
        for task in one.tasks:
            for path in task.paths:
                found = api.post("/hints", paths=[path], namespaces=[one.name])["results"]
                read = Prompt("", one.name, path, partial(holds_one, task.needed))
                results.append((read, [memory["text"] for memory in found]))
    report("Files of those tasks", results, show=show)


def report(name: str, results: list[tuple[Prompt, list[str]]], *, show: bool) -> None:
    hinted = [(one, shown) for one, shown in results if shown]
    right = sum(any(map(one.is_wanted, shown)) for one, shown in hinted if one.is_wanted)
    print(
        f"{name}: {len(hinted)} of {len(results)} get {sum(len(shown) for _, shown in hinted)} "
        f"hints, and for {right} a labelled memory is among them"
    )
    for one, shown in hinted if show else []:
        print(*(f"  {' '.join(text.split())[:160]}" for text in [one.text, *shown]), sep="\n  ")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("tasks", "summaries", "conversations"):
        parser.add_argument(name, type=Path)
    for name in ("--fit", "--show"):
        parser.add_argument(name, action="store_true")
    options = parser.parse_args()
    files = repositories(options.tasks)
    with running_service() as service:
        api = service.new_team()
        for repository in files:
            repository.sync(api)
        store_lessons(api, options.summaries)
        judge(api, list(prompts(files, options)), options)
        judge_files(api, files, show=options.show)


if __name__ == "__main__":
    main()

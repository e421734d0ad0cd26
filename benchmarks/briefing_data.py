"""Real instruction files with labelled tasks, and what a briefing shows of them."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlencode

from benchmarks.lesson_data import SHARE, Shingles, shingles
from benchmarks.service import Api


@dataclass(frozen=True)
class Task:
    task: str
    paths: list[str]
    needed: list[Shingles]


@dataclass(frozen=True)
class Repository:
    name: str
    text: str
    standing: list[Shingles]
    tasks: list[Task]
    idle: list[str]

    def sync(self, api: Api) -> None:
        options = urlencode({"sync": "true", "filename": "AGENTS.md", "namespace": self.name})
        api.finished(api.send("POST", f"/import?{options}", self.text.encode()))


def repositories(path: Path) -> list[Repository]:
    return [_repository(item) for item in json.loads(path.read_text())["items"]]


def _repository(item: dict) -> Repository:
    lines = item["text"].split("\n")

    def rules(labels: list[list[int]]) -> list[Shingles]:
        return [shingles("\n".join(lines[number - 1] for number in rule)) for rule in labels]

    tasks = [Task(one["task"], one["paths"], rules(one["needed"])) for one in item["tasks"]]
    name = item["source"].lower()
    return Repository(name, item["text"], rules(item["standing"]), tasks, item["idle"])


def shown(rules: Iterable[Shingles], text: str) -> list[bool]:
    present = shingles(text)
    return [len(rule & present) >= SHARE * len(rule) for rule in rules]


def holds_one(rules: Iterable[Shingles], memory: str) -> bool:
    return any(shown(rules, memory))

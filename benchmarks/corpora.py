"""The recall data sets, each as namespaces of memories with labelled queries."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

DEVTEAM = Path(__file__).parent.parent / "teamlore/demo/devteam.json"
TEAMS = [DEVTEAM, *sorted((Path(__file__).parent / "data").glob("team_*.json"))]


@dataclass(frozen=True)
class Question:
    query: str
    relevant: frozenset[int]
    """Places in the corpus's memories. Empty when it has no answer."""


@dataclass(frozen=True)
class Corpus:
    name: str
    memories: list[dict[str, Any]]
    questions: list[Question]
    unanswerable: list[Question] = field(default_factory=list)


def locomo(path: Path) -> list[Corpus]:
    return [
        Corpus(
            conversation["id"],
            [_without_id(turn) | {"kind": "episode"} for turn in conversation["turns"]],
            _questions(conversation["questions"], conversation["turns"]),
        )
        for conversation in json.loads(path.read_text())["conversations"]
    ]


def team(path: Path = DEVTEAM) -> Corpus:
    data = json.loads(path.read_text())
    return Corpus(
        path.stem,
        [_without_id(memory) for memory in data["memories"]],
        _questions(data["queries"], data["memories"]),
        [Question(one["query"], frozenset()) for one in data["unanswerable"]],
    )


def _without_id(memory: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in memory.items() if name != "id"}


def _questions(queries: list[dict[str, Any]], memories: list[dict[str, Any]]) -> list[Question]:
    place = {memory["id"]: number for number, memory in enumerate(memories)}
    return [
        Question(one["query"], frozenset(place[memory_id] for memory_id in one["relevant"]))
        for one in queries
    ]

"""The recall data sets, each as namespaces of memories with labelled queries."""

import json
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

DEVTEAM = Path(__file__).parent.parent / "teamlore/demo/devteam.json"
TEAMS = [DEVTEAM, *sorted((Path(__file__).parent / "data").glob("team_*.json"))]
FOLDS = 4
TRANSLATED = Path(__file__).parent / "data/team_logistics.json"
TRANSLATIONS = sorted((Path(__file__).parent / "data/translations").glob("*.txt"))
"""A model's translations of that team: its memories, queries and unanswerable ones, a line each."""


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

    @property
    def every_question(self) -> list[Question]:
        return [*self.questions, *self.unanswerable]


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


def translated(path: Path, *, asked_in_english: bool = False) -> Corpus:
    original = team(TRANSLATED)
    texts, *queries = (part.splitlines() for part in path.read_text("utf-8").split("\n\n"))
    memories = [one | {"text": text} for one, text in zip(original.memories, texts, strict=True)]
    if asked_in_english:
        return replace(original, name=f"{path.stem}-en", memories=memories)
    questions, unanswerable = (
        [replace(one, query=line) for one, line in zip(asked, lines, strict=True)]
        for asked, lines in zip((original.questions, original.unanswerable), queries, strict=True)
    )
    return Corpus(path.stem, memories, questions, unanswerable)


def sosum(path: Path, withheld: int | None = None) -> Corpus:
    """Without the answers of one of the `FOLDS` parts of the threads, if `withheld` names one."""
    data = json.loads(path.read_text())
    left_out = [] if withheld is None else data["queries"][withheld::FOLDS]
    gone = {memory_id for query in left_out for memory_id in query["relevant"]}
    memories = [memory for memory in data["memories"] if memory["id"] not in gone]
    return Corpus(
        "sosum" if withheld is None else f"sosum-{withheld}",
        [_without_id(memory) for memory in memories],
        _questions([one for one in data["queries"] if one not in left_out], memories),
        [Question(one["query"], frozenset()) for one in left_out],
    )


def _without_id(memory: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in memory.items() if name != "id"}


def _questions(queries: list[dict[str, Any]], memories: list[dict[str, Any]]) -> list[Question]:
    place = {memory["id"]: number for number, memory in enumerate(memories)}
    return [
        Question(one["query"], frozenset(place[memory_id] for memory_id in one["relevant"]))
        for one in queries
    ]

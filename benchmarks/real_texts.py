"""Many distinct statements and questions that people and agents really wrote."""

import json
import random
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[A-Z])|\n")
_LENGTHS = range(40, 400)


def statements(folder: Path) -> list[str]:
    """Shuffled, from the data sets that docs/benchmarks.md names."""
    texts = [
        *(one["text"] for one in _read(folder, "sosum")["memories"]),
        *(one["text"] for name in ("summaries", "tasks") for one in _read(folder, name)["items"]),
        *(
            turn["text"]
            for one in _read(folder, "locomo")["conversations"]
            for turn in one["turns"]
        ),
    ]
    pieces = (piece.strip(" -*#|") for text in texts for piece in _SENTENCE_END.split(text))
    return _shuffled(piece for piece in pieces if len(piece) in _LENGTHS)


def questions(folder: Path) -> list[str]:
    conversations = _read(folder, "locomo")["conversations"]
    asked = [
        *_read(folder, "sosum")["queries"],
        *(q for c in conversations for q in c["questions"]),
    ]
    return _shuffled(one["query"] for one in asked)


def tasks(folder: Path) -> list[str]:
    lessons = (lesson for one in _read(folder, "summaries")["items"] for lesson in one["lessons"])
    commits = (task for one in _read(folder, "tasks")["items"] for task in one["tasks"])
    return _shuffled(iter([*(one["ask"] for one in lessons), *(one["task"] for one in commits)]))


def _read(folder: Path, name: str) -> Any:
    return json.loads((folder / f"{name}.json").read_text("utf-8"))


def _shuffled(texts: Iterator[str]) -> list[str]:
    distinct = sorted(set(texts))
    random.Random(1).shuffle(distinct)
    return distinct

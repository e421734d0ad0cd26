"""How well duplicates and conflicts are told apart, on a JSON file of labelled `pairs`.

python -m benchmarks.comparison teamlore/demo/devteam.json
"""

import argparse
import json
import os
from dataclasses import dataclass
from functools import cache
from itertools import permutations
from pathlib import Path

from memory.text.comparison import MIN_COSINE, Relation, relate
from memory.text.encoding import Vector, get_encoder


@dataclass(frozen=True)
class Share:
    count: int
    total: int

    @property
    def rate(self) -> float:
        return self.count / max(self.total, 1)

    def __str__(self) -> str:
        return f"{self.rate:.1%} ({self.count} of {self.total})"


@dataclass(frozen=True)
class Figures:
    wrongly_merged: Share
    duplicates_found: Share
    contradictions_flagged: Share
    false_conflicts: Share


def measure(pairs: list[dict[str, str]]) -> Figures:
    verdicts = [(pair["relation"], _relate(pair["old"], pair["new"])) for pair in pairs]

    def share(labels: set[str], relations: set[Relation]) -> Share:
        found = [relation for label, relation in verdicts if label in labels]
        return Share(sum(relation in relations for relation in found), len(found))

    return Figures(
        wrongly_merged=share({"supersedes", "distinct"}, {Relation.SAME}),
        duplicates_found=share({"duplicate"}, {Relation.SAME, Relation.SIMILAR}),
        contradictions_flagged=share({"supersedes"}, {Relation.CONFLICT}),
        false_conflicts=share({"duplicate", "distinct"}, {Relation.CONFLICT}),
    )


def conflicts_among(texts: list[str]) -> Share:
    """Among the ordered pairs that are close enough for a write to compare them."""
    close = [pair for pair in permutations(texts, 2) if _cosine(*pair) >= MIN_COSINE]
    return Share(sum(_relate(*pair) is Relation.CONFLICT for pair in close), len(close))


def _relate(old: str, new: str) -> Relation:
    return relate(old, new, _cosine(old, new))


def _cosine(old: str, new: str) -> float:
    return float(_vector(old) @ _vector(new))


@cache
def _vector(text: str) -> Vector:
    return get_encoder().encode(text).vector


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "teamlore.settings")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    data = json.loads(parser.parse_args().file.read_text(encoding="utf-8"))
    figures = measure(data["pairs"])
    print(f"Contradictions or distinct statements merged: {figures.wrongly_merged}")
    print(f"Duplicates merged or reported as similar:     {figures.duplicates_found}")
    print(f"Contradictions flagged:                       {figures.contradictions_flagged}")
    print(f"Other pairs flagged as conflicts:             {figures.false_conflicts}")
    if texts := [memory["text"] for memory in data.get("memories", [])]:
        print(f"Close pairs of distinct memories flagged:     {conflicts_among(texts)}")


if __name__ == "__main__":
    main()

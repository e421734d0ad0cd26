"""Print the pairs that real files would raise: python -m benchmarks.conflicts FILES SUMMARIES

Both have `items`, each with its `source` repository and `text`. The first are read by the importer
and the second by the extractor, and each memory meets the nearest earlier ones of its repository.
"""

import io
import json
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import django

django.setup()

import numpy as np  # noqa: E402

from ingest.documents.transcripts import spoken_text  # noqa: E402
from ingest.extraction import extract  # noqa: E402
from ingest.importing.formats import markdown  # noqa: E402
from ingest.importing.formats.entries import Reading  # noqa: E402
from memory.changes import pairs  # noqa: E402
from memory.models import Engram, Origin  # noqa: E402
from memory.search.passages import passages_of  # noqa: E402
from memory.text.comparison import MIN_COSINE, Relation  # noqa: E402


def imported(text: str) -> Iterator[Engram]:
    for entry in markdown.read(io.StringIO(text), Reading("AGENTS.md", has_private=False)):
        yield Engram(text=entry.fields["text"], heading=entry.fields["heading"])


def extracted(text: str) -> Iterator[Engram]:
    for said in extract(spoken_text(text)).statements:
        yield Engram(
            text=said.text, heading=said.heading, entity=said.entity, origin=Origin.EXTRACTED
        )


def related_pairs(memories: list[Engram]) -> Iterator[tuple[str, Engram, Engram]]:
    vectors = np.array([passages_of(memory)[0].vector for memory in memories])
    for place, new in enumerate(memories):
        cosines = vectors[:place] @ vectors[place]
        for near in np.argsort(-cosines)[: pairs.NEAREST]:
            if cosines[near] >= MIN_COSINE:
                relation = pairs.judge(memories[near], new, float(cosines[near]))
                is_found = new.origin == Origin.EXTRACTED
                if is_found and pairs.only_repeats(memories[near], new, float(cosines[near])):
                    yield "stored once", memories[near], new
                elif relation != Relation.UNRELATED:
                    yield relation, memories[near], new


def main(files: Path, summaries: Path) -> None:
    namespaces: dict[str, list[Engram]] = defaultdict(list)
    for path, read in ((files, imported), (summaries, extracted)):
        for item in json.loads(path.read_text())["items"]:
            namespaces[item["source"]] += read(item["text"])
    counts: Counter[str] = Counter(memories=sum(map(len, namespaces.values())))
    for memories in filter(None, namespaces.values()):
        for relation, old, new in related_pairs(memories):
            counts[f"{relation}, {new.origin}"] += 1
            print(f"{relation}, {new.origin}\n  {old.text!r}\n  {new.text!r}")
    print(dict(counts))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))

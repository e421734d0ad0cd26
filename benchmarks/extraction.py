"""Measure the quality and the cost of local extraction.

python -m benchmarks.extraction [SESSIONS.json ...]
"""

import json
import os
import sys
import time
import tracemalloc
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path
from statistics import mean, median

import regex

from benchmarks.extraction_data import DATA, Session, read_sessions
from ingest.documents.chunking import USUAL_CHUNKS, chunk_spans
from ingest.extraction import Extraction, extract
from ingest.extraction.sentences import read
from memory.text.encoding import get_encoder
from memory.text.inference import infer_kind
from memory.text.terms import stem

DEVTEAM = Path(__file__).parents[1] / "teamlore/demo/devteam.json"


@dataclass(frozen=True)
class Quality:
    concept_f1: float
    durable_kept: list[bool]
    ephemeral_kept: list[bool]


def concept_f1(labels: Iterable[str], reference: Iterable[str]) -> float:
    """The ten most salient labels against the reference, compared stemmed."""
    found, wanted = set(map(_stemmed, list(labels)[:10])), set(map(_stemmed, reference))
    return 2 * len(found & wanted) / (len(found) + len(wanted))


def measure_quality(sessions: list[Session]) -> Quality:
    pairs = [(session, extract(session.text)) for session in sessions]
    return Quality(
        mean(concept_f1((c.label for c in found.concepts), s.concepts) for s, found in pairs),
        [_is_kept(text, found) for session, found in pairs for text in session.durable],
        [_is_kept(text, found) for session, found in pairs for text in session.ephemeral],
    )


def measure_kinds() -> tuple[float, float]:
    """The share of memories whose kind is inferred rightly, and the median seconds for one."""
    memories = json.loads(DEVTEAM.read_text("utf-8"))["memories"]
    right, seconds = [], []
    for memory in memories:
        vector = get_encoder().encode(memory["text"]).vector
        started = time.perf_counter()
        right.append(infer_kind(memory["text"], vector) == memory["kind"])
        seconds.append(time.perf_counter() - started)
    return mean(right), median(seconds)


def _stemmed(label: str) -> tuple[str, ...]:
    return tuple(map(stem, regex.findall(r"[\p{L}\p{N}]+", label.lower())))


def _is_kept(sentence: str, found: Extraction) -> bool:
    return any(sentence in statement.text for statement in found.statements)


def _share(kept: list[bool]) -> str:
    return f"{mean(kept):.2f} ({sum(kept)}/{len(kept)})" if kept else ""


def _document(words: int) -> str:
    lines = cycle("\n\n".join(session.text for session in read_sessions(DEVTEAM)).split("\n"))
    taken = []
    while words > 0:
        taken.append(next(lines))
        words -= len(taken[-1].split())
    return "\n".join(taken)


def _seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def _extract_all(text: str) -> None:
    spans = chunk_spans(text)
    for first in range(0, len(spans), USUAL_CHUNKS):
        start, end = spans[first][0], spans[first : first + USUAL_CHUNKS][-1][1]
        extract(text[start:end], context=text[max(start - 500, 0) : start])


def print_quality(paths: list[Path]) -> None:
    print("| Data | Concept F1 | Durable kept | Ephemeral kept |\n|---|---|---|---|")
    for path in paths:
        quality = measure_quality(read_sessions(path))
        kept = f"{_share(quality.durable_kept)} | {_share(quality.ephemeral_kept)}"
        print(f"| {path.name} | {quality.concept_f1:.3f} | {kept} |")
    accuracy, seconds = measure_kinds()
    print(f"\nKinds of {DEVTEAM.name}: {accuracy:.2f} right, {seconds * 1e3:.2f} ms each")


def print_summary_cost() -> None:
    summary, encoder = _document(300), get_encoder()
    sentences = [sentence.text for sentence in read(summary).sentences]
    rounds = [
        (_seconds(lambda: extract(summary)), _seconds(lambda: [*map(encoder.encode, sentences)]))
        for _ in range(15)
    ]
    extracting, encoding = map(median, zip(*rounds, strict=True))
    print(f"300 words: {extracting * 1e3:.0f} ms, {extracting / encoding:.2f} x encoding them once")


def print_document_cost(words: int) -> None:
    document = _document(words)
    seconds = _seconds(lambda: _extract_all(document))
    tracemalloc.start()  # In a run of its own, because tracing slows Python down.
    _extract_all(document)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    print(f"{words:,} words: {seconds:.1f} s, at most {peak / 1e6:.1f} MB allocated")


if __name__ == "__main__":
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "teamlore.settings")
    print_quality([DEVTEAM, DATA / "held_out.txt", *map(Path, sys.argv[1:])])
    print_summary_cost()
    for size in (10_000, 100_000):
        print_document_cost(size)

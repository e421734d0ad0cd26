"""What is learned from real summaries, with each repository left out of its own fit.

    python -m benchmarks.lessons SUMMARIES.json [MORE.json ...]

The first file is measured. The others only add to the fits.
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import mean

from benchmarks.extraction_fitting import fit
from benchmarks.fit_lessons import LESSON_FIT, examples_in
from benchmarks.lesson_data import Lesson, Summary, read_summaries
from benchmarks.service import Api, running_service
from ingest.documents.transcripts import spoken_text
from ingest.extraction import Extraction, extract
from memory.text.inference.linear import LinearModel

Learned = list[tuple[Summary, Extraction]]
TOP = 3


def cross_validate(measured: list[Summary], more: list[Summary]) -> Learned:
    examples = [(one.source, examples_in(one)) for one in [*measured, *more]]
    learned = []
    for source in dict.fromkeys(one.source for one in measured):
        others = [example for name, found in examples if name != source for example in found]
        model = LinearModel.from_json(fit(others, **LESSON_FIT))
        own = (one for one in measured if one.source == source)
        learned += [(one, extract(spoken_text(one.text), model=model)) for one in own]
    return learned


def print_quality(learned: Learned) -> None:
    junk = [one.is_junk(said.text) for one, found in learned for said in found.statements]
    kept = [
        any(lesson.is_in(said.text) for said in found.statements)
        for one, found in learned
        for lesson in one.lessons
    ]
    print(f"Memories from a summary: {len(junk) / len(learned):.1f}")
    print(f"Junk: {mean(junk):.3f}\nLessons kept: {mean(kept):.3f} of {len(kept)}")


def ask_for_lessons(api: Api, learned: Learned) -> Iterator[tuple[bool, bool]]:
    """A worker would use the weights that saw these texts, so the memories are saved apart."""
    jobs = [api.post("/ingest", text=one.text, namespace=one.source) for one, _ in learned]
    for one, found in learned:
        memories = [{"text": said.text, "heading": said.heading} for said in found.statements]
        api.remember_all(memories, namespace=f"{one.source}-kept")
    for job in jobs:
        api.finished(job)
    for one, _ in learned:
        for lesson in one.lessons:
            yield (
                _is_found(api, lesson, f"{one.source}-kept", "results"),
                _is_found(api, lesson, one.source, "sources"),
            )


def _is_found(api: Api, lesson: Lesson, namespace: str, among: str) -> bool:
    found = api.post("/recall", query=lesson.ask, namespaces=[namespace], limit=TOP, sources=True)
    return any(lesson.is_in(one["text"]) for one in found[among])


def main(measured: Path, *more: Path) -> None:
    with running_service() as service:
        learned = cross_validate(read_summaries([measured]), read_summaries(more))
        print_quality(learned)
        found = list(ask_for_lessons(service.new_team(), learned))
    in_memories, in_sources = map(mean, zip(*found, strict=True))
    print(f"Found in the top {TOP} memories: {in_memories:.3f}, sources: {in_sources:.3f}")
    print(f"Found in either: {mean(map(any, found)):.3f}")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))

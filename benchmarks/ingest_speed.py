"""Whole jobs on a real worker, from request to completion: python -m benchmarks.ingest_speed"""

import time
from itertools import islice
from statistics import median

from benchmarks import corpora, synthetic
from benchmarks.service import Api, running_service

SENTENCES_A_PARAGRAPH = 5


def document(words: int, seed: int) -> str:
    """Every sentence is new, so that none is merged as a duplicate."""
    teams = [corpora.team(path) for path in corpora.TEAMS]
    sentences = (memory["text"] for memory in synthetic.memories(teams, words, seed))
    paragraphs, length = [], 0
    while length < words:
        paragraphs.append(" ".join(islice(sentences, SENTENCES_A_PARAGRAPH)))
        length += len(paragraphs[-1].split())
    return "\n\n".join(paragraphs)


def seconds(api: Api, text: str) -> float:
    started = time.perf_counter()
    job = api.finished(api.post("/ingest", text=text))
    assert job["status"] == "completed", job["error"]
    return time.perf_counter() - started


def main() -> None:
    with running_service() as service:
        summaries = [seconds(service.new_team(), document(300, seed)) for seed in range(9)]
        print(f"300 words: {median(summaries):.2f} s")
        for words in (10_000, 100_000):
            taken = seconds(service.new_team(), document(words, seed=words))
            print(f"{words:,} words: {taken:.1f} s, worker {service.megabytes('worker'):.0f} MB")


if __name__ == "__main__":
    main()

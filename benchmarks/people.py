"""LoCoMo as conversations with a subject: python -m benchmarks.people LOCOMO [--show FILE]

The first speaker is the user and the other the assistant. Each session is one ingest.
"""

import argparse
from collections import defaultdict
from itertools import groupby
from pathlib import Path
from statistics import mean
from typing import Any

from benchmarks import corpora
from benchmarks.recall_quality import recall_at
from benchmarks.service import Api, running_service

K = 10


def send(api: Api, corpus: corpora.Corpus) -> list[str]:
    """Returns the memories that were made."""
    user, jobs = corpus.memories[0]["entity"], []
    for (session, date), turns in groupby(corpus.memories, _sitting):
        messages = [
            {"role": "user" if turn["entity"] == user else "assistant", "content": turn["text"]}
            for turn in turns
        ]
        given = {"subject": corpus.name, "session": session, "occurred_at": date}
        jobs.append(api.post("/ingest", messages=messages, namespace="chats", **given))
    done = (api.finished(job) for job in jobs)
    reports = (api.send("GET", f"/jobs/{job['id']}?subject={corpus.name}") for job in done)
    return [memory["text"] for report in reports for memory in report["memories"]]


def _sitting(turn: dict[str, Any]) -> tuple[str, str]:
    return turn["session"], turn["occurred_at"]


def shows(result: dict[str, Any], turn: dict[str, Any]) -> bool:
    """A memory must be from that turn, and a passage must hold its opening."""
    said = turn["text"].partition(": ")[2].strip()
    if "chunk" in result:
        return result["date"] == turn["occurred_at"] and said[:80] in result["text"]
    speaker, _, kept = result["text"].partition(": ")
    return (speaker, result["session"]) == (turn["entity"], turn["session"]) and kept in said


def measure(api: Api, corpus: corpora.Corpus, figures: dict[str, list[float]]) -> None:
    for question in corpus.questions:
        asked = {"query": question.query, "subject": corpus.name, "namespaces": ["chats"]}
        found = api.post("/recall", **asked, limit=K, min_score=0, sources=True)
        best = sorted(found["results"] + found["sources"], key=lambda one: -one["score"])[:K]
        evidence = [corpus.memories[place] for place in question.relevant]
        theirs = [one for one in evidence if one["entity"] == corpus.memories[0]["entity"]]
        for name, results, turns in [
            ("the best ten of memories and sources", best, evidence),
            ("ten memories and five sources", found["results"] + found["sources"][:5], evidence),
            ("ten memories, of the user's own turns", found["results"], theirs),
        ]:
            if turns:
                figures[name].append(mean(any(shows(r, turn) for r in results) for turn in turns))
        figures["characters in the best ten"].append(sum(len(one["text"]) for one in best))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("locomo", type=Path)
    parser.add_argument("--show", type=Path, help="Write the memories to this file.")
    parser.add_argument("--no-baseline", action="store_true", help="Do not store turns by hand.")
    arguments = parser.parse_args()
    figures: dict[str, list[float]] = defaultdict(list)
    made = []
    with running_service() as service:
        api = service.new_team()
        for corpus in corpora.locomo(arguments.locomo):
            made += send(api, corpus)
            measure(api, corpus, figures)
            if not arguments.no_baseline:
                ids = api.remember_all(corpus.memories, namespace=corpus.name)
                figures["ten turns stored by hand"] += recall_at(api, corpus, ids, K, min_score=0)
            so_far = "; ".join(f"{name} {mean(values):.3f}" for name, values in figures.items())
            print(f"Through {corpus.name}, {len(made)} memories: {so_far}", flush=True)
    if arguments.show:
        arguments.show.write_text("\n".join(made))


if __name__ == "__main__":
    main()

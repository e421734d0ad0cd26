"""Search through Mem0's client against Teamlore, beside mem0 in-process with the same model.

python -m benchmarks.mem0_search LOCOMO --mem0-python PATH [--conversations N]

Both are given the same calls: each turn with `infer=False` and its session as `run_id`. Only the
client can say when a turn was said. The second half of this file runs in mem0's own Python.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from datetime import datetime
from pathlib import Path
from statistics import mean, median
from typing import Any

from benchmarks import corpora, mem0_peer

BLOCK = 25
OURS, THEIRS = "Teamlore through the client", "mem0 in-process"


def start_both(python: Path) -> None:
    from django.conf import settings

    from benchmarks.service import running_service
    from teamlore.local.servers import connect_as_superuser

    with running_service() as service, tempfile.TemporaryDirectory() as folder:
        with connect_as_superuser(settings.DATA_DIR) as server:
            server.execute("CREATE DATABASE mem0")
        environment = os.environ | {
            "MEM0_DIR": folder,
            "MEM0_DATABASE": f"host={settings.DATA_DIR.sockets} user=postgres dbname=mem0",
            "MEM0_HOST": f"http://127.0.0.1:{service.port}/mem0",
            "MEM0_API_KEY": service.new_team().key,
        }
        command = [python, "-m", "benchmarks.mem0_search", *sys.argv[1:], "--inside"]
        subprocess.run(command, env=environment, check=True)


def store(systems: dict[str, Any], corpus: corpora.Corpus) -> None:
    for place, turn in enumerate(corpus.memories):
        given = {"user_id": corpus.name, "run_id": turn["session"], "metadata": {"place": place}}
        said_at = int(datetime.fromisoformat(turn["occurred_at"]).timestamp())
        systems[OURS].add(turn["text"], infer=False, timestamp=said_at, **given)
        systems[THEIRS].add(turn["text"], infer=False, **given)


def search(system: Any, user: str, question: corpora.Question) -> tuple[float, float]:
    """Its seconds, and the share of the evidence that it found."""
    started = time.perf_counter()
    found = system.search(question.query, filters={"user_id": user}, top_k=10)["results"]
    seconds = time.perf_counter() - started
    places = {one["metadata"]["place"] for one in found}
    return seconds, len(places & question.relevant) / len(question.relevant)


def compare(conversations: list[corpora.Corpus]) -> None:
    """The two take turns in blocks, so that both meet the same machine."""
    from mem0 import MemoryClient  # After `mem0_peer` has turned its telemetry off.

    local = mem0_peer.in_process(os.environ["MEM0_DATABASE"], os.environ["MEM0_DIR"])
    systems = {OURS: MemoryClient(host=os.environ["MEM0_HOST"]), THEIRS: local}
    outcomes = defaultdict(list)
    for corpus in conversations:
        store(systems, corpus)
    for corpus in conversations:
        for start in range(0, len(corpus.questions), BLOCK):
            block = corpus.questions[start : start + BLOCK]
            for name, system in systems.items():
                outcomes[name] += [search(system, corpus.name, one) for one in block]
    times = {name: median(one[0] for one in found) * 1000 for name, found in outcomes.items()}
    for name, found in outcomes.items():
        print(f"{name}: median {times[name]:.1f} ms, recall@10 {mean(one[1] for one in found):.3f}")
    print(f"Time ratio {times[OURS] / times[THEIRS]:.2f}, over {len(outcomes[OURS])} questions")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("locomo", type=Path)
    parser.add_argument("--mem0-python", type=Path, required=True)
    parser.add_argument("--conversations", type=int, help="Only the first so many.")
    parser.add_argument("--inside", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.inside:
        compare(corpora.locomo(arguments.locomo)[: arguments.conversations])
    else:
        start_both(arguments.mem0_python)


if __name__ == "__main__":
    main()

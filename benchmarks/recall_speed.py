"""Recall and write speed over HTTP, beside mem0, and what a memory and a process take.

python -m benchmarks.recall_speed LOCOMO [--mem0-python PATH]
"""

import argparse
import json
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import corpora, synthetic
from benchmarks.service import Api, Service, running_service

Timer = Callable[[str, str, Sequence[str]], list[float]]
QUERIES = 400
FLOOR = "encoding alone"


def timed(call: Callable[[Any], object], inputs: Iterable[Any]) -> list[float]:
    seconds = []
    for one in inputs:
        started = time.perf_counter()
        call(one)
        seconds.append(time.perf_counter() - started)
    return seconds


def show(name: str, seconds: Sequence[float]) -> float:
    p50, p95 = np.percentile(seconds, [50, 95]) * 1000
    print(f"{name}: p50 {p50:.2f} ms, p95 {p95:.2f} ms ({p95 / p50:.2f} x)", flush=True)
    return float(p50)


@contextmanager
def mem0_timer(python: Path) -> Iterator[Timer]:
    """On the same Postgres, in a database of its own."""
    from django.conf import settings

    from teamlore.local.servers import connect_as_superuser

    with connect_as_superuser(settings.DATA_DIR) as server:
        server.execute("CREATE DATABASE mem0")
    database = f"host={settings.DATA_DIR.sockets} user=postgres dbname=mem0"
    pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    script = Path(__file__).with_name("mem0_peer.py")
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen([python, "-P", script, database, folder], **pipes) as peer,
    ):

        def timer(call: str, user: str, texts: Sequence[str]) -> list[float]:
            print(
                json.dumps({"call": call, "user": user, "texts": texts}),
                file=peer.stdin,
                flush=True,
            )
            return json.loads(peer.stdout.readline())

        yield timer


def against_mem0(
    service: Service, conversation: corpora.Corpus, python: Path | None
) -> dict[str, float]:
    """The two take turns in blocks of 25, so that both meet the same machine."""
    api, statements = service.new_team(), corpora.team().memories
    turns, queries = conversation.memories, [one.query for one in conversation.questions]
    work = {
        "write of a turn": (
            "add",
            "turns",
            turns,
            lambda one: api.post("/memories", **one, namespace="turns"),
        ),
        "write of a statement": (
            "add",
            "rules",
            statements,
            lambda one: api.post("/memories", **one),
        ),
        "recall on LoCoMo": (
            "search",
            "turns",
            queries,
            lambda one: api.post("/recall", query=one, namespaces=["turns"], min_score=0),
        ),
    }
    medians = {}
    with mem0_timer(python) if python else nullcontext() as timer:
        for name, (call, user, inputs, ours) in work.items():
            service.settle()
            own, theirs = [], []
            for block in (inputs[start : start + 25] for start in range(0, len(inputs), 25)):
                own += timed(ours, block)
                service.wait_for_workers()
                if python:
                    theirs += timer(
                        call, user, [one if call == "search" else one["text"] for one in block]
                    )
            medians[name] = show(f"Teamlore, {name}", own)
            if theirs:
                medians[f"mem0 {name}"] = show(f"mem0, {name}", theirs)
                print(f"  ratio {medians[name] / medians[f'mem0 {name}']:.2f}")
    return medians


def in_turns(apis: dict[str, Api], queries: Sequence[str]) -> dict[str, float]:
    """Medians by name. A shared machine's speed drifts, so all take turns in blocks of 20."""
    from memory.text.encoding import get_encoder

    calls: dict[str, Callable[[str], object]] = {FLOOR: get_encoder().encode}
    calls |= {name: partial(_recall, api) for name, api in apis.items()}
    seconds: dict[str, list[float]] = {name: [] for name in calls}
    for call in calls.values():
        timed(call, queries[QUERIES:][:200])  # Warm up with other queries than those timed.
    for start in range(0, QUERIES, 20):
        for name, call in calls.items():
            seconds[name] += timed(call, queries[start : start + 20])
    return {name: show(name, taken) for name, taken in seconds.items()}


def _recall(api: Api, query: str) -> object:
    return api.post("/recall", query=query)


def storage(service: Service, sources: list[corpora.Corpus], count: int = 2000) -> None:
    """Through the API and with the concept graph, so that every table and index is counted."""
    from accounts.base import sql

    size = "SELECT sum(pg_total_relation_size(relid))::float8 FROM pg_stat_user_tables"
    api, [(before,)] = service.new_team(), sql.fetch(size)
    api.remember_all(list(synthetic.memories(sources, count, seed=2)))
    service.settle()
    print(f"Storage: {(sql.fetch(size)[0][0] - before) / count / 1000:.1f} KB a memory", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("locomo", type=Path)
    parser.add_argument("--mem0-python", type=Path, help="A Python that has mem0 installed.")
    arguments = parser.parse_args()
    sources = [*corpora.locomo(arguments.locomo), corpora.team()]
    with running_service() as service:
        against_mem0(service, sources[0], arguments.mem0_python)
        storage(service, sources)
        for command in ("serve", "worker", "beat"):
            print(f"The largest process of {command}: {service.megabytes(command):.0f} MB")


if __name__ == "__main__":
    main()

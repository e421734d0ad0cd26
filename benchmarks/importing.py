"""Import and export at two sizes, on a real worker: python -m benchmarks.importing

Each size gets a new service. The import is timed from the start of its upload to the end of its
job, and compared with the encoder alone on one thread, which is timed just before and just after.
"""

import argparse
import json
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from statistics import quantiles
from typing import Any

import httpx2

from benchmarks import corpora, synthetic
from benchmarks.service import Api, Service, running_service

ENCODED = 500
SECONDS_BETWEEN_RECALLS = 0.5
RECALLS_AT_REST = 40


def encoder_rate(texts: list[str]) -> float:
    from memory.text.encoding import get_encoder

    encode = get_encoder().encode
    started = time.perf_counter()
    for text in texts:
        encode(text)
    return len(texts) / (time.perf_counter() - started)


def recall_ms(api: Api, query: str) -> float:
    started = time.perf_counter()
    api.post("/recall", query=query)
    return 1000 * (time.perf_counter() - started)


@contextmanager
def sampling(measure: Callable[[int], Any], pause: float) -> Iterator[list[Any]]:
    samples, finished = [], threading.Event()

    def run() -> None:
        while not samples or not finished.wait(pause):
            samples.append(measure(len(samples)))

    thread = threading.Thread(target=run)
    thread.start()
    try:
        yield samples
    finally:
        finished.set()
        thread.join()


def timed_import(api: Api, content: bytes, count: int) -> float:
    started = time.perf_counter()
    job = api.send("POST", "/import", content)
    while job["status"] in ("queued", "running"):
        time.sleep(0.25)
        [job] = api.send("GET", "/jobs?limit=1")["results"]
    taken = time.perf_counter() - started
    result = api.send("GET", f"/jobs/{job['id']}")["imported"]
    assert (result["created"] + result["skipped"], result["refused"]) == (count, 0), job["error"]
    return taken


def timed_export(api: Api) -> tuple[float, bytes]:
    started, url = time.perf_counter(), f"http://127.0.0.1:{api.port}/api/v1/export"
    response = httpx2.get(url, headers={"Authorization": f"Bearer {api.key}"}, timeout=None)
    return time.perf_counter() - started, response.raise_for_status().content


def warm_up(service: Service, memories: list[dict[str, Any]]) -> None:
    """So that no process loads a model or a library while it is timed."""
    api = service.new_team()
    timed_import(api, as_file(memories), len(memories))
    recall_ms(api, "warm")
    service.wait_for_workers()


def as_file(memories: list[dict[str, Any]]) -> bytes:
    return "".join(json.dumps(one) + "\n" for one in memories).encode()


def measure(count: int, with_graph: bool) -> dict[str, float]:
    teams = [corpora.team(path) for path in corpora.TEAMS]
    memories = list(synthetic.memories(teams, count, seed=count))
    queries = [" ".join(one["text"].split()[:8]) for one in teams[0].memories]
    # As the import encodes them, so that the two rates are of the same work.
    texts = [f"{one['entity']}: {one['text']}".removeprefix(": ") for one in memories[:ENCODED]]
    with running_service() as service:
        warm_up(service, memories[:20])
        api = service.new_team()
        asker = Api(api.port, api.key)

        def ask(number: int) -> float:
            return recall_ms(asker, queries[number % len(queries)])

        def weigh(_: int) -> tuple[float, float]:
            return service.megabytes("serve"), service.megabytes("worker")

        before = encoder_rate(texts)
        with sampling(weigh, 1) as sizes, sampling(ask, SECONDS_BETWEEN_RECALLS) as during:
            seconds = timed_import(api, as_file(memories), count)
        if not with_graph:
            drop_linking()
        service.settle()
        encoder = (before + encoder_rate(texts)) / 2
        at_rest = [ask(number) for number in range(RECALLS_AT_REST)]
        with sampling(weigh, 0.5) as exporting:
            export_seconds, export = timed_export(api)
        figures = {
            "import, s": seconds,
            "import, ms a memory": 1000 * seconds / count,
            "import, memories/s": count / seconds,
            "encoder alone, texts/s": encoder,
            "import, % of the encoder's rate": 100 * count / seconds / encoder,
            "web process while importing, peak MB": max(web for web, _ in sizes),
            "worker while importing, peak MB": max(worker for _, worker in sizes),
            **percentiles("recall while importing", during),
            **percentiles("recall at rest", at_rest),
            "export, ms a memory": 1000 * export_seconds / count,
            "export, MiB": len(export) / 2**20,
            "web process while exporting, peak MB": max(web for web, _ in exporting),
        }
        if with_graph:
            figures["import of that export, s"] = timed_import(service.new_team(), export, count)
    return figures


def drop_linking() -> None:
    """Joining the memories to the graph follows an import, and takes far longer than it."""
    from memory.models import UnlinkedEngram

    UnlinkedEngram.objects.all().delete()


def percentiles(name: str, times: list[float]) -> dict[str, float]:
    cuts = quantiles(times * 2, n=20, method="inclusive")
    return {f"{name}, median ms": cuts[9], f"{name}, p95 ms": cuts[18]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[5_000, 50_000])
    parser.add_argument(
        "--graph", action="store_true", help="Wait for the graph, and import the export too."
    )
    parser.add_argument("--one", type=int, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.one:
        print(json.dumps(measure(options.one, options.graph)))
        return
    # A process can set Django up against only one service.
    command = [sys.executable, "-m", "benchmarks.importing", *["--graph"] * options.graph, "--one"]
    outputs = (subprocess.check_output([*command, str(size)]) for size in options.sizes)
    columns = [json.loads(output.splitlines()[-1]) for output in outputs]
    print("| Memories |", *(f"{size:,} |" for size in options.sizes), "Last ÷ first |")
    print("|---" * (len(columns) + 2) + "|")
    for name, first in columns[0].items():
        cells = (f"{column[name]:,.1f} |" for column in columns)
        print(f"| {name} |", *cells, f"{columns[-1][name] / first:.2f} |")


if __name__ == "__main__":
    main()

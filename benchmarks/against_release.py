"""This checkout's speed beside a release's, each under its own `teamlore up`, called in turns.

python -m benchmarks.against_release RELEASE_PYTHON DATA_FOLDER [--sizes 500 10000] [--keep FOLDER]

The release is filled with real texts, and the checkout opens a copy of its data.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks import real_texts
from benchmarks.recall_speed import timed
from benchmarks.service import Api, Service, up
from teamlore.local.directory import DataDirectory
from teamlore.local.servers import connect_as_superuser

Call = Callable[[Api, str], object]
CALLS, BLOCK, WARM_UP = 160, 10, 40
CLIENTS, ROUNDS = 8, 4
_BACKGROUND_WORK = """
    SELECT FROM memory_unlinkedengram UNION ALL
    SELECT FROM memory_indexstate s WHERE to_jsonb(s) ->> 'terms_version' = '0' LIMIT 1
"""


@dataclass(frozen=True)
class Side:
    python: str
    directory: DataDirectory
    service: Service

    def fill(self, texts: Sequence[str]) -> None:
        api = Api(self.service.port, self._new_key())
        api.remember_all([{"text": text} for text in texts])
        self._key_file(len(texts)).write_text(api.key)

    def team_of(self, size: int) -> Api:
        return Api(self.service.port, self._key_file(size).read_text())

    def settle(self, *, vacuum: bool = False) -> None:
        with connect_as_superuser(self.directory, "teamlore") as database:
            while database.execute(_BACKGROUND_WORK).rowcount:
                time.sleep(0.1)
            if vacuum:
                database.execute("VACUUM ANALYZE")

    def _key_file(self, size: int) -> Path:
        return self.directory.path / f"key-of-{size}"

    def _new_key(self) -> str:
        command = ["createteam", "Benchmark", "--owner=owner@example.com", "--plan=unlimited"]
        environment = os.environ | {"TEAMLORE_DATA_DIR": str(self.directory.path)}
        printed = subprocess.check_output(
            [self.python, "-m", "teamlore", *command, "--json"], env=environment, cwd="/"
        )
        return json.loads(printed)["api_key"]


def recall(api: Api, query: str) -> object:
    return api.post("/recall", query=query)


def recall_over_mcp(api: Api, query: str) -> object:
    return api.call_tool("recall", query=query)


def brief(api: Api, task: str) -> object:
    return api.post("/briefing", task=task)


def write(api: Api, text: str) -> object:
    return api.post("/memories", text=text)


def in_turns(apis: dict[Side, Api], call: Call, inputs: Sequence[str]) -> list[float]:
    """Median milliseconds. A write's background work ends before the other side's turn."""
    seconds: dict[Side, list[float]] = {side: [] for side in apis}
    for start in range(0, WARM_UP + CALLS, BLOCK):
        for side, api in apis.items():
            seconds[side] += timed(partial(call, api), inputs[start:][:BLOCK])
            if call is write:
                side.settle()
    return [1000 * median(taken[WARM_UP:]) for taken in seconds.values()]


def recalls_a_second(apis: dict[Side, Api], queries: Sequence[str]) -> list[float]:
    """The first round warms every process up, and is not counted."""

    def client(api: Api, own: Sequence[str]) -> None:
        connected = Api(api.port, api.key)
        for query in own:
            recall(connected, query)

    rates: dict[Side, list[float]] = {side: [] for side in apis}
    with ThreadPoolExecutor(CLIENTS) as pool:
        for start in range(0, (ROUNDS + 1) * CALLS, CALLS):
            shares = [queries[start:][:CALLS][place::CLIENTS] for place in range(CLIENTS)]
            for side, api in apis.items():
                started = time.perf_counter()
                list(pool.map(client, [api] * CLIENTS, shares))
                rates[side].append(CALLS / (time.perf_counter() - started))
    return [median(rounds[1:]) for rounds in rates.values()]


def compare(sides: Sequence[Side], folder: Path, size: int) -> None:
    texts, queries = real_texts.statements(folder), real_texts.questions(folder)
    apis = {side: side.team_of(size) for side in sides}
    for side in sides:
        side.settle(vacuum=True)
    print(f"\n{size:,} memories: the release, this checkout, and their ratio")
    _show("Recall over REST, ms", in_turns(apis, recall, queries))
    _show("Recall over MCP, ms", in_turns(apis, recall_over_mcp, queries[200:]))
    _show("Briefing with a task, ms", in_turns(apis, brief, real_texts.tasks(folder)))
    _show(f"Recalls a second, {CLIENTS} clients", recalls_a_second(apis, queries[400:]))
    unwritten = random.sample(texts[size:], WARM_UP + CALLS)  # Others in each run on kept data.
    _show("Writing a statement, ms", in_turns(apis, write, unwritten))


def _show(name: str, figures: Sequence[float]) -> None:
    before, now = figures
    print(f"  {name:32} {before:6.1f} {now:6.1f} {now / before:5.2f}", flush=True)


@contextmanager
def _running(python: str, folder: Path) -> Iterator[Side]:
    directory = DataDirectory(folder.resolve())
    with up(directory, python) as service:
        yield Side(python, directory, service)


def _fill(python: str, folder: Path, data: Path, sizes: Sequence[int]) -> None:
    with _running(python, folder / "release") as release:
        for size in sizes:
            release.fill(real_texts.statements(data)[:size])
        release.settle()
    subprocess.run(["cp", "-a", folder / "release", folder / "checkout"], check=True)
    DataDirectory(folder / "checkout").recorded_settings.unlink()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release_python", help="A Python in which the release is installed.")
    parser.add_argument("data", type=Path, help="With sosum, summaries, tasks and locomo.json.")
    parser.add_argument("--sizes", type=int, nargs="+", default=[500, 10_000])
    parser.add_argument(
        "--keep", type=Path, help="Filling is slow, so keep the data for next time."
    )
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="teamlore-benchmark-") as temporary:
        Path(temporary).chmod(0o755)  # As root, Postgres runs as another user.
        folder = arguments.keep or Path(temporary)
        if not (folder / "checkout").exists():
            _fill(arguments.release_python, folder, arguments.data, arguments.sizes)
        with (
            _running(arguments.release_python, folder / "release") as release,
            _running(sys.executable, folder / "checkout") as checkout,
        ):
            for size in arguments.sizes:
                compare([release, checkout], arguments.data, size)


if __name__ == "__main__":
    main()

"""One team of a million memories beside a thousand small ones, against a tenth of that size.

python -m benchmarks.million DATA_FOLDER [--memories 1000000] [--teams 1000] [--keep FOLDER]

Before each growth the whole service is copied, so that every size can be timed in turns.
"""

import argparse
import json
import multiprocessing
import os
import re
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from statistics import mean
from typing import TypeVar
from unittest import mock

import django

from benchmarks import real_texts
from benchmarks.recall_speed import in_turns
from benchmarks.service import Api, copy_data, running_service, up
from teamlore.local.directory import DataDirectory
from teamlore.local.servers import connect_as_superuser

T = TypeVar("T")
STATEMENTS = 5000
SMALL = 100
CHECKED_QUERIES = 60
STATES = ("alone", "tenth", "whole")


def fill(folder: Path, data: Path, memories: int, teams: int) -> None:
    """Leaves a data directory for each of `STATES`, and the keys."""
    with running_service() as service:
        from accounts.models import Team
        from benchmarks.seeding import seeder

        def keep(state: str) -> None:
            Team.objects.update(maintained_at="2100-01-01T00:00Z")  # It is timed by itself.
            service.settle()
            copy_data(DataDirectory(folder / state))
            print(f"Seeded: {state}, after {time.monotonic() - started:.0f} s", flush=True)

        started, small, large = time.monotonic(), service.new_team(), service.new_team()
        with seeder(real_texts.statements(data)[:STATEMENTS]) as seed:
            seed.add([small], SMALL)
            keep("alone")
            seed.add([service.new_team() for _ in range(teams - 1)], SMALL)
            seed.add([large], memories // 10)
            keep("tenth")
            seed.add([large], memories - memories // 10)
            keep("whole")
    (folder / "keys.json").write_text(json.dumps([small.key, large.key]))


def top_ten(api: Api, queries: Sequence[str]) -> list[dict[str, float]]:
    answers = (api.post("/recall", query=query, min_score=0)["results"] for query in queries)
    return [{one["id"]: one["score"] for one in answer} for answer in answers]


def exact_top_ten(key: str, queries: Sequence[str]) -> list[dict[str, float]]:
    """The same ranking, with every vector scanned and every posting read."""
    from accounts.authentication import authenticate
    from memory.recall import RecallRequest, recall
    from memory.search import keywords, vectors

    principal = authenticate(f"Bearer {key}")
    with (
        mock.patch.object(vectors, "EXACT_UP_TO", 10**9),
        mock.patch.multiple(keywords, POSTINGS_PER_TERM=10**9, POSTINGS_PER_QUERY=10**9),
    ):
        answers = [recall(principal, RecallRequest(query=one, min_score=0)) for one in queries]
    return [{str(one.id): one.score for one in answer.results} for answer in answers]


def chore(name: str, key: str) -> str:
    from accounts import teams
    from accounts.authentication import authenticate
    from accounts.models import Setback, Team
    from ingest.exporting import ExportRequest, export
    from ingest.workers.maintenance import maintain

    owner = authenticate(f"Bearer {key}")
    team = Team.objects.filter(id=owner.team_id)
    started, before = time.perf_counter(), _peak_megabytes()
    if name == "Export":
        sum(map(len, export(owner, ExportRequest()).parts))
    elif name == "Deleting the team":
        teams.delete_team(owner, teams.TeamDeletion(confirm=team.get().slug))
        maintain(owner.team_id)
        assert not team.exists()
    else:
        maintain(owner.team_id)
    assert not Setback.objects.exists()
    return f"{time.perf_counter() - started:.1f} s, {_peak_megabytes() - before:.0f} MB added"


def _peak_megabytes() -> float:
    [kilobytes] = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return int(kilobytes) / 1024


def inside(folder: Path, work: Callable[..., T], *arguments: object) -> T:
    """In a new process, on the service that runs in the folder."""
    os.environ["TEAMLORE_DATA_DIR"] = str(folder)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), django.setup) as process:
        return process.submit(work, *arguments).result()


def compare(folder: Path, ports: dict[str, int], queries: Sequence[str]) -> None:
    small, large = json.loads((folder / "keys.json").read_text())
    apis = {f"Small team, {state}": Api(ports[state], small) for state in ("alone", "whole")}
    is_same = len({str(top_ten(api, queries[:100])) for api in apis.values()}) == 1
    print(f"The small team has the same results beside the others: {is_same}")
    for state in STATES[1:]:
        api = apis[f"Large team, {state}"] = Api(ports[state], large)
        checked = queries[-CHECKED_QUERIES:]
        exact = inside(folder / state, exact_top_ten, large, checked)
        pairs = list(zip(exact, top_ten(api, checked), strict=True))
        same = mean(one in served for best, served in pairs for one in best)
        good = mean(one >= min(best.values()) for best, served in pairs for one in served.values())
        print(f"Large team, {state}: {same:.3f} of an exact top ten; {good:.3f} score as high")
    inside(folder / "alone", _time, {name: (a.port, a.key) for name, a in apis.items()}, queries)


def _time(teams: dict[str, tuple[int, str]], queries: Sequence[str]) -> None:
    in_turns({name: Api(*team) for name, team in teams.items()}, queries)


def chores(folder: Path, *, delete: bool) -> None:
    _, large = json.loads((folder / "keys.json").read_text())
    names = ["Export", "The day's first hourly run", "A later hourly run"]
    for name in names + ["Deleting the team"] * delete:
        for state in STATES[1:]:
            print(f"{name}, {state}: {inside(folder / state, chore, name, large)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="With sosum, summaries, tasks and locomo.json.")
    parser.add_argument("--memories", type=int, default=1_000_000)
    parser.add_argument("--teams", type=int, default=1000)
    parser.add_argument("--keep", type=Path, help="Keep the data for next time, and delete none.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="teamlore-benchmark-") as name, ExitStack() as stack:
        folder = (options.keep or Path(name)).resolve()
        folder.mkdir(exist_ok=True)
        folder.chmod(0o755)  # As root, Postgres runs as another user.
        if not (folder / "keys.json").exists():
            fill(folder, options.data, options.memories, options.teams)
        ports = {}
        for state in STATES:
            directory = DataDirectory(folder / state)
            ports[state] = stack.enter_context(up(directory)).port
            with connect_as_superuser(directory, "teamlore") as database:
                [(size,)] = database.execute("SELECT pg_database_size('teamlore') / 1e9")
            print(f"The database, {state}: {size:.2f} GB", flush=True)
        compare(folder, ports, real_texts.questions(options.data))
        chores(folder, delete=not options.keep)


if __name__ == "__main__":
    main()

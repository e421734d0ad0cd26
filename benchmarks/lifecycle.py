"""A simulated year with and without the lifecycle, and the time of a sweep.

python -m benchmarks.lifecycle [--plot FILE]
"""

import argparse
import time
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import time_machine

from benchmarks import corpora, plots, synthetic
from benchmarks.service import Service, running_service

SEEDS = (1, 2, 3)

_AGED_MEMORIES = """
    INSERT INTO memory_engram SELECT (jsonb_populate_record(e, jsonb_build_object(
        'id', nextval(pg_get_serial_sequence('memory_engram', 'id')), 'uuid', gen_random_uuid(),
        'recorded_at', e.recorded_at - n %% 180 * interval '1 day',
        'learned_at', e.learned_at - n %% 180 * interval '1 day'
    ))).* FROM memory_engram e, generate_series(1, %s) n
"""


def year(service: Service, plot: Path | None) -> None:
    from benchmarks import simulation

    shares = {
        name: np.mean([simulation.run(service.new_team(), arm, seed) for seed in SEEDS], axis=0)
        for name, arm in simulation.ARMS.items()
    }
    for name, weeks in shares.items():
        useful, stale = weeks[-13:].mean(axis=0)
        print(f"{name}, last quarter: {useful:.1%} useful, {stale:.1%} stale", flush=True)
    if plot:
        plots.year(shares, plot)


def sweep(service: Service, sources: Sequence[corpora.Corpus], size: int) -> None:
    """1,000 real memories, copied without their vectors and aged by up to 180 days."""
    from accounts.authentication import authenticate
    from accounts.base import sql
    from accounts.tenancy import enter_team
    from ingest.workers import maintenance
    from memory.lifecycle import decay
    from memory.models import Engram, Namespace, Strength

    def seconds() -> float:
        started = time.perf_counter()
        maintenance.maintain(team_id)
        return time.perf_counter() - started

    api = service.new_team()
    team_id = authenticate(f"Bearer {api.key}").team_id
    api.remember_all(list(synthetic.memories(sources, 1000, seed=3)))
    service.settle()
    print(f"First sweep of 1,000 new memories, which consolidation examines: {seconds():.2f} s")
    with enter_team(team_id):
        sql.execute(_AGED_MEMORIES, [size // 1000 - 1])
        namespace = Namespace.objects.get()
    service.settle()
    decay.run(team_id, [namespace.id])
    with enter_team(team_id):
        Strength.objects.update(examined_version=1)
        assert Engram.objects.count() == size
    for query in sources[0].questions:
        api.post("/recall", query=query.query)
    service.settle()
    with time_machine.travel(datetime.now(UTC) + timedelta(days=1)):
        print(f"{size:,} memories: the next day's sweep {seconds():.2f} s", end="")
        print(f", and again that day {seconds():.2f} s", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plot", type=Path)
    arguments = parser.parse_args()
    with running_service() as service:
        for size in (10_000, 100_000):
            sweep(service, [corpora.team(path) for path in corpora.TEAMS], size)
        year(service, arguments.plot)


if __name__ == "__main__":
    main()

"""Upgrade from a release under traffic, as docs/upgrading.md says to, and count failed requests.

python -m benchmarks.upgrade PYTHON, which has that release installed
"""

import argparse
import asyncio
import os
import sys
import time

from benchmarks.agents import Agent, Traffic, audit
from benchmarks.cluster import (
    PATIENCE_SECONDS,
    WEBS,
    WORKERS,
    Cluster,
    Stores,
    add_arguments,
    conclude,
    running_cluster,
)

TEAMS = 3
PAUSE_SECONDS = 0.3
SETTLE_SECONDS = 15


async def upgrade(cluster: Cluster, traffic: Traffic) -> None:
    def note(step: str) -> None:
        print(f"{step}: answers so far by status {dict(traffic.statuses)}", flush=True)

    await asyncio.sleep(SETTLE_SECONDS)
    note("The release alone")
    for name in ("beat", *WORKERS):
        await asyncio.to_thread(cluster.children[name].stop)
    cluster.python = sys.executable
    await asyncio.to_thread(cluster.run, "prepare")
    note("Migrated")
    await asyncio.gather(*(asyncio.to_thread(cluster.start, name) for name in ("beat", *WORKERS)))
    note("New workers")
    for name, port in zip(WEBS, cluster.ports, strict=True):
        traffic.ports.remove(port)  # As a load balancer does. What is under way goes on.
        await asyncio.to_thread(cluster.children[name].stop)
        await asyncio.to_thread(cluster.start, name)
        traffic.ports.append(port)
        await asyncio.sleep(SETTLE_SECONDS)
        note(f"New {name}")


async def run(cluster: Cluster, agents: list[Agent], traffic: Traffic) -> None:
    stop = asyncio.Event()
    async with asyncio.TaskGroup() as group:
        for agent in agents:
            group.create_task(agent.work(stop, PAUSE_SECONDS))
        await upgrade(cluster, traffic)
        stop.set()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", type=os.path.abspath)
    add_arguments(parser)
    options = parser.parse_args()
    with running_cluster(options, Stores, options.python) as cluster:
        traffic = Traffic(list(cluster.ports))
        agents = [Agent(cluster, number, traffic) for number in range(1, TEAMS + 1)]
        asyncio.run(run(cluster, agents, traffic))
        print(f"The longest request took {traffic.longest_wait(0, time.monotonic()):.1f} s")
        caught_up = cluster.wait_until_idle(PATIENCE_SECONDS)
        guarantees = audit(cluster, agents) | {
            "the new processes caught up": caught_up and not cluster.dead(),
            "no request failed": set(traffic.statuses) <= {200, 201, 202},
        }
    conclude(guarantees)


if __name__ == "__main__":
    main()

"""Break parts of the service under traffic, and check that nothing acknowledged is lost or doubled.

python -m benchmarks.faults [--faults 200] [--seed 1], with `patroni` and `etcd` on the PATH
"""

import argparse
import asyncio
import json
import os
import random
import signal
import threading
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from math import inf
from statistics import median

from benchmarks.agents import Agent, Traffic, audit
from benchmarks.cluster import (
    PATIENCE_SECONDS,
    WEBS,
    WORKERS,
    Cluster,
    add_arguments,
    conclude,
    running_cluster,
    signal_family,
    wait_until,
)
from benchmarks.replication import Node, Replicated
from benchmarks.traffic import NO_ANSWER

TEAMS = 2
PAUSE_SECONDS = 0.8
EVENTS = ("memory.added", "memory.retired", "job.ended")


class Faults:
    """Each breaks one thing, and then undoes what an operator would have to.

    The next may begin while a process is still starting, or a node is still rejoining.
    """

    def __init__(self, cluster: Cluster[Replicated], choose: random.Random) -> None:
        self.cluster, self.stores, self.choose = cluster, cluster.stores, choose
        self.starting: dict[str, asyncio.Task[None]] = {}
        self.ended: list[tuple[str, float]] = []
        """Each one's kind, and when the service had resumed after it."""
        self.kinds: dict[str, tuple[int, Callable[[], Awaitable[None]]]] = {
            "connections cut": (20, self.cut),
            "commits unanswered": (20, self.lose_commits),
            "connections delayed": (30, self.delay),
            "Redis wiped": (30, self.wipe_redis),
            "web killed": (20, lambda: self.kill(WEBS)),
            "worker killed": (20, lambda: self.kill(WORKERS)),
            "beat killed": (16, lambda: self.kill(("beat",))),
            "primary switched over": (12, self.switch_over),
            "primary's Postgres killed": (12, self.kill_postgres),
            "primary's machine killed": (7, self.kill_primary),
            "primary frozen": (7, self.freeze_primary),
            "standby killed": (6, self.kill_standby),
        }
        """With how many of 200 are of that kind."""

    def plan(self, count: int) -> list[str]:
        """Each kind is spread evenly, and a short run has them all."""
        places = [
            (turn and (turn + self.choose.random() - 0.5) / share, self.choose.random(), kind)
            for kind, (share, _) in self.kinds.items()
            for turn in range(share * (count // 201 + 1))
        ]
        return [kind for *_, kind in sorted(places)][:count]

    async def cut(self) -> None:
        for _ in range(3):
            for proxy in self.stores.proxies:
                proxy.cut()
            await asyncio.sleep(self.choose.uniform(0.1, 0.5))

    async def lose_commits(self) -> None:
        await self._for_a_while("lost_commits", 0.5)

    async def delay(self) -> None:
        await self._for_a_while("delay", self.choose.choice([0.05, 0.3, 1.5]))

    async def wipe_redis(self) -> None:
        await self._kill("Redis")
        await asyncio.sleep(self.choose.uniform(0, 2))
        self.cluster.children["Redis"].start()  # It saves nothing, so it comes back empty.

    async def kill(self, names: tuple[str, ...]) -> None:
        await asyncio.gather(*(self.starting[one] for one in names if one in self.starting))
        name = self.choose.choice(names)
        await self._kill(name)
        self.starting[name] = asyncio.create_task(asyncio.to_thread(self.cluster.start, name))

    async def switch_over(self) -> None:
        primary, standby = await self._pair()
        await asyncio.to_thread(self.stores.switch_over, primary, standby)
        await _promotion_of(standby)

    async def kill_postgres(self) -> None:
        primary, standby = await self._pair()
        primary.signal(signal.SIGKILL, patroni_too=False)
        await _promotion_of(standby)

    async def kill_primary(self) -> None:
        primary, standby = await self._pair()
        primary.signal(signal.SIGKILL)
        await _promotion_of(standby)
        await _restart(primary)

    async def freeze_primary(self) -> None:
        """It stays frozen until the service works without it, and wakes thinking that it leads."""
        primary, standby = await self._pair()
        primary.signal(signal.SIGSTOP)
        try:
            await _promotion_of(standby)
            for name in set(WEBS) - {one for one, task in self.starting.items() if not task.done()}:
                await asyncio.to_thread(wait_until, partial(self.cluster.is_up, name), name)
        finally:
            primary.signal(signal.SIGCONT)

    async def kill_standby(self) -> None:
        _, standby = await self._pair()
        standby.signal(signal.SIGKILL)
        await asyncio.sleep(self.choose.uniform(2, 6))
        await _restart(standby)

    async def _pair(self) -> tuple[Node, Node]:
        return await asyncio.to_thread(self.stores.pair)

    async def _kill(self, name: str) -> None:
        child = self.cluster.children[name]
        if child.process is None or child.has_ended:
            raise RuntimeError(f"{name} had died of an earlier fault.")
        signal_family(child.process.pid, signal.SIGKILL)
        await asyncio.to_thread(child.stop)

    async def _for_a_while(self, setting: str, value: float) -> None:
        for proxy in self.stores.proxies:
            setattr(proxy, setting, value)
        await asyncio.sleep(self.choose.uniform(1.5, 3))
        for proxy in self.stores.proxies:
            setattr(proxy, setting, 0)


async def _promotion_of(node: Node) -> None:
    await asyncio.to_thread(wait_until, lambda: node.says("/primary"), "a failover")


async def _restart(node: Node) -> None:
    await asyncio.to_thread(node.patroni.stop)
    node.patroni.start()


class Receiver(ThreadingHTTPServer):
    """Takes every team's webhook events."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Hook)
        self.arrivals: dict[tuple[str, str], list[str]] = defaultdict(list)
        """For each type of event and what it is about, the `webhook-id` of each arrival."""
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def audit(self, agents: list[Agent]) -> dict[str, bool]:
        expected = {
            (event, one)
            for agent in agents
            for event, ids in zip(EVENTS, (agent.written, agent.forgotten, agent.jobs), strict=True)
            for one in ids
        }
        with suppress(TimeoutError):
            wait_until(lambda: expected <= set(self.arrivals), "the webhooks")
        arrived = [self.arrivals[one] for one in expected & set(self.arrivals)]
        print(
            f"Webhook events: {len(expected):,} due, {len(arrived):,} arrived, "
            f"{sum(len(ids) > 1 for ids in arrived)} more than once"
        )
        return {
            "every webhook event arrived": len(arrived) == len(expected),
            "an event that came again had the same id": all(len(set(ids)) == 1 for ids in arrived),
        }


class _Hook(BaseHTTPRequestHandler):
    server: Receiver

    def do_POST(self) -> None:
        with suppress(OSError, ValueError):  # Its sender was killed.
            event = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            self.server.arrivals[event["type"], event["data"]["id"]].append(
                self.headers["webhook-id"]
            )
            self.send_response(204)
            self.end_headers()

    def log_message(self, *arguments: object) -> None:
        pass


async def resume(prober: Agent) -> None:
    """Until a write is taken, and a new job is done."""
    async with asyncio.timeout(PATIENCE_SECONDS):
        await prober.write()
        job = await prober.ingest(chunks=1)
        while not await prober.is_completed(job):
            await asyncio.sleep(0.4)


async def run(
    faults: Faults, agents: list[Agent], receiver: Receiver, options: argparse.Namespace
) -> bool:
    """Whether the service resumed after every fault."""
    stop, started = asyncio.Event(), time.monotonic()
    webhook = {"url": f"http://127.0.0.1:{receiver.server_port}", "events": EVENTS}
    for agent in agents:
        await agent.rest("POST", "/webhooks", webhook)
    prober, *others = agents
    async with asyncio.TaskGroup() as traffic:
        for agent in others:
            traffic.create_task(agent.work(stop, PAUSE_SECONDS))
        try:
            for kind in faults.plan(options.faults):
                if time.monotonic() - started < 60 * options.minutes:
                    await inflict(faults, kind, prober)
            await asyncio.gather(*faults.starting.values())
        except (TimeoutError, RuntimeError) as error:  # What was acknowledged is still checked.
            print(f"Stopped: {error!r}")
            return False
        finally:
            stop.set()
    return True


async def inflict(faults: Faults, kind: str, prober: Agent) -> None:
    await asyncio.sleep(faults.choose.uniform(0, 0.5))
    began = time.monotonic()
    await faults.kinds[kind][1]()
    await resume(prober)
    await prober.traffic.caught_up()
    faults.ended.append((kind, time.monotonic()))
    waited, took = prober.traffic.longest_wait(began, inf), time.monotonic() - began
    state = f"waited {waited:.1f} s of {took:.0f}, at load {os.getloadavg()[0]:.0f}"
    print(f"{len(faults.ended):3}  {kind}: {state}", flush=True)


def report(ended: list[tuple[str, float]], traffic: Traffic) -> None:
    outages, since = defaultdict(list), 0.0
    for kind, until in ended:
        outages[kind].append(traffic.longest_wait(since, until))
        since = until
    print(f"\n{len(ended)} faults. The longest that a request waited in each, retries included:")
    for kind, seconds in sorted(outages.items()):
        print(
            f"{len(seconds):3}  {kind}: median {median(seconds):.1f} s, most {max(seconds):.1f} s"
        )
    print(f"Answers by status, where 0 is none: {dict(sorted(traffic.statuses.items()))}")


def all_workers_work(cluster: Cluster) -> bool:
    """One that never found Redis again would hide behind the other."""
    before = {name: cluster.metric(name, "teamlore_tasks_total") for name in WORKERS}
    for _ in range(PATIENCE_SECONDS):
        if all(cluster.metric(name, "teamlore_tasks_total") > n for name, n in before.items()):
            return True
        time.sleep(1)
    return False


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=200)
    parser.add_argument("--minutes", type=float, default=inf, help="Begin no fault after this.")
    parser.add_argument("--seed", type=int, default=1)
    add_arguments(parser)
    options = parser.parse_args()
    with running_cluster(options, Replicated) as cluster, Receiver() as receiver:
        traffic, faults = Traffic(cluster.ports), Faults(cluster, random.Random(options.seed))
        agents = [Agent(cluster, number, traffic) for number in range(1, TEAMS + 2)]
        has_resumed = asyncio.run(run(faults, agents, receiver, options))
        report(faults.ended, traffic)
        caught_up = cluster.wait_until_idle(PATIENCE_SECONDS) and all_workers_work(cluster)
        guarantees = audit(cluster, agents) | receiver.audit(agents)
        guarantees["the service recovered by itself"] = (
            has_resumed and caught_up and not cluster.dead()
        )
        is_honest = set(traffic.statuses) <= {200, 201, 202, 503, NO_ANSWER}
        guarantees["a request that failed got a 503 or no answer"] = is_honest
        receiver.shutdown()
    conclude(guarantees)


if __name__ == "__main__":
    main()

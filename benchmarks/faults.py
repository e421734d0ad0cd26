"""Kill parts of the service under traffic, and check that nothing acknowledged is lost or doubled.

python -m benchmarks.faults [--faults 50] [--seed 1]
"""

import argparse
import asyncio
import os
import random
import signal
import subprocess
import time
import uuid
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.cluster import WEBS, WORKERS, Cluster, conclude, running_cluster
from benchmarks.traffic import NO_ANSWER, Answer, Client

TEAMS = 4
TARGETS = {"worker": WORKERS, "web": WEBS, "Redis": ("Redis",), "Postgres": ("PostgreSQL",)}
RECOVERY_SECONDS = 60
CHUNKS = 3
_FILLER = "I looked at the logs again this morning. " * 60


class Agent:
    """Works for one team. It tries each request on both web processes in turn until one answers,
    and notes what was acknowledged."""

    def __init__(self, cluster: Cluster, number: int, statuses: Counter[int]) -> None:
        self.key, self.statuses = cluster.new_key(number), statuses
        self.clients = [Client(port) for port in cluster.ports]
        self.random, self.count = random.Random(number), number * 1_000_000
        self.written: dict[str, str] = {}
        self.forgotten: set[str] = set()
        self.jobs: dict[str, list[str]] = {}

    async def work(self, stop: asyncio.Event) -> None:
        actions = [self.write, self.write_by_mcp, self.write_batch, self.forget, self.recall]
        while not stop.is_set():
            await self.random.choices([*actions, self.feed], [4, 4, 1, 1, 6, 1])[0]()
            await asyncio.sleep(0.2)

    async def write(self) -> None:
        text = self._fact()
        self.written[(await self.rest("POST", "/memories", {"text": text}))["id"]] = text

    async def write_by_mcp(self) -> None:
        text = self._fact()
        self.written[(await self._tool("remember", text=text))["id"]] = text

    async def write_batch(self) -> None:
        texts = [self._fact() for _ in range(5)]
        batch = {"memories": [{"text": text} for text in texts]}
        results = (await self.rest("POST", "/memories/batch", batch))["results"]
        self.written |= {one["id"]: text for one, text in zip(results, texts, strict=True)}

    async def forget(self) -> None:
        if kept := [one for one in self.written if one not in self.forgotten]:
            chosen = self.random.choice(kept)
            self.forgotten.add((await self.rest("DELETE", f"/memories/{chosen}"))["id"])

    async def recall(self) -> None:
        await self._tool("recall", query="which rack holds the shard?")

    async def feed(self) -> None:
        """One job at a time, so that a slow machine builds up no backlog."""
        if not self.jobs or await self.is_completed(next(reversed(self.jobs))):
            await self.ingest()

    async def is_completed(self, job: str) -> bool:
        return (await self.rest("GET", f"/jobs/{job}"))["status"] == "completed"

    async def ingest(self, chunks: int = CHUNKS) -> str:
        facts = [f"We decided that service {self._next()} runs on port 80." for _ in range(chunks)]
        text = "\n\n".join(f"# Part {n}\n\n{fact} {_FILLER}" for n, fact in enumerate(facts))
        job = (await self.rest("POST", "/ingest", {"text": text}))["id"]
        self.jobs[job] = facts
        return job

    async def rest(self, method: str, path: str, body: Any = None) -> Any:
        once = uuid.uuid4().hex
        return await self._insist(lambda client: client.rest(self.key, method, path, body, once))

    async def _tool(self, name: str, **arguments: Any) -> Any:
        return await self._insist(lambda client: client.call(self.key, "MCP", name, arguments))

    async def _insist(self, send: Callable[[Client], Awaitable[Answer]]) -> Any:
        deadline = time.monotonic() + 2 * RECOVERY_SECONDS
        while time.monotonic() < deadline:
            self.clients.reverse()
            answer = await send(self.clients[0])
            self.statuses[answer.status] += 1
            if answer.ok:
                return answer.json()
            await asyncio.sleep(0.1)
        raise SystemExit(f"FAILED: a request never succeeded ({answer.status} {answer.body})")

    def _fact(self) -> str:
        return f"Shard {self._next()} lives in rack {self.random.randrange(40)}."

    def _next(self) -> int:
        self.count += 1
        return self.count


async def inflict(cluster: Cluster, name: str, down_seconds: float, prober: Agent) -> float:
    """Returns the seconds from the restart until all processes are up and a new job is done."""
    child = cluster.children[name]
    for pid in _family(child.process.pid):
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    await asyncio.to_thread(child.stop)
    await asyncio.sleep(down_seconds)
    child.start()  # Redis saves nothing, so it comes back empty.
    started = time.monotonic()
    try:
        async with asyncio.timeout(RECOVERY_SECONDS):
            for each in (name, *WEBS):
                while not await asyncio.to_thread(cluster.is_up, each):
                    await asyncio.sleep(0.1)
            job = await prober.ingest(chunks=1)
            while not await prober.is_completed(job):
                await asyncio.sleep(0.1)
    except TimeoutError:
        raise SystemExit(
            f"FAILED: no recovery from killing {name}; dead: {cluster.dead()}"
        ) from None
    return time.monotonic() - started


def _family(pid: int) -> list[int]:
    """With its children, so that Postgres's backends get no chance to finish either."""
    listing = subprocess.check_output(["ps", "-A", "-o", "ppid=,pid="], text=True)
    rows = (map(int, line.split()) for line in listing.splitlines())
    return [pid, *(child for parent, child in rows if parent == pid)]


def all_workers_work(cluster: Cluster) -> bool:
    """One that never found Redis again would hide behind the other."""
    before = {name: cluster.metric(name, "teamlore_tasks_total") for name in WORKERS}
    for _ in range(RECOVERY_SECONDS):
        if all(cluster.metric(name, "teamlore_tasks_total") > n for name, n in before.items()):
            return True
        time.sleep(1)
    return False


def audit(cluster: Cluster, agents: list[Agent]) -> dict[str, bool]:
    """Compare what was acknowledged with the tables themselves."""
    with cluster.database() as database:
        rows = database.execute("SELECT uuid::text, text, status FROM memory_engram").fetchall()
        jobs = database.execute(
            "SELECT d.uuid::text, j.status, j.attempts FROM ingest_job j "
            "JOIN memory_document d ON d.id = j.document_id"
        ).fetchall()
        [(completions, unindexed)] = database.execute(
            "SELECT (SELECT sum(epoch) FROM accounts_team), (SELECT count(*) FROM memory_engram e "
            "WHERE status = 'active' "
            "AND NOT EXISTS (SELECT FROM memory_embedding WHERE engram_id = e.id))"
        )
    stored, copies = set(rows), Counter(text for _, text, _ in rows)
    expected = {
        (one, text, "forgotten" if one in agent.forgotten else "active")
        for agent in agents
        for one, text in agent.written.items()
    }
    submitted = {job: facts for agent in agents for job, facts in agent.jobs.items()}
    extracted = [fact for facts in submitted.values() for fact in facts]
    lost, doubled = len(expected - stored), sum(copies[text] > 1 for _, text, _ in expected)
    completed = {job for job, status, _ in jobs if status == "completed"}
    once = sum(copies[fact] == 1 for fact in extracted)
    print(f"Writes: {len(expected):,} acknowledged, {lost} lost, {doubled} doubled")
    print(
        f"Jobs: {len(submitted):,} acknowledged, {len(completed):,} completed, {completions:,} "
        f"completions counted, {sum(tries > 1 for *_, tries in jobs)} taken up again after a fault"
    )
    print(f"Statements in those jobs: {len(extracted):,}, of which {once:,} are stored once")
    return {
        "every acknowledged write is there once": bool(expected) and not (lost or doubled),
        "every memory is indexed": not unindexed,
        "every job completed once": completed == set(submitted)
        and completions == len(jobs) == len(submitted),
        "every job's statements are there once": once == len(extracted),
    }


async def run(
    cluster: Cluster, agents: list[Agent], faults: int, seed: int
) -> dict[str, list[float]]:
    choose, stop, recoveries = random.Random(seed), asyncio.Event(), defaultdict(list)
    kinds = [list(TARGETS)[number % len(TARGETS)] for number in range(faults)]
    choose.shuffle(kinds)
    prober, *others = agents
    async with asyncio.TaskGroup() as traffic:
        for agent in others:
            traffic.create_task(agent.work(stop))
        for number, kind in enumerate(kinds, 1):
            await asyncio.sleep(choose.uniform(0.5, 1.5))
            name = choose.choice(TARGETS[kind])
            recoveries[kind].append(await inflict(cluster, name, choose.uniform(0, 2), prober))
            print(f"{number:3}  {name}: recovered in {recoveries[kind][-1]:.1f} s", flush=True)
        stop.set()
    return recoveries


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep-logs", type=Path, metavar="FILE")
    options = parser.parse_args()
    with running_cluster(options.keep_logs) as cluster:
        statuses: Counter[int] = Counter()
        agents = [Agent(cluster, number, statuses) for number in range(1, TEAMS + 2)]
        started = time.monotonic()
        recoveries = asyncio.run(run(cluster, agents, options.faults, options.seed))
        print(f"\n{options.faults} faults in {time.monotonic() - started:.0f} s")
        caught_up = cluster.wait_until_idle(RECOVERY_SECONDS) and all_workers_work(cluster)
        for kind, seconds in sorted(recoveries.items()):
            print(
                f"{kind}: killed {len(seconds)} times, recovered in a median of "
                f"{median(seconds):.1f} s and at most {max(seconds):.1f} s"
            )
        print(f"Answers by status, where 0 is none: {dict(sorted(statuses.items()))}")
        guarantees = audit(cluster, agents) | {
            "the service recovered by itself": caught_up and not cluster.dead(),
            "a request that failed got a 503 or no answer": set(statuses)
            <= {200, 201, 202, 503, NO_ANSWER},
        }
    conclude(guarantees)


if __name__ == "__main__":
    main()

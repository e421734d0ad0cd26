"""Agents that note what the service acknowledged, and the check that all of it is there once."""

import asyncio
import random
import time
import uuid
from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any

from benchmarks.cluster import PATIENCE_SECONDS, Cluster
from benchmarks.traffic import Answer, Client

# Unlike each other, or extraction would keep only one.
_DECISIONS = (
    "We decided that service {} runs on port 80.",
    "We decided to store the invoices of shop {} in S3 because the database was too large.",
    "We decided to translate brochure {} into French because most customers are in Quebec.",
)
_FILLER = "I looked at the logs again this morning. " * 60


@dataclass
class Traffic:
    ports: list[int]
    """Of the web processes that are given requests."""
    statuses: Counter[int] = field(default_factory=Counter)
    waits: list[tuple[float, float]] = field(default_factory=list)
    """For each request, when it was first sent and when it succeeded."""
    under_way: set[float] = field(default_factory=set)

    async def caught_up(self) -> None:
        """Until the requests now under way have succeeded, so that no wait spans two faults."""
        present = set(self.under_way)
        while present & self.under_way:
            await asyncio.sleep(0.05)

    def longest_wait(self, since: float, until: float) -> float:
        return max((end - start for start, end in self.waits if since < end <= until), default=0)


class Agent:
    """Works for one team. It tries each request on the web processes in turn until one answers."""

    def __init__(self, cluster: Cluster, number: int, traffic: Traffic) -> None:
        self.key, self.traffic = cluster.new_key(number), traffic
        self.clients, self._sent = {port: Client(port) for port in cluster.ports}, 0
        self.random, self.count = random.Random(number), number * 1_000_000
        self.written: dict[str, str] = {}
        self.forgotten: set[str] = set()
        self.jobs: dict[str, list[str]] = {}

    async def work(self, stop: asyncio.Event, pause: float) -> None:
        actions = [self.write, self.write_by_mcp, self.write_batch, self.forget, self.recall]
        while not stop.is_set():
            await self.random.choices([*actions, self.feed], [4, 4, 1, 1, 6, 1])[0]()
            await asyncio.sleep(pause)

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

    async def ingest(self, chunks: int = len(_DECISIONS)) -> str:
        facts = [decision.format(self._next()) for decision in _DECISIONS[:chunks]]
        filler = _FILLER if chunks > 1 else ""
        text = "\n\n".join(f"# Part {n}\n\n{fact} {filler}" for n, fact in enumerate(facts))
        job = (await self.rest("POST", "/ingest", {"text": text}))["id"]
        self.jobs[job] = facts
        return job

    async def rest(self, method: str, path: str, body: Any = None) -> Any:
        once = uuid.uuid4().hex
        return await self._insist(lambda client: client.rest(self.key, method, path, body, once))

    async def _tool(self, name: str, **arguments: Any) -> Any:
        return await self._insist(lambda client: client.call(self.key, "MCP", name, arguments))

    async def _insist(self, send: Callable[[Client], Awaitable[Answer]]) -> Any:
        started, ports = time.monotonic(), self.traffic.ports
        self.traffic.under_way.add(started)
        while True:
            self._sent += 1
            answer = await send(self.clients[ports[self._sent % len(ports)]])
            self.traffic.statuses[answer.status] += 1
            if answer.ok:
                self.traffic.under_way.discard(started)
                self.traffic.waits.append((started, time.monotonic()))
                return answer.json()
            if time.monotonic() - started > PATIENCE_SECONDS:
                raise TimeoutError(f"A request never succeeded: {answer.status} {answer.body}")
            await asyncio.sleep(0.25)

    def _fact(self) -> str:
        return f"Shard {self._next()} lives in rack {self.random.randrange(40)}."

    def _next(self) -> int:
        self.count += 1
        return self.count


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

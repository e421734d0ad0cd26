"""Steady load from many teams, then one team's flood, then more than the service can take.

python -m benchmarks.load [--seconds 300] [--teams 100] [--clients 50] [--phase-seconds 30]
"""

import argparse
import asyncio
import random
import re
import time
from collections import Counter, defaultdict
from dataclasses import replace
from statistics import median
from typing import Any

import numpy as np

from benchmarks import corpora
from benchmarks.cluster import (
    WEBS,
    WORKERS,
    Cluster,
    Stores,
    add_arguments,
    conclude,
    running_cluster,
)
from benchmarks.traffic import Answer, Client

MIX = {"recall": 70, "remember": 22, "briefing": 7, "ingest": 1}
FLOOD_CLIENTS = 100
OVERLOAD_CLIENTS = 500
ROUNDS = 3
MEMORY_GROWTH = 1.1
QUICK_SECONDS = 1.0

_CANARY = re.compile(r"canary(\d+)bird")

Answers = defaultdict[str, list[Answer]]


class Teams:
    """Each memory carries its team's canary, and every answer is searched for another's."""

    def __init__(self, cluster: Cluster, count: int) -> None:
        self.keys = [cluster.new_key(number) for number in range(count)]
        self.canaries: Counter[str] = Counter()
        self._random = random.Random(1)
        self._sentences = [
            one["text"] for file in corpora.TEAMS for one in corpora.team(file).memories
        ]

    async def seed(self, port: int, teams: range, memories: int) -> None:
        client = Client(port)
        for team in teams:
            batch = {"memories": [{"text": self._text(team)} for _ in range(memories)]}
            answer = await client.rest(self.keys[team], "POST", "/memories/batch", batch)
            if not answer.ok:
                raise SystemExit(f"Seeding failed: {answer}")

    async def work(
        self, port: int, teams: range, seconds: float, answers: Answers, pause: float = 0
    ) -> None:
        """One request after another, heeding no Retry-After."""
        client, deadline = Client(port), time.monotonic() + seconds
        while time.monotonic() < deadline:
            team, door = self._random.choice(teams), self._random.choice(["REST", "MCP"])
            [tool] = self._random.choices(list(MIX), list(MIX.values()))
            answer = await client.call(self.keys[team], door, tool, self._arguments(tool, team))
            for number in _CANARY.findall(answer.body):
                self.canaries["own" if int(number) == team else "another's"] += 1
            answers[f"{door} {tool}"].append(replace(answer, body=""))
            await asyncio.sleep(pause)
        client.close()

    def _arguments(self, tool: str, team: int) -> dict[str, Any]:
        topic = " ".join(self._random.choice(self._sentences).split()[:8])
        if tool == "recall":  # It asks for another team's canary by name.
            return {"query": f"{topic} canary{self._random.randrange(len(self.keys))}bird"}
        if tool == "briefing":
            return {"task": topic}
        return {"text": " ".join(self._text(team) for _ in range(5 if tool == "ingest" else 1))}

    def _text(self, team: int) -> str:
        sentence = self._random.choice(self._sentences)[:300].rstrip(".")
        return f"{sentence} (canary{team}bird, note {self._random.randrange(10**6)})."


async def steady(cluster: Cluster, teams: Teams, clients: int, seconds: int) -> dict[str, bool]:
    answers: Answers = defaultdict(list)
    everyone, memory = range(len(teams.keys)), defaultdict(list)
    started = time.monotonic()
    traffic = asyncio.gather(
        *(teams.work(cluster.ports[n % 2], everyone, seconds, answers) for n in range(clients))
    )
    while not (await asyncio.wait([traffic], timeout=seconds / 50))[0]:
        for name in (*WEBS, *WORKERS):
            memory[name].append(await asyncio.to_thread(cluster.megabytes, name))
    traffic.result()
    every = _all(answers)
    rate = len(every) / (time.monotonic() - started)
    print(f"\nSteady: {clients} clients, {len(everyone)} teams, {rate:.0f} requests a second")
    for name, some in [*sorted(answers.items()), ("all", every)]:
        print(f"  {name:14} {_spread(some)}")
    print(f"  statuses {_statuses(every)}")
    growth = []
    for name, sizes in memory.items():  # The first fifth is left to warm up.
        fifth = max(len(sizes) // 5, 1)
        early, late = median(sizes[fifth : 2 * fifth]), median(sizes[-fifth:])
        growth.append(late / early)
        print(f"  {name}: {early:.0f} MB in the second fifth, {late:.0f} MB in the last")
    ended = time.monotonic()
    caught_up = await asyncio.to_thread(cluster.wait_until_idle, 120)
    print(f"  the workers were done {time.monotonic() - ended:.0f} s later")
    return {
        "every request under steady load succeeded, so no 5xx": all(one.ok for one in every),
        f"no process's memory grew by over {MEMORY_GROWTH - 1:.0%}": max(growth) <= MEMORY_GROWTH,
        "the workers caught up": caught_up,
    }


async def flood(cluster: Cluster, teams: Teams, seconds: int) -> dict[str, bool]:
    """Both teams use the same web process. Quiet and flood take turns, so that drift cancels."""
    usual, during, flooder = (defaultdict(list) for _ in range(3))
    port, span = cluster.ports[0], seconds / ROUNDS
    for _ in range(ROUNDS):
        await teams.work(port, range(1), span, usual, pause=0.03)
        await asyncio.gather(
            teams.work(port, range(1), span, during, pause=0.03),
            *(teams.work(port, range(1, 2), span, flooder) for _ in range(FLOOD_CLIENTS)),
        )
        await asyncio.to_thread(cluster.wait_until_idle, 30)
    ratio = _percentile(_all(during), 95) / _percentile(_all(usual), 95)
    print(f"\nFlood: {FLOOD_CLIENTS} clients of one team, answered {_statuses(_all(flooder))}")
    print(f"  another team, alone       {_spread(_all(usual))}")
    print(f"  another team, in a flood  {_spread(_all(during))}")
    print(f"  its p95 is {ratio:.2f} times its usual")
    return {
        "in a flood another team's p95 stays within 2 times its usual": ratio <= 2,
        "in a flood another team is never refused": all(one.ok for one in _all(during)),
    }


async def overload(cluster: Cluster, teams: Teams, seconds: int) -> dict[str, bool]:
    from django.conf import settings

    answers, after = defaultdict(list), defaultdict(list)
    port, everyone, in_hand = cluster.ports[0], range(len(teams.keys)), [0.0]
    traffic = asyncio.gather(
        *(teams.work(port, everyone, seconds, answers) for _ in range(OVERLOAD_CLIENTS))
    )
    while not (await asyncio.wait([traffic], timeout=1))[0]:
        in_hand.append(
            await asyncio.to_thread(cluster.metric, WEBS[0], "teamlore_requests_in_hand")
        )
    traffic.result()
    await teams.work(port, everyone, 2, after)
    served = [one for one in _all(answers) if one.ok]
    refused = [one for one in _all(answers) if not one.ok]
    print(f"\nOverload: {OVERLOAD_CLIENTS} clients of one process, {_statuses(_all(answers))}")
    print(f"  served   {_spread(served)}\n  refused  {_spread(refused)}")
    print(f"  at most {max(in_hand):.0f} requests in hand, and {cluster.megabytes(WEBS[0]):.0f} MB")
    return {
        "overload gets a 429 or 503 with Retry-After": bool(served and refused)
        and all(one.status in (429, 503) and one.says_when_to_retry for one in refused),
        f"99% of refusals take under {QUICK_SECONDS} s": _percentile(refused, 99) < QUICK_SECONDS,
        "the queue stays within its bound": max(in_hand) <= settings.WEB_QUEUE,
        "after overload all are served again": all(one.ok for one in _all(after)),
    }


def _all(answers: Answers) -> list[Answer]:
    return [one for some in answers.values() for one in some]


def _percentile(answers: list[Answer], rank: int) -> float:
    return float(np.percentile([one.seconds for one in answers] or [np.nan], rank))


def _spread(answers: list[Answer]) -> str:
    ranks = (f"p{rank} {1000 * _percentile(answers, rank):6.1f}" for rank in (50, 95, 99))
    return f"{len(answers):6,} requests  {'  '.join(ranks)} ms"


def _statuses(answers: list[Answer]) -> dict[int, int]:
    return dict(sorted(Counter(one.status for one in answers).items()))


async def run(cluster: Cluster, teams: Teams, options: argparse.Namespace) -> dict[str, bool]:
    await asyncio.gather(
        *(
            teams.seed(port, range(number, options.teams, len(WEBS)), options.memories)
            for number, port in enumerate(cluster.ports)
        )
    )
    await asyncio.to_thread(cluster.wait_until_idle, 120)
    guarantees = await steady(cluster, teams, options.clients, options.seconds)
    guarantees |= await flood(cluster, teams, options.phase_seconds)
    guarantees |= await overload(cluster, teams, options.phase_seconds // 2)
    print(f"\nCanaries in answers: {dict(teams.canaries)}")
    return guarantees | {
        "answers hold their own team's canary, and never another's": set(teams.canaries) == {"own"},
        "no log line holds a canary or a key": not re.search("canary|tl_[^.]", cluster.logs()),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--teams", type=int, default=100)
    parser.add_argument("--memories", type=int, default=40, help="Of each team at first; to 100.")
    parser.add_argument("--clients", type=int, default=50)
    parser.add_argument("--seconds", type=int, default=300, help="Of steady load.")
    parser.add_argument("--phase-seconds", type=int, default=30, help="Of flood; half of overload.")
    add_arguments(parser)
    options = parser.parse_args()
    with running_cluster(options, Stores) as cluster:
        guarantees = asyncio.run(run(cluster, Teams(cluster, options.teams), options))
    conclude(guarantees)


if __name__ == "__main__":
    main()

"""The same memories in one namespace, and each in a namespace of its own.

python -m benchmarks.namespaces [--memories 2000]
"""

import argparse
import statistics
import time
from collections.abc import Callable, Sequence

from benchmarks.service import running_service

TOPICS = ("billing", "search", "checkout", "mail", "reports", "uploads", "sign-in")
TOOLS = ("Postgres", "Redis", "Kafka", "Bazel", "nginx")
QUERY = "which port does Redis use for the checkout service?"


def memories(count: int, *, spread: bool) -> list[dict[str, str]]:
    return [
        {
            "text": f"The {TOPICS[n % 7]} service {n} reaches {TOOLS[n % 5]} on port {n + 1024}.",
            "kind": ("fact", "decision", "gotcha")[n % 3],
            "namespace": f"project-{n}" if spread else "default",
        }
        for n in range(count)
    ]


def compare(keys: Sequence[str]) -> None:
    """The two teams take turns, so that both meet the same load."""
    from accounts.authentication import authenticate
    from accounts.principal import Principal
    from ingest.workers import maintenance
    from memory.briefing import BriefingRequest, brief
    from memory.recall import RecallRequest, recall

    principals = [authenticate(f"Bearer {key}") for key in keys]
    tasks: dict[str, tuple[int, Callable[[Principal], object]]] = {
        "Idle hourly run": (3, lambda who: maintenance.maintain(who.team_id)),
        "Recall": (15, lambda who: recall(who, RecallRequest(query=QUERY))),
        "Briefing": (15, lambda who: brief(who, BriefingRequest(task=QUERY))),
    }
    for name, (rounds, task) in tasks.items():
        times: list[list[float]] = [[], []]
        for _ in range(1 + rounds):
            for own, principal in zip(times, principals, strict=True):
                started = time.perf_counter()
                task(principal)
                own.append(1000 * (time.perf_counter() - started))
        one, many = (statistics.median(own[1:]) for own in times)
        print(f"{name}: {one:.0f} ms in one namespace, {many:.0f} ms spread, {many / one:.1f} ×")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memories", type=int, default=2000)
    count = parser.parse_args().memories
    with running_service() as service:
        teams = [service.new_team(), service.new_team()]
        for api, spread in zip(teams, (False, True), strict=True):
            api.remember_all(memories(count, spread=spread))
        service.settle()
        compare([api.key for api in teams])


if __name__ == "__main__":
    main()

"""One subject among thousands, against a team that has that subject alone.

python -m benchmarks.subjects [--subjects 10000]
"""

import argparse
import statistics
import time
from collections.abc import Callable, Sequence
from functools import partial

from benchmarks.service import running_service

SUBJECT = "user-0"
LIKES = (
    "jazz",
    "sailing",
    "ramen",
    "chess",
    "pottery",
    "cycling",
    "opera",
    "hiking",
    "tea",
    "golf",
)
MEMORIES = [f"I {verb} {thing}." for thing in LIKES for verb in ("enjoy", "spend Sundays on")]
QUERIES = ("what music do I like?", "what do I do at the weekend?", "favourite food", "chess")

# The others are copies of the one, so every query's words and vectors are in all of them.
_COPY = """
    INSERT INTO memory_{table} ({columns}) SELECT {values} FROM {source}
"""
_PARTS = "JOIN memory_namespace n ON n.team_id = o.team_id AND n.subject LIKE 'copy-%%'"
_TWINS = f"""
    JOIN memory_engram first ON first.id = o.engram_id {_PARTS}
    JOIN memory_engram e ON e.namespace_id = n.id AND e.fingerprint = first.fingerprint
"""
_OF_TWIN = {"namespace_id": "n.id", "engram_id": "e.id"}
_TABLES = {
    "namespace": (
        ", generate_series(1, %(copies)s) number WHERE o.subject <> '' AND",
        {"subject": "'copy-' || number", "touched_at": "now() - interval '30 days'"},
    ),
    "engram": (f"{_PARTS} WHERE", {"namespace_id": "n.id", "uuid": "gen_random_uuid()"}),
    **dict.fromkeys(("posting", "embedding", "strength"), (f"{_TWINS} WHERE", _OF_TWIN)),
}


def multiply(team_id: int, copies: int) -> None:
    """Rows and index entries as the API would write them, but in minutes."""
    from django.apps import apps
    from django.conf import settings

    from teamlore.local.servers import connect_as_superuser

    with connect_as_superuser(settings.DATA_DIR, "teamlore") as database:
        for table, (joins, changed) in _TABLES.items():
            fields = apps.get_model("memory", table)._meta.concrete_fields
            columns = [one.column for one in fields if one.column and one.column != "id"]
            query = _COPY.format(
                table=table,
                columns=", ".join(f'"{one}"' for one in columns),
                values=", ".join(changed.get(one, f'o."{one}"') for one in columns),
                source=f"memory_{table} o {joins} o.team_id = %(team)s",
            )
            database.execute(query.encode(), {"team": team_id, "copies": copies})
            database.execute(f"ANALYZE memory_{table}".encode())


def compare(name: str, rounds: int, tasks: Sequence[Callable[[], object]]) -> None:
    """The two teams take turns, so that both meet the same load."""
    times: list[list[float]] = [[], []]
    for _ in range(2 + rounds):
        for own, task in zip(times, tasks, strict=True):
            started = time.perf_counter()
            task()
            own.append(1000 * (time.perf_counter() - started))
    alone, among = (statistics.median(own[2:]) for own in times)
    print(f"{name}: {alone:.1f} ms alone, {among:.1f} ms among the others, {among / alone:.2f} ×")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--subjects", type=int, default=10_000)
    count = parser.parse_args().subjects
    with running_service() as service:
        from accounts.authentication import authenticate
        from accounts.principal import Principal
        from ingest.workers.maintenance import maintain
        from memory.recall import RecallRequest, recall

        def answers(who: Principal) -> list[list[tuple[str, float]]]:
            requests = (RecallRequest(query=query, subject=SUBJECT) for query in QUERIES)
            return [[(m.text, m.score) for m in recall(who, one).results] for one in requests]

        teams = [service.new_team(), service.new_team()]
        for api in teams:
            api.remember_all([{"text": text, "subject": SUBJECT} for text in MEMORIES])
        service.wait_for_workers()
        alone, crowded = both = [authenticate(f"Bearer {api.key}") for api in teams]
        for who in both:
            maintain(who.team_id)
        multiply(crowded.team_id, count - 1)
        service.settle()
        compare("Hourly run", 15, [partial(maintain, who.team_id) for who in both])
        found = answers(alone)
        print(f"The same {sum(map(len, found))} results and scores: {found == answers(crowded)}")
        compare(f"{len(QUERIES)} recalls", 40, [partial(answers, who) for who in both])


if __name__ == "__main__":
    main()

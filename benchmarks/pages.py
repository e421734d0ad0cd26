"""How much there is to review after real input, and how long the dashboard's pages take at size.

python -m benchmarks.pages tasks.json summaries.json
"""

import argparse
import json
import time
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from statistics import median
from typing import Any
from urllib.parse import urlencode

import httpx2

from benchmarks.service import Api, running_service

PAGES = ["memories", "", "review", "review/waiting", "memories?kind=procedure&tag=none"]
PAGES += ["memories?q=refund+policy", "concepts", "jobs", "sessions", "settings/usage", "briefing"]
PAGES += ["settings/namespaces", "settings/audit", "settings/keys", "connect"]
VISITS = 9
MEMORIES, SESSIONS, USES = 100_000, 5_000, 20_000

_COPY = """
    INSERT INTO {table} ({columns}) SELECT {values}
    FROM generate_series(1, %(count)s / (SELECT count(*) FROM {table} WHERE team_id = %(team)s)) n,
    {table} WHERE team_id = %(team)s
"""
_SOME_TIME = "now() - random() * interval '29 days'"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", type=Path)
    parser.add_argument("summaries", type=Path)
    files = (json.loads(path.read_text())["items"] for path in vars(parser.parse_args()).values())
    with running_service() as service:
        api = service.new_team()
        _fill(api, *files)
        _clear_inbox(api)
        service.wait_for_workers()
        _grow(api)
        service.settle()
        compare({f"{MEMORIES:,}": api})


def compare(apis: Mapping[str, Api]) -> None:
    """The teams and pages take turns, so that all meet the same machine."""
    browsers = {name: _signed_in(api) for name, api in apis.items()}
    seconds: dict[tuple[str, str], list[float]] = {(p, n): [] for p in PAGES for n in browsers}
    for _ in range(VISITS):
        for (page, name), taken in seconds.items():
            started = time.perf_counter()
            browsers[name].get(page).raise_for_status()
            taken.append(time.perf_counter() - started)
    for (page, name), taken in seconds.items():
        ratio = median(taken) / median(seconds[PAGES[0], name])
        print(
            f"Page {page or 'overview'} at {name}: {median(taken) * 1000:.0f} ms, "
            f"{ratio:.1f} × the list; first visit {taken[0] * 1000:.0f} ms",
            flush=True,
        )


def _fill(api: Api, files: list[dict[str, Any]], summaries: list[dict[str, Any]]) -> None:
    jobs = []
    for file in files:
        query = urlencode({"namespace": file["source"], "filename": "AGENTS.md"})
        jobs.append(api.send("POST", f"/import?{query}", file["text"].encode()))
    for number, one in enumerate(summaries):
        jobs.append(
            api.post("/ingest", text=one["text"], namespace=one["source"], session=str(number))
        )
    for job in jobs:
        api.finished(job)
    for one in summaries:
        for lesson in one["lessons"][:1]:
            api.post("/recall", query=lesson["ask"], namespaces=[one["source"]])


def _clear_inbox(api: Api) -> None:
    """Press each first item's own key: B for a pair, and A for any other."""
    from accounts.authentication import authenticate
    from memory.review import agenda, decisions

    reviewer, presses, memories = authenticate(f"Bearer {api.key}"), Counter[str](), 0
    print(f"Inbox: {agenda.count_items(reviewer)} items", flush=True)
    while found := agenda.get_agenda(reviewer, agenda.AgendaListing(limit=1)).results:
        [item] = found
        ids = [one.memory.id for one in item.job.lessons] if item.job else [item.memory.id]
        action = "keep_both" if item.is_pair else "approve"
        decisions.settle(reviewer, decisions.Decision.parse({"action": action, "ids": ids}))
        presses[item.memory.origin if item.job else ", ".join(sorted(item.reasons))] += 1
        memories += len(ids)
    print(f"Cleared {memories} memories with {presses.total()} keys: {dict(presses)}", flush=True)


def _grow(api: Api) -> None:
    """Copies of the rows, unreviewed and with no search index or graph of their own."""
    from django.db import connection

    from accounts.authentication import authenticate
    from accounts.base import deadlines
    from accounts.tenancy import enter_team
    from memory.models import Engram, Session, Use

    team_id, fresh = authenticate(f"Bearer {api.key}").team_id, {"uuid": "gen_random_uuid()"}
    plain = {"reviewed": "false", "origin": "'saved'", "document_id": "NULL", "session_id": "NULL"}
    for model, count, changes in [
        (Engram, MEMORIES, fresh | plain | {"recorded_at": _SOME_TIME}),
        (Session, SESSIONS, fresh | {"key": "key || '-' || n"}),
        (Use, USES, {"at": _SOME_TIME, "applied": "true"}),
    ]:
        columns = [one.column for one in model._meta.concrete_fields if not one.primary_key]
        values = ", ".join(changes.get(one or "", f'"{one}"') for one in columns)
        names = ", ".join(f'"{one}"' for one in columns)
        query = _COPY.format(table=model._meta.db_table, columns=names, values=values)
        with deadlines.long_work(), connection.cursor() as cursor, enter_team(team_id):
            cursor.execute(query, {"count": count, "team": team_id})


def _signed_in(api: Api) -> httpx2.Client:
    from django.test import Client

    from accounts.authentication import authenticate
    from accounts.models import Team, User

    principal, client = authenticate(f"Bearer {api.key}"), Client()
    client.force_login(User.objects.get(id=principal.user_id))
    return httpx2.Client(
        base_url=f"http://127.0.0.1:{api.port}/t/{Team.objects.get(id=principal.team_id).slug}/",
        cookies={"sessionid": client.cookies["sessionid"].value},
        timeout=60,
    )


if __name__ == "__main__":
    main()

"""How much there is to review after real input, and how long the dashboard's pages take at size.

python -m benchmarks.pages tasks.json summaries.json
"""

import argparse
import json
import re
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
PAGES += ["memories?q=refund+policy", "memories/{memory}", "briefing", "concepts"]
PAGES += ["concepts?query=database", "concepts/{concept}", "jobs", "jobs/{job}", "sessions"]
PAGES += ["sessions/{session}", "subjects", "connect", "transfer", "settings", "settings/usage"]
PAGES += ["settings/namespaces", "settings/members", "settings/keys", "settings/webhooks"]
PAGES += ["settings/audit"]
VISITS = 9
MEMORIES = 100_000
COPIES_A_CONCEPT = 10

_APART = 10**6  # Between the ids of one row's copies.
_SOME_TIME = "now() - random() * interval '90 days'"
_CONCEPT = f"md5({{}}::text || n / {COPIES_A_CONCEPT})::uuid"
_UUID = "md5({}::text || n)::uuid"
_EVERY = f"ARRAY(SELECT one + n * {_APART} FROM unnest({{}}) one)"
_COPIED: dict[str, dict[str, str]] = {
    "memory.Session": {"uuid": _UUID, "key": "key || '-' || n"},
    "memory.Document": {"uuid": _UUID, "epoch": "epoch + n * 100"},
    "memory.Chunk": {},
    "ingest.Job": {},
    "memory.Engram": {"uuid": _UUID, "recorded_at": _SOME_TIME, "reviewed": "false"},
    "memory.Event": {"memory": _UUID, "change": _UUID},
    "memory.Flag": {"settled_at": "NULL"},
    "memory.Strength": {},
    "memory.Reinforcement": {},
    "memory.Use": {"at": "now() - random() * interval '29 days'", "engram_ids": _EVERY},
    "memory.Concept": {"id": _CONCEPT},
    "memory.Mention": {"concept_id": _CONCEPT, "epoch": "epoch + n * 100"},
    "memory.Edge": {},
}
"""Beside these columns, the ids of copied rows are changed, wherever they stand."""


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
    named = {name: _things_of(api) for name, api in apis.items()}
    seconds: dict[tuple[str, str], list[float]] = {
        (page, name): []
        for page in PAGES
        for name in browsers
        if set(re.findall(r"{(\w+)}", page)) <= named[name].keys()
    }
    for _ in range(VISITS):
        for (page, name), taken in seconds.items():
            started = time.perf_counter()
            browsers[name].get(page.format_map(named[name])).raise_for_status()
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
        api.post("/briefing", namespaces=[one["source"]])
        for number, lesson in enumerate(one["lessons"][:3]):
            found = api.post("/recall", query=lesson["ask"], namespaces=[one["source"]])["results"]
            if found and not number:
                api.post(f"/memories/{found[0]['id']}/feedback", signal="helpful")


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
    """Copies of all but the search index, with every memory and flag waiting for review again."""
    from django.apps import apps
    from django.conf import settings

    from accounts.authentication import authenticate
    from ingest.workers import maintenance
    from teamlore.local.servers import connect_as_superuser

    team_id = authenticate(f"Bearer {api.key}").team_id
    maintenance.maintain(team_id)
    with connect_as_superuser(settings.DATA_DIR, "teamlore") as database:
        database.execute("SET session_replication_role = replica")  # It checks no foreign key.
        own = f"WHERE team_id = {team_id}"
        [(present,)] = database.execute(f"SELECT count(*) FROM memory_engram {own}")
        for label, changes in _COPIED.items():
            meta = apps.get_model(label)._meta
            columns = ", ".join(f'"{one.column}"' for one in meta.concrete_fields)
            values = ", ".join(_copy_of(one, changes) for one in meta.concrete_fields)
            made = database.execute(
                f"INSERT INTO {meta.db_table} ({columns}) SELECT {values} "
                f"FROM generate_series(1, {MEMORIES // present}) n, {meta.db_table} {own} "
                f"{'ON CONFLICT DO NOTHING' if 'id' in changes else 'ORDER BY n'}"
            )
            if meta.auto_field:
                serial = f"pg_get_serial_sequence('{meta.db_table}', 'id')"
                database.execute(f"SELECT setval({serial}, max(id)) FROM {meta.db_table}")
            print(f"Added {made.rowcount:,} of {label}", flush=True)


def _copy_of(field: Any, changes: dict[str, str]) -> str:
    column = f'"{field.column}"'
    if field.column in changes:
        return changes[field.column].format(column)
    is_id = field.primary_key or (field.is_relation and field.related_model._meta.label in _COPIED)
    return f"{column} + n * {_APART}" if is_id else column


def _things_of(api: Api) -> dict[str, Any]:
    """For the pages of one thing: the most mentioned concept, and the first of the others."""
    from django.db.models import Count

    from accounts.authentication import authenticate
    from accounts.tenancy import enter_team
    from memory.models import Document, Engram, Mention, Session

    with enter_team(authenticate(f"Bearer {api.key}").team_id):
        mentioned = Mention.objects.values_list("concept_id").annotate(times=Count("*"))
        found = {
            "memory": Engram.objects.exclude(document=None).order_by("id").values_list("uuid"),
            "job": Document.objects.exclude(session=None).order_by("id").values_list("uuid"),
            "session": Session.objects.order_by("id").values_list("uuid"),
            "concept": mentioned.order_by("-times"),
        }
        return {name: row[0] for name, rows in found.items() for row in rows[:1]}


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

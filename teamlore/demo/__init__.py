"""An invented payments team with two months of history, for a look around the dashboard.

Its memories, queries and summaries in `devteam.json` were written and labelled by a model.
"""

import io
import json
import random
import secrets
import time
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any
from uuid import UUID

from django.utils import timezone

from accounts import keys, members, teams
from accounts.authentication import authenticate, principal_of_member
from accounts.models import Membership, Plan
from accounts.principal import Principal
from accounts.tenancy import enter_team
from ingest.documents.inputs import NewIngest
from ingest.documents.submitting import submit
from ingest.importing import ImportOptions, submit_import
from ingest.jobs.reports import JobReport, get_job
from ingest.workers import maintenance, running
from memory.briefing import BriefingRequest, brief
from memory.changes import editing
from memory.changes.feedback import Feedback, give_feedback
from memory.lifecycle import anchors
from memory.models import ActiveDay, Engram, Event, Reinforcement, Use
from memory.organising import policies
from memory.reading.records import Memory
from memory.recall import RecallRequest, recall
from memory.review import decisions
from memory.writing import NewBatch, NewMemory, remember, remember_batch

DATA = Path(__file__).with_name("devteam.json")
DAYS = 75
NAMESPACE = "payments"
CUSTOMERS = {
    "customer-1042": ["Prefers invoices in euros.", "Runs a bakery with two shops in Lyon."],
    "customer-2317": ["Wants to be paid out weekly, on Mondays."],
}
RULES = """\
## Before every change

- Always run `make check` before you push.
- Never log a full card number or a customer's address.

## Migrations

- Add an index concurrently, in a migration of its own.
"""


def fill() -> Membership:
    """Returns the owner's membership. Running workers finish its graph."""
    data, chance, tag = json.loads(DATA.read_text()), random.Random(1), secrets.token_hex(2)
    new = teams.NewTeam(name="Demo", owner=f"lead.{tag}@example.com", plan=Plan.UNLIMITED)
    owner = teams.create_team(new)
    lead = principal_of_member(owner, "dashboard", via="dashboard")
    agents = [
        _agent(lead, f"{job}.{tag}@example.com", client)
        for job, client in [("backend", "Claude Code"), ("platform", "Codex"), ("web", "Cursor")]
    ]
    settled = _write_the_past(lead, agents, data["memories"][:-4])
    _mirror_a_file(lead)
    for number, session in enumerate(data["sessions"][:3]):
        _settle(lead, _work_a_session(agents[number], session, number, data["queries"], chance))
    for question in [*data["queries"][:60], *data["unanswerable"][:4], data["unanswerable"][0]]:
        _ask(chance.choice(agents), question["query"], chance)
    _spread_over_time(owner.team_id, chance)
    _leave_work_to_review(lead, agents, data, settled)
    for number, session in enumerate(data["sessions"][3:6], 3):
        _work_a_session(agents[number % len(agents)], session, number, data["queries"], chance)
    for subject, facts in CUSTOMERS.items():
        remember_batch(
            agents[2], NewBatch(memories=[NewMemory(text=text, subject=subject) for text in facts])
        )
    maintenance.maintain(owner.team_id)
    return owner


def _agent(lead: Principal, email: str, client: str) -> Principal:
    person = principal_of_member(members.add_member(lead, members.NewMember(email=email)), client)
    return authenticate(f"Bearer {keys.create_key(person, keys.NewKey(name=client)).secret}")


def _new(memory: dict[str, Any]) -> NewMemory:
    team_wide = memory["kind"] in ("preference", "convention")
    fields = {name: memory[name] for name in ("text", "kind", "entity")}
    return NewMemory(**fields, namespace=None if team_wide else NAMESPACE)


def _write_the_past(
    lead: Principal, agents: list[Principal], memories: list[dict[str, Any]]
) -> list[Memory]:
    written: list[Memory] = []
    for number, agent in enumerate(agents):
        batch = NewBatch(memories=list(map(_new, memories[number :: len(agents)])))
        results = remember_batch(agent, batch).results
        _settle(lead, [memory.id for memory in results])
        written += results
    rule = next(memory for memory in written if memory.kind == "convention")
    editing.edit_memory(lead, rule.id, editing.MemoryEdit(pinned=True))
    return written


def _mirror_a_file(lead: Principal) -> None:
    options = ImportOptions(namespace=NAMESPACE, filename="AGENTS.md", sync=True)
    job = _finished(lead, submit_import(lead, options, io.BytesIO(RULES.encode())))
    _settle(lead, [memory.id for memory in job.memories])


def _work_a_session(
    agent: Principal,
    session: dict[str, Any],
    number: int,
    questions: list[dict[str, Any]],
    chance: random.Random,
) -> list[UUID]:
    """Returns what it taught."""
    brief(agent, BriefingRequest())
    for question in chance.sample(questions, 2):
        _ask(agent, question["query"], chance)
    name = f"session-{number + 1}"
    new = NewIngest(text=session["text"], namespace=NAMESPACE, filename=f"{name}.md", session=name)
    return [memory.id for memory in _finished(agent, submit(agent, new)).memories]


def _finished(sender: Principal, job: JobReport) -> JobReport:
    while not job.finished_at:  # It lends a hand, so it needs no worker.
        if not running.run_next_step():
            time.sleep(0.1)
        job = get_job(sender, job.id)
    return job


def _settle(lead: Principal, ids: list[UUID]) -> None:
    for action in ("approve", "keep_both") if ids else ():
        decisions.decide(lead, decisions.Decision.parse({"action": action, "ids": ids}))


def _ask(agent: Principal, query: str, chance: random.Random) -> None:
    found = recall(agent, RecallRequest(query=query, limit=2)).results
    if found and chance.random() < 0.6:
        give_feedback(agent, found[0].id, Feedback(signal="helpful"))


def _spread_over_time(team_id: int, chance: random.Random) -> None:
    """No door writes into the past, so this moves the rows themselves."""
    now = timezone.now()

    def some_time(days: float) -> datetime:
        return now - timedelta(days=days * chance.random())

    with enter_team(team_id):
        for engram in Engram.objects.order_by("id"):
            then = some_time(DAYS)
            times = ("recorded_at", "occurred_at", "updated_at", "learned_at")
            Engram.objects.filter(id=engram.id).update(**dict.fromkeys(times, then))
            events, praised = Event.objects.filter(memory=engram.uuid), some_time((now - then).days)
            events.update(at=then)
            events.filter(action="helpful").update(at=praised)
            Reinforcement.objects.filter(engram=engram).update(day=praised.date())
            ActiveDay.objects.get_or_create(
                team_id=team_id, namespace_id=engram.namespace_id, day=then.date()
            )
        for use in Use.objects.order_by("id"):
            Use.objects.filter(id=use.id).update(at=some_time(29))


def _leave_work_to_review(
    lead: Principal, agents: list[Principal], data: dict[str, Any], settled: list[Memory]
) -> None:
    give_feedback(agents[1], settled[3].id, Feedback(signal="wrong"))
    _change_a_file(agents[0], [memory for memory in settled if memory.namespace == NAMESPACE])
    policies.set_policy(lead, policies.Policy.parse({"name": "security", "review": "review_first"}))
    remember(agents[1], _new(data["memories"][-1]).model_copy(update={"namespace": "security"}))
    for pair in [pair for pair in data["pairs"] if pair["relation"] == "supersedes"][:2]:
        old = remember(agents[0], NewMemory(text=pair["old"], namespace=NAMESPACE))
        _settle(lead, [old.id])
        remember(agents[2], NewMemory(text=pair["new"], namespace=NAMESPACE))
    for agent, memory in zip(agents, data["memories"][-4:-1], strict=True):
        remember(agent, _new(memory))


def _change_a_file(agent: Principal, memories: list[Memory]) -> None:
    path = next(path for memory in memories for path in memory.anchors)
    for blob in "01":
        listing = f"100644 blob {blob * 40}\t{path}\n".encode()
        anchors.report_tree(agent, anchors.TreeTarget(namespace=NAMESPACE), listing)

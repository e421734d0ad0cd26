import time

import pytest
from django.utils import timezone

from memory.recall import past, shortlist
from tests.support import fields_at_fault, ids, texts


@pytest.mark.parametrize(
    "query", ["outage", "service went down", "*"], ids=["keyword", "vector", "list"]
)
def test_a_date_filter_applies_on_every_path(owner, query):
    for month in ("01", "03", "06"):
        owner.remember(f"Outage in month {month}.", occurred_at=f"2026-{month}-15T00:00:00Z")
    found = owner.recall(query, since="2026-02-01", until="2026-04-30", min_score=0)
    assert texts(found) == ["Outage in month 03."]


@pytest.mark.parametrize(
    "filters",
    [
        {"kinds": ["gotcha"]},
        {"tags": ["rare", "unused"]},
        {"entity": "LEDGER"},
        {"namespaces": ["b"]},
    ],
)
def test_filters_apply_before_the_limit(owner, filters):
    owner.remember_all([f"Kafka consumer lag alert {n}" for n in range(60)], kind="episode")
    odd = owner.remember(
        "Tea is free.", kind="gotcha", tags=["rare"], entity="ledger", namespace="b"
    )
    assert ids(owner.recall("kafka consumer lag", limit=1, min_score=0, **filters)) == [odd["id"]]


def test_a_neighbouring_turn_does_not_slip_past_a_filter(owner):
    turns = [{"text": "Which broker?", "tags": ["keep"]}, {"text": "Rabbit is the broker."}]
    owner.remember_all(turns, kind="episode", session="s")
    assert texts(owner.recall("broker", tags=["keep"], min_score=0)) == ["Which broker?"]


def test_one_recall_spans_every_readable_namespace_and_names_each(owner):
    for namespace in ("web", "api", "@me"):
        owner.remember(f"Kafka is used by {namespace}.", namespace=namespace)
    assert {one["namespace"] for one in owner.recall("kafka")} == {"web", "api", "@me"}
    assert owner.recall("kafka", namespaces=["unheard-of"]) == []


@pytest.mark.parametrize("server_zone", ["UTC", "Asia/Tokyo", "America/Los_Angeles"])
def test_an_instant_is_the_same_in_every_zone(owner, settings, server_zone):
    memory = owner.remember("Cut-over done.", occurred_at="2026-03-01T23:30-08:00")
    settings.TIME_ZONE = server_zone
    time.tzset()
    instant = "2026-03-02T07:30:00Z"
    [found] = owner.recall("cut-over", since=instant, until=instant)
    assert (found["id"], found["occurred_at"]) == (memory["id"], instant)
    assert owner.recall("cut-over", until="2026-03-01") == []
    assert ids(owner.recall("cut-over", since="2026-03-02", until="2026-03-02")) == [memory["id"]]


def test_a_backwards_range_is_refused(owner):
    body = {"query": "x", "since": "2026-02-01", "until": "2026-01-01"}
    assert fields_at_fault(owner.request("POST", "/recall", body)) == ["until"]


def test_an_expired_memory_is_not_recalled(owner):
    owner.remember("The freeze is on.", expires_at="2020-01-01")
    assert owner.recall("freeze", min_score=0) == []


def test_recall_as_of_reads_only_the_likeliest_of_many_edited_memories(owner, clock, monkeypatch):
    monkeypatch.setattr(past, "MAX_FOUND_BY_WORDS", 2)
    rooms = [f"Room {n} seats {n * 3} people." for n in range(6)]
    memories = owner.remember_all(["Deploys go through Spinnaker.", *rooms])
    then = timezone.now().isoformat()
    clock(days=1)
    for number, memory in enumerate(memories):
        owner.edit(memory, text=f"Shelf {number} is empty.")
    monkeypatch.setattr(shortlist, "BY_VECTOR", 1)
    found = owner.recall("how do we deploy with Spinnaker", as_of=then, limit=1)
    assert [(one["text"], one["version"]) for one in found] == [(memories[0]["text"], 1)]

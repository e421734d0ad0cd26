import io
import json
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import pytest

from tests.support import texts
from tests.transfer import by_text, counts, imported, records

SAMPLES = Path(__file__).parents[3] / "data/importing"


def bring(caller, name, **params):
    """Twice, since no format may add anything the second time."""
    content = name if isinstance(name, bytes) else (SAMPLES / name).read_bytes()
    job = imported(caller, content, **params)
    assert counts(imported(caller, content, **params)) == (0, counts(job)[0], 0)
    return job


def test_plur_engrams_keep_their_scope_kind_strength_and_unknown_fields(team, owner):
    assert bring(owner, "engrams.yaml")["imported"]["format"] == "plur"
    team.maintain()
    warm, retired, basket = by_text(owner).values()
    assert (warm["namespace"], warm["kind"], warm["tags"]) == (
        "orchard",
        "procedure",
        ["cache", "no"],
    )
    assert (warm["strength"], warm["occurred_at"]) == (0.75, "2026-08-03T00:00:00Z")
    assert (warm["metadata"]["mood"], warm["metadata"]["commitment"]) == ("sunny", "leaning")
    assert (retired["status"], retired["namespace"]) == ("forgotten", "default")
    assert (basket["namespace"], basket["kind"]) == ("@me", "terminology")
    assert retired["text"] not in texts(owner.recall("clear the cache", include_archived=True))


def test_plurs_personal_scope_is_default_for_a_service_key(team):
    key = team.service()
    imported(key, (SAMPLES / "engrams.yaml").read_bytes())
    assert {one["namespace"] for one in key.memories()} == {"orchard", "default"}


def test_plur_episodes_keep_their_session_and_time(owner):
    bring(owner, "episodes.yaml")
    [one] = owner.memories()
    assert (one["kind"], one["session"], one["metadata"]["agent"]) == ("episode", "s1", "claude")
    assert one["occurred_at"] == records(owner, "session")[0]["ended_at"] == "2026-08-03T08:00:00Z"


def test_mnemos_closed_rows_are_recalled_only_as_of_their_time(team, owner):
    bring(owner, "mnemo.jsonl")
    team.maintain()
    [current] = owner.recall("invoices", min_score=0)
    assert current["text"] == "Invoices go out on Mondays, when the café is shut."
    assert (current["kind"], current["metadata"]["category"]) == ("decision", "billing")
    assert owner.memories(status="superseded")[0]["superseded_by"] == current["id"]
    assert texts(owner.memories(status="forgotten")) == ["Invoices are sent by fax."]
    assert set(texts(owner.recall("invoices", as_of="2026-06-15", min_score=0))) == {
        "Invoices go out on Fridays.",
        "Invoices are printed in blue.",
    }


def test_mem0_memories_are_about_their_users(owner):
    bring(owner, "mem0.json")
    ana, zoe = owner.memories()
    assert (ana["entity"], zoe["entity"], zoe["metadata"]["topic"]) == ("ana", "zoe", "editor")
    assert zoe["occurred_at"] == "2026-02-01T18:00:00Z"


def pensyve_database(path):
    with closing(sqlite3.connect(path)) as database:
        database.executescript("""
            PRAGMA journal_mode = WAL;
            CREATE TABLE entities (id, name);
            CREATE TABLE semantic_memories
                (id, subject, predicate, object, confidence, valid_at, invalid_at, embedding);
            CREATE TABLE episodic_memories (id, episode_id, about_entity, content, timestamp);
            INSERT INTO entities VALUES ('e1', 'till');
            INSERT INTO semantic_memories VALUES
                ('s1', 'e1', 'rounds', 'café totals down', 0.9, '2026-04-02T09:15Z', NULL, x'00'),
                ('s2', 'e1', 'rounds', 'totals up', 1, '2026-03-02T09:15:00Z', '2026-04-02', NULL);
            INSERT INTO episodic_memories VALUES
                ('p1', 'day-1', 'e1', 'It froze at noon.', '2026-04-03T12:00:00.123456789+00:00');
        """)
    return path.read_bytes()


@pytest.mark.parametrize("saved_as", ["database", "result", "list", "results in a row"])
def test_pensyve_facts_are_whole_again_and_about_their_entity(owner, tmp_path, saved_as):
    result = (SAMPLES / "inspect.json").read_bytes()
    empty = json.dumps({"entity": "other", "memories": []}, indent=1).encode()
    content = {
        "database": pensyve_database(tmp_path / "memories.db"),
        "result": result,
        "list": b"[%s, %s]" % (empty, result),
        "results in a row": empty + result,
    }[saved_as]
    assert counts(bring(owner, content)) == (3, 0, 0)
    episode, fact = owner.memories()
    assert (fact["text"], fact["entity"], fact["confidence"]) == (
        "rounds café totals down",
        "till",
        0.9,
    )
    assert (episode["kind"], episode["session"], episode["entity"]) == ("episode", "day-1", "till")


@pytest.mark.parametrize("packed", [False, True])
def test_a_kappa_backup_brings_its_graph_and_its_evidence(owner, packed):
    content = (SAMPLES / "kappa.json").read_bytes()
    if packed:
        with tarfile.open(fileobj=(file := io.BytesIO()), mode="w:gz") as archive:
            archive.add(SAMPLES / "kappa.json", "backup/manifest.json")
        content = file.getvalue()
    job = bring(owner, content)
    breaker, outage = job["concepts"]
    details = owner.get(f"/concepts/{breaker['id']}")
    assert (details["label"], details["aliases"]) == ("Circuit Breaker", ["fuse"])
    assert (details["ontologies"], outage["label"]) == (["ops"], "Café Outage")
    [edge] = records(owner, "edge")
    assert (edge["relation"], edge["confidence"]) == ("prevents", 0.9)
    assert texts(owner.recall("circuit breaker")) == ["A circuit breaker keeps an outage small."]
    assert "proxy" in owner.post("/sources/search", query="proxy")["results"][0]["text"]

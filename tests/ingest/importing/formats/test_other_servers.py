import io
import json
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import pytest

from accounts.base.errors import Invalid
from ingest.importing import formats
from tests.support import texts
from tests.transfer import as_lines, by_text, counts, imported, records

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


def entries(content):
    content = content if isinstance(content, str | bytes) else json.dumps(content)
    file = io.BytesIO(content.encode() if isinstance(content, str) else content)
    reading = formats.Reading("", has_private=True)
    found = [one.fields for one in formats.read(file, reading) if one.type == "memory"]
    return found, reading.notes


MNEMO_UPDATES = [
    {"id": "a", "content": "Port 80.", "text_raw": "It is on port 80.", "superseded_by": "b"},
    {"id": "b", "content": "Port 80.", "text_raw": "It is on port 80.", "superseded_by": "c"},
    {"id": "c", "content": "Port 443.", "text_raw": "It is on port 80.", "superseded_by": "d"},
    {"id": "d", "content": "Port 443.", "text_raw": "It is on port 80."},
    {"id": "e", "content": "Tabs.", "text_raw": "We use spaces.", "valid_from": "2026-07-01"},
]


@pytest.mark.parametrize("as_answer", [False, True])
def test_mnemos_original_text_is_taken_until_an_update_corrects_it(as_answer):
    lines = as_lines(MNEMO_UPDATES)
    found, _ = entries({"format": "jsonl", "data": lines, "count": 5} if as_answer else lines)
    assert texts(found) == ["It is on port 80."] * 2 + ["Port 443."] * 2 + ["Tabs."]
    assert "port 80" not in str(found[2:])


def test_a_page_from_mem0s_typescript_client_is_mapped_and_said_to_be_partial(owner):
    ana = {"userId": "ana", "sessionId": "s1", "createdAt": "2026-02-01T10:00:00Z"}
    old = {"id": "m1", "memory": "Lives in Porto", "replacedBy": "m2"}
    results = [ana | old, ana | {"id": "m2", "memory": "Lives in Lisbon"}]
    job = imported(owner, json.dumps({"results": results, "next": "https://example.com/?page=2"}))
    [new], [replaced] = owner.memories(), owner.memories(status="superseded")
    assert (new["text"], new["entity"], new["session"]) == ("Lives in Lisbon", "ana", "s1")
    assert (replaced["superseded_by"], new["occurred_at"]) == (new["id"], ana["createdAt"])
    assert "only a part" in job["notes"][0]
    pages = [{"next": "2", "results": results[:1]}, {"next": None, "results": results[1:]}]
    [about_users], [partial, also_about_users] = entries(pages)[1], entries(pages[:1])[1]
    assert "only a part" in partial
    assert all("subjects=true" in note for note in (about_users, also_about_users))


@pytest.mark.parametrize(
    ("given", "namespace", "status"),
    [
        ({"scope": "public-roadmap"}, "@me", "active"),
        ({"scope": "public"}, "default", "active"),
        ({"scope": "Project:shop", "commitment": "draft"}, "shop", "pending"),
        ({"scope": "Team:web", "commitment": "draft", "status": "retired"}, "default", "forgotten"),
    ],
)
def test_plurs_scope_and_commitment_decide_who_sees_an_engram(given, namespace, status):
    [one], _ = entries({"engrams": [{"statement": "Ship on Mondays."} | given]})
    assert (one["namespace"], one["status"]) == (namespace, status)


def test_pensyves_namespaces_stay_apart_and_its_failures_are_marked(tmp_path):
    with closing(sqlite3.connect(path := tmp_path / "memories.db")) as database:
        database.executescript("""
            CREATE TABLE namespaces (id, name);
            CREATE TABLE semantic_memories (namespace_id, predicate, object);
            CREATE TABLE procedural_memories (namespace_id, trigger_text, action, outcome);
            INSERT INTO namespaces VALUES ('n1', 'shop'), ('n2', 'till');
            INSERT INTO semantic_memories VALUES
                ('n1', 'knows', '金曜日はデプロイしない'), ('n2', 'knows', 'Python');
            INSERT INTO procedural_memories VALUES ('n3', 'It hangs', 'Restart it', 'Failure');
        """)
    assert [(one["namespace"], one["text"]) for one in entries(path.read_bytes())[0]] == [
        ("shop", "金曜日はデプロイしない"),
        ("till", "knows Python"),
        ("pensyve-n3", "This was tried and failed. It hangs: Restart it"),
    ]
    results = [{"namespace_id": one, "predicate": "is", "object": "up"} for one in "aba"]
    assert [one["namespace"] for one in entries(results)[0]] == [None, "pensyve-b", None]


def test_a_kappa_source_has_its_documents_name_and_not_its_uploads(owner):
    backup = json.loads((SAMPLES / "kappa.json").read_text())
    backup["bulk"]["sources"][0]["file_path"] = "/tmp/tmpk3x9.txt"
    backup["bulk"]["documents"] = [{"document_id": "sha256:1", "filename": "outages.md"}]
    backup["bulk"]["has_source"] = [{"document_id": "sha256:1", "source_id": "s1"}]
    imported(owner, json.dumps(backup))
    assert (
        owner.memories()[0]["source"] == records(owner, "document")[0]["filename"] == "outages.md"
    )


def test_a_database_that_is_cut_short_or_has_a_damaged_name_is_refused(tmp_path):
    whole = pensyve_database(tmp_path / "memories.db")
    for content in (whole[:-2048], whole.replace(b"predicate", b"predic\xeete")):
        with pytest.raises(Invalid, match="damaged or cut short"):
            entries(content)


def test_a_number_that_is_not_one_costs_no_memory():
    [one, _], _ = entries('{"content": "A.", "importance": NaN}\n' * 2)
    assert (one["strength"], one["metadata"]) == (None, {})


def test_a_kappa_archive_may_hold_a_document_with_its_manifest_s_name():
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w:gz") as archive:
        archive.add(SAMPLES / "mem0.json", "./backup/documents/ops/manifest.json")
        archive.add(SAMPLES / "kappa.json", "./backup/manifest.json")
    assert entries(file.getvalue()) == entries((SAMPLES / "kappa.json").read_bytes())

from io import StringIO

import pytest
from django.conf import settings
from django.core.management import CommandError, call_command

from memory.lifecycle import vector_index
from memory.search import vectors
from teamlore.local.servers import connect_as_superuser

WORDS = ("tea", "kafka", "invoice", "harbour", "violin", "glacier", "router", "onion")


@pytest.fixture
def database(team, monkeypatch):
    monkeypatch.setattr(vectors, "EXACT_UP_TO", 3)  # So that a small team is in the graph.
    monkeypatch.setattr(vector_index, "TEAMS_CHECKED", 1000)
    with connect_as_superuser(settings.DATA_DIR, "teamlore") as database:
        yield database
        database.execute(
            "ALTER TABLE memory_embedding RESET (parallel_workers, vacuum_index_cleanup)"
        )


def fill(caller, words):
    texts = [f"The {one} needs a {other}" for one in words for other in WORDS]
    caller.remember_all(texts, kind="episode")


def checkindex(*arguments):
    said = StringIO()
    call_command("checkindex", "--samples=10", *arguments, stdout=said, stderr=said)
    return said.getvalue()


def options(database):
    query = "SELECT reloptions FROM pg_class WHERE relname = 'memory_embedding'"
    return set(database.execute(query).fetchone()[0] or ())


@pytest.mark.parametrize(
    ("version", "guards"),
    [
        ((0, 8, 1), {"parallel_workers=0", "vacuum_index_cleanup=off"}),
        ((0, 8, 3), {"vacuum_index_cleanup=off"}),
        ((0, 8, 4), set()),
        ((1, 0, 0), set()),
    ],
)
def test_only_an_affected_version_is_guarded_and_warned_of(database, monkeypatch, version, guards):
    database.execute("ALTER TABLE memory_embedding RESET (parallel_workers, vacuum_index_cleanup)")
    before = options(database)
    for running in ((0, 8, 0), version):
        monkeypatch.setattr(vector_index, "version", lambda running=running: running)
        vector_index.guard()
    assert options(database) - before == guards
    assert bool(vector_index.warning()) == bool(guards)


def test_an_index_that_misses_rows_is_found_out_and_rebuilt(database, team):
    fill(team.owner, WORDS[:2])
    assert vector_index.check(10, [team.model])[0].found == 1
    takes_writes = "UPDATE pg_index SET indisready = %s WHERE indexrelid = %s::regclass"
    database.execute(takes_writes, [False, vectors.index_name()])
    fill(team.owner, WORDS[2:])
    database.execute(takes_writes, [True, vectors.index_name()])
    with pytest.raises(CommandError, match="--rebuild"):
        checkindex()
    assert f"{team.model}  64 vectors  finds 100.0%" in checkindex("--rebuild")


def test_a_vacuum_leaves_the_graph_alone_and_a_rebuild_frees_it(database, team, monkeypatch):
    monkeypatch.setattr(vector_index, "version", lambda: (0, 8, 1))
    monkeypatch.setattr(vector_index, "SPARE_PAGES", 2)
    state = "SELECT relfilenode, pg_relation_size(oid) FROM pg_class WHERE oid = %s::regclass"
    fill(team.owner, WORDS[:2])
    vector_index.rebuild()
    sound = database.execute(state, [vectors.index_name()]).fetchone()
    vector_index.tend()
    assert database.execute(state, [vectors.index_name()]).fetchone() == sound
    said = []
    database.add_notice_handler(lambda notice: said.append(notice.message_primary))
    with database.transaction(force_rollback=True):
        for _ in range(2):  # Each leaves as many dead rows in the graph as there are live ones.
            database.execute("UPDATE memory_embedding SET vector = vector + vector WHERE in_graph")
    database.execute("VACUUM (VERBOSE, ANALYZE) memory_embedding")
    assert "index scans: 0" in str(said)
    vector_index.tend()
    file, size = database.execute(state, [vectors.index_name()]).fetchone()
    assert (file != sound[0], size <= sound[1] * 1.1) == (True, True)

"""Fill teams far faster than the API would, with rows and indexes like those that it writes.

A memory is the first half of one real statement and the second half of another. Only the halves
are encoded: its vector is their normalised sum, and its terms and token signs are both halves'.
Each memory has its event and its strength, and none is joined to the concept graph.
"""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import psycopg
from django.conf import settings

from accounts.authentication import authenticate
from benchmarks.service import Api
from memory.models import Engram, Event
from memory.search import bm25, reembedding, reindexing, statistics, vectors
from memory.search.passages import Passage
from memory.text.encoding import get_encoder
from teamlore.local.servers import connect_as_superuser

SAMPLE = "The first memory of a team, whose other columns the seeded ones copy."

_HALVES = """
    CREATE TEMPORARY TABLE half (
        id int PRIMARY KEY, text text, vector halfvec, term_ids bigint[], terms bytea, signs bytea
    )
"""
# The n-th pair. None comes twice before all have come.
_PAIRS = """
    CREATE TEMPORARY TABLE pair AS
    SELECT team_id, namespace_id, first.id AS first_id, first.uuid AS first_uuid,
           nextval(pg_get_serial_sequence('memory_engram', 'id')) AS id, uuidv7() AS uuid,
           now() - random() * interval '60 days' AS at, (random() * ({draws} - 1))::int AS draw,
           2 * (n % {texts}) AS a, 2 * ((n % {texts} + n / {texts} * 7919 + 1) % {texts}) + 1 AS b
    FROM (
        SELECT *, {start} + row_number() OVER () AS n FROM (
            SELECT team_id, namespace_id, id, uuid FROM memory_engram
            WHERE team_id = ANY(ARRAY{teams}) AND text = '{sample}'
        ) sample, generate_series(1, {each})
    ) first
"""
_JOINED = "pair p JOIN half a ON a.id = p.a JOIN half b ON b.id = p.b"
_ENGRAM = {"id": "p.id", "uuid": "p.uuid", "text": "a.text || ' ' || b.text"}
_ENGRAM |= {"fingerprint": "hashtextextended(a.text || b.text, 0)"}
_ENGRAM |= dict.fromkeys(["occurred_at", "recorded_at", "updated_at", "learned_at"], "p.at")
_EVENT = {"id": "nextval(pg_get_serial_sequence('memory_event', 'id'))", "at": "p.at"}
_EVENT |= {"memory": "p.uuid", "change": "p.uuid"}
_EMBEDDINGS = f"""
    INSERT INTO memory_embedding (
        team_id, namespace_id, engram_id, part, model, in_graph, traits, vector, terms, token_signs
    )
    SELECT team_id, namespace_id, p.id, 0, %(model)s, %(in_graph)s, 0,
           l2_normalize(a.vector + b.vector), a.terms || b.terms, a.signs || b.signs
    FROM {_JOINED}
"""
_POSTINGS = f"""
    INSERT INTO memory_posting (team_id, namespace_id, engram_id, part, draw, term, weight)
    SELECT team_id, namespace_id, p.id, 0, draw, term, weight FROM {_JOINED}, LATERAL (
        SELECT term, 1000 * count(*) * ({bm25.K1} + 1) / (count(*) + {bm25.K1} * (1 - {bm25.B}
            + {bm25.B} * cardinality(a.term_ids || b.term_ids) / {bm25.USUAL_LENGTH})) AS weight
        FROM unnest(a.term_ids || b.term_ids) term GROUP BY term
        UNION ALL SELECT {statistics.EVERY_PASSAGE}, 0
    ) counted
"""
_STRENGTHS = """
    INSERT INTO memory_strength (team_id, namespace_id, engram_id, kind, value, examined_version)
    SELECT team_id, namespace_id, id, 'fact', 1, 1 FROM pair
"""
_REBUILDABLE = """
    SELECT coalesce('ALTER TABLE ' || indrelid::regclass || ' DROP CONSTRAINT ' || conname,
                    'DROP INDEX ' || indexrelid::regclass),
           coalesce('ALTER TABLE ' || indrelid::regclass || ' ADD CONSTRAINT ' || conname || ' '
                    || pg_get_constraintdef(c.oid), pg_get_indexdef(indexrelid))
    FROM pg_index LEFT JOIN pg_constraint c ON conindid = indexrelid
    WHERE indrelid IN ('memory_posting'::regclass, 'memory_embedding'::regclass)
"""


class Seeder:
    def __init__(self, database: psycopg.Connection, statements: Sequence[str]) -> None:
        self._database, self._texts, self._made = database, len(statements), 0
        self._teams: dict[str, int] = {}
        database.execute("SET session_replication_role = replica")  # No trigger, no foreign key.
        database.execute("SET maintenance_work_mem = '3GB'; SET work_mem = '256MB'")
        database.execute(_HALVES)
        with database.cursor().copy("COPY half FROM STDIN") as copy:
            for number, text in enumerate(half for one in statements for half in _halves(one)):
                half = Passage(Engram(), text)
                described = [half.terms, half.packed_terms, half.token_signs]
                copy.write_row([number, text, str(half.vector.tolist()), *described])

    def add(self, apis: Sequence[Api], each: int) -> None:
        teams = [self._team_of(api) for api in apis]
        # The worker's first look at a team would run into the lock.
        while reembedding.teams_behind().exists() or reindexing.teams_behind().exists():
            time.sleep(0.5)
        numbers = {"draws": statistics.DRAWS, "texts": self._texts, "start": self._made}
        self._made += each * len(teams)
        graph = {"model": get_encoder().model_id, "in_graph": each > vectors.EXACT_UP_TO}
        run: Any = self._database.execute
        # A transaction keeps the scheduled task from building the graph meanwhile.
        with self._database.transaction(), self._indexes_built_afterwards():
            run(_PAIRS.format(teams=teams, each=each, sample=SAMPLE, **numbers))
            run(_copies(Engram, _ENGRAM, f"{_JOINED} JOIN memory_engram o ON o.id = first_id"))
            run(_copies(Event, _EVENT, "pair p JOIN memory_event o ON o.memory = first_uuid"))
            run(_EMBEDDINGS, graph)
            run(_POSTINGS)
            run(_STRENGTHS)
            if graph["in_graph"]:
                own = "WHERE team_id = ANY(%s) AND NOT in_graph"
                run(f"UPDATE memory_embedding SET in_graph = true {own}", [teams])
            run("DROP TABLE pair")

    def _team_of(self, api: Api) -> int:
        if api.key not in self._teams:
            api.post("/memories", text=SAMPLE, kind="fact")
            self._teams[api.key] = authenticate(f"Bearer {api.key}").team_id
        return self._teams[api.key]

    @contextmanager
    def _indexes_built_afterwards(self) -> Iterator[None]:
        """Building one at once is many times quicker than growing it."""
        statements = self._database.execute(_REBUILDABLE).fetchall()
        self._database.execute("LOCK memory_posting, memory_embedding")
        for drop, _ in statements:
            self._database.execute(drop)
        yield
        for _, create in statements:
            self._database.execute(create)


@contextmanager
def seeder(statements: Sequence[str]) -> Iterator[Seeder]:
    with connect_as_superuser(settings.DATA_DIR, "teamlore") as database:
        yield Seeder(database, statements)


def _halves(statement: str) -> tuple[str, str]:
    words = statement.split()
    return " ".join(words[: len(words) // 2]) or statement, " ".join(words[len(words) // 2 :])


def _copies(model: Any, changed: dict[str, str], source: str) -> str:
    columns = [field.column for field in model._meta.concrete_fields]
    names = ", ".join(f'"{one}"' for one in columns)
    values = ", ".join(changed.get(one, f'o."{one}"') for one in columns)
    return f"INSERT INTO {model._meta.db_table} ({names}) SELECT {values} FROM {source}"

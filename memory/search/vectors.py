"""The nearest passages by cosine: an exact scan of a small scope, and HNSW for a large one."""

import struct
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from django.db import connection

from accounts.base import deadlines, sql
from memory.search import statistics
from memory.search.passages import Trait
from memory.search.scope import Scope
from memory.text.encoding import Vector, get_encoder

EXACT_UP_TO = 1500
"""Passages. Measured: around here an exact scan takes as long as an HNSW search."""
EXACT_FILTERED_UP_TO = 2000
SEARCH_BREADTH = 100
MAX_INDEXED_DIMENSIONS = 4000

_WANTED = "traits & %(unwanted)s::smallint = 0"
_IN_SCOPE = "m.team_id = %(team)s AND m.namespace_id = ANY(%(namespaces)s::bigint[])"
_EXACT = f"""
    SELECT * FROM (
        SELECT m.engram_id, m.part, -(m.vector <#> %(vector)b) AS cosine FROM memory_embedding m
        WHERE {_IN_SCOPE} AND m.model = {{model}} AND {_WANTED}
        ORDER BY cosine DESC, m.engram_id DESC OFFSET 0
    ) ranked
    WHERE cosine >= %(at_least)s AND {{admitted}} LIMIT %(limit)s
"""
_EXACT_AMONG = f"""
    SELECT m.* FROM unnest(%(ids)s::bigint[]) chosen(id), LATERAL (
        SELECT engram_id, part, -(vector <#> %(vector)b) AS cosine FROM memory_embedding
        WHERE engram_id = chosen.id AND model = {{model}} AND {_WANTED} OFFSET 0
    ) m
    ORDER BY cosine DESC, engram_id DESC LIMIT %(limit)s
"""
_APPROXIMATE = """
    SELECT m.engram_id, m.part, -(m.vector::halfvec({size}) <#> %(vector)b) FROM memory_embedding m
    WHERE m.model = {model} AND m.in_graph AND traits & %(unwanted)s::smallint = 0
    AND m.namespace_id = ANY(%(namespaces)s::bigint[]) AND {admitted}
    AND (SELECT set_config('enable_sort', 'on', true) = 'on')
    ORDER BY m.vector::halfvec({size}) <#> %(vector)b LIMIT %(limit)s
"""
# The planner cannot know how many rows a team has. Forbidding a sort leaves it only the graph.
# The search allows sorts again itself, once it has been planned.
_TUNE_HNSW = """
    SELECT set_config('enable_sort', 'off', true), set_config('hnsw.ef_search', %(breadth)s, true),
           set_config('hnsw.iterative_scan', 'relaxed_order', true)
    FROM pg_class WHERE oid = to_regclass(%(index)s) AND reltuples <= %(most_rows)s::float8
    AND NOT EXISTS (
        SELECT FROM memory_embedding WHERE team_id = %(team)s AND model = %(model)s AND NOT in_graph
    )
"""
_GROW_GRAPH = """
    WITH team AS (
        SELECT count(*) + %(adding)s >= %(large)s AS is_large FROM (
            SELECT FROM memory_embedding WHERE team_id = %(team)s AND model = %(model)s
            LIMIT %(large)s
        ) some_rows
    ), moved AS (
        UPDATE memory_embedding SET in_graph = true WHERE ctid = ANY(ARRAY(
            SELECT ctid FROM memory_embedding
            WHERE team_id = %(team)s AND model = %(model)s AND NOT in_graph
            AND (SELECT is_large FROM team) LIMIT 4 * %(adding)s FOR UPDATE SKIP LOCKED
        ))
    )
    SELECT is_large FROM team
"""
_BUILT_OR_BUILDING = """
    SELECT 1 FROM pg_index WHERE indexrelid = to_regclass(%s)
    AND (indisvalid OR indexrelid IN (SELECT index_relid FROM pg_stat_progress_create_index))
"""


class Hit(NamedTuple):
    engram_id: int
    part: int
    cosine: float


class Search:
    """How to search is settled first, which can be done while the vector is being worked out."""

    def __init__(self, scope: Scope, limit: int, size: int | None = None) -> None:
        """`size` is the number of passages in the scope's namespaces, if the caller knows it."""
        self._scope, self._limit = scope, limit
        size = statistics.gather(scope, []).passages if size is None else size
        is_large = size > EXACT_UP_TO
        self._few = _few_that_pass(scope) if is_large and scope.selective else None
        self._by_graph = is_large and self._few is None and _tune_graph(scope, limit, size)

    def nearest(self, vector: Vector, at_least: float = -1.0, with_cues: bool = False) -> list[Hit]:
        values = {"vector": as_halfvec(vector), "limit": self._limit, "at_least": at_least}
        values["unwanted"] = 0 if with_cues else Trait.CUE.value
        return [hit for hit in self._hits(values) if hit.cosine >= at_least]

    def _hits(self, values: dict[str, Any]) -> list[Hit]:
        scope = self._scope
        if self._few is not None:
            return _run(_EXACT_AMONG, scope, values | {"ids": sql.array(self._few)})
        if self._by_graph:
            hits = _run(_APPROXIMATE, scope, values, admitted=scope.admits("m.engram_id"))
            # The scan gives up after a bounded number of rows. That must not pass for all.
            if len(hits) == self._limit:
                return sorted(hits, key=lambda hit: -hit.cosine)
        return _run(_EXACT, scope, values, admitted=scope.admits("ranked.engram_id"))


def nearest(
    scope: Scope,
    vector: Vector,
    limit: int,
    *,
    size: int | None = None,
    at_least: float = -1.0,
    with_cues: bool = False,
) -> list[Hit]:
    return Search(scope, limit, size).nearest(vector, at_least, with_cues)


def _few_that_pass(scope: Scope) -> list[int] | None:
    """A graph search would wade through everything that the filter rejects."""
    ids = scope.some(EXACT_FILTERED_UP_TO + 1)
    return ids if len(ids) <= EXACT_FILTERED_UP_TO else None


def _tune_graph(scope: Scope, limit: int, size: int) -> bool:
    """Whether the graph holds all of the team's vectors, and is worth searching."""
    # All teams share the graph, so a search wades through others' rows in proportion. Past this
    # many, scanning the scope's own is quicker.
    most_rows = 10 * size**2 / EXACT_UP_TO
    tuning = {"breadth": str(max(SEARCH_BREADTH, limit)), "most_rows": most_rows}
    of_team = {"team": scope.team_id, "model": get_encoder().model_id, "index": index_name()}
    return bool(sql.fetch(_TUNE_HNSW, tuning | of_team))


def _run(template: str, scope: Scope, values: dict[str, Any], admitted: str = "") -> list[Hit]:
    encoder = get_encoder()
    query = template.format(model=encoder.model_id, size=encoder.dimensions, admitted=admitted)
    return [Hit(*row) for row in sql.fetch(query, scope.parameters | values)]


def stored(engram_id: int) -> Vector | None:
    """The vector of a memory's first passage, unless the configured model has yet to reach it."""
    query = """
        SELECT vector::real[] FROM memory_embedding WHERE engram_id = %s AND part = 0 AND model = %s
    """
    rows = sql.fetch(query, [engram_id, get_encoder().model_id])
    return np.array(rows[0][0], dtype=np.float32) if rows else None


def grow_graph(team_id: int, adding: int) -> bool:
    """Whether a team's new vectors belong in the HNSW index, which costs a write a quarter more.

    Once they do, each write takes a few older ones along, so all are in before a search needs them.
    """
    parameters = {"team": team_id, "model": get_encoder().model_id, "adding": adding}
    return sql.fetch(_GROW_GRAPH, parameters | {"large": EXACT_UP_TO * 2 // 3})[0][0]


def ensure_index() -> None:
    """Each model has an HNSW index of its own. Call this outside any transaction."""
    encoder, name = get_encoder(), index_name()
    if sql.fetch(_BUILT_OR_BUILDING, [name]) or encoder.dimensions > MAX_INDEXED_DIMENSIONS:
        return
    with deadlines.long_work(), connection.cursor() as cursor:
        cursor.execute(f"DROP INDEX CONCURRENTLY IF EXISTS {name}")  # An interrupted build.
        cursor.execute(f"CREATE INDEX CONCURRENTLY IF NOT EXISTS {index_definition()}")


def index_definition() -> str:
    encoder = get_encoder()
    return (
        f"{index_name()} ON memory_embedding USING hnsw"
        f" ((vector::halfvec({encoder.dimensions})) halfvec_ip_ops)"
        f" WHERE model = {encoder.model_id} AND in_graph"
    )


def index_name() -> str:
    return f"embedding_hnsw_{get_encoder().model_id:x}"


def as_halfvec(vector: Vector) -> sql.Binary:
    """In pgvector's binary form, which is far quicker to write and to read than its text."""
    return sql.Binary(struct.pack(">HH", len(vector), 0) + vector.astype(">f2").tobytes())


def from_halfvecs(values: Sequence[bytes]) -> Vector:
    """A row for each. Their two-number headers are as wide as two elements."""
    rows = np.frombuffer(b"".join(values), ">f2").reshape(len(values), -1)
    return rows[:, 2:].astype(np.float32)

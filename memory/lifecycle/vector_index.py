"""Keep the HNSW index sound, on a pgvector that can damage it too. Call these outside a team.

Before 0.8.2 a parallel build can overflow a buffer. Before 0.8.4 a vacuum that meets inserts can
fail them, or leave dangling edges. Options on the table rule out both, whoever builds or vacuums.
Dead rows then stay in the indexes, so these are rebuilt once they are half dead.
"""

import logging
from dataclasses import dataclass

from django.db import DataError, InternalError, connection, transaction

from accounts.base import deadlines, sql
from accounts.models import Team
from accounts.tenancy import enter_team
from memory.search import vectors
from memory.text.encoding import get_encoder

SOUND_FROM = (0, 8, 4)
TEAMS_CHECKED = 5
NEAREST = 10
ENOUGH_FOUND = 0.9
SPARE_PAGES = 500

# The name of each option, its value, and the version that no longer needs it.
_GUARDS = (("parallel_workers", "0", (0, 8, 2)), ("vacuum_index_cleanup", "off", SOUND_FROM))
# Of the files, whose code runs whether or not anyone has run ALTER EXTENSION.
_VERSION = "SELECT default_version FROM pg_available_extensions WHERE name = 'vector'"
_OPTIONS = "SELECT unnest(reloptions) FROM pg_class WHERE oid = 'memory_embedding'::regclass"
_SIZE = """
    SELECT pg_relation_size(oid) / 8192, reltuples FROM pg_class WHERE oid = to_regclass(%s)
"""
_BUILDING = "SELECT FROM pg_stat_progress_create_index WHERE relid = 'memory_embedding'::regclass"
_LEFT_BY_A_REBUILD = """
    SELECT indexrelid::regclass::text FROM pg_index WHERE indrelid = 'memory_embedding'::regclass
    AND NOT indisvalid AND indexrelid::regclass::text ~ '_cc(new|old)[0-9]*$'
"""
_IN_GRAPH = "FROM memory_embedding WHERE model = {model} AND in_graph"
_OF_TEAM = f"{_IN_GRAPH} AND team_id = %(team)s"
_SAMPLE = f"SELECT vector::text {_OF_TEAM} ORDER BY random() LIMIT %(count)s"
_EXACT = f"SELECT vector <#> %(vector)s::halfvec AS d {_OF_TEAM} ORDER BY d LIMIT {NEAREST}"
_BY_GRAPH = f"""
    SELECT vector::halfvec({{size}}) <#> %(vector)s::halfvec AS d {_IN_GRAPH}
    ORDER BY d LIMIT {NEAREST}
"""
# As a search is tuned, except that it may wade through any number of other teams' rows.
_ONLY_THE_GRAPH = f"""
    SELECT set_config('enable_sort', 'off', true),
           set_config('hnsw.ef_search', '{vectors.SEARCH_BREADTH}', true),
           set_config('hnsw.iterative_scan', 'relaxed_order', true),
           set_config('hnsw.max_scan_tuples', '10000000', true),
           set_config('hnsw.scan_mem_multiplier', '32', true)
"""

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Check:
    team: Team
    vectors: int
    found: float
    """The share of the exact scan's nearest that the index finds."""
    error: str = ""

    @property
    def is_sound(self) -> bool:
        return self.found >= ENOUGH_FOUND


def version() -> tuple[int, ...]:
    [(text,)] = sql.fetch(_VERSION)
    return tuple(int(part) for part in text.split(".") if part.isdecimal())


def warning() -> str | None:
    if (running := version()) >= SOUND_FROM:
        return None
    return (
        f"pgvector {'.'.join(map(str, running))} can damage an HNSW index. Teamlore avoids the "
        "known triggers, which makes builds slower and indexes larger. Install 0.8.4 or later "
        "where you can; `teamlore checkindex` checks the index."
    )


def guard() -> None:
    """Set the options that this pgvector needs, and lift the others. Writes go on meanwhile."""
    running, present = version(), _options()
    for name, value, mended_in in _GUARDS:
        is_set = f"{name}={value}" in present
        if running < mended_in and not is_set:
            _run(f"ALTER TABLE memory_embedding SET ({name} = {value})")
        elif running >= mended_in and is_set:
            _run(f"ALTER TABLE memory_embedding RESET ({name})")


def tend() -> None:
    if is_being_built():
        return
    guard()
    if "vacuum_index_cleanup=off" in _options() and _is_half_dead():
        _run("ANALYZE memory_embedding")  # It may only have grown since its rows were counted.
        if _is_half_dead():
            logger.info("Rebuilding the vector index, half of whose rows are dead.")
            rebuild()


def is_being_built() -> bool:
    return bool(sql.fetch(_BUILDING))


def rebuild() -> None:
    """Beside the old indexes, which serve searches and take writes until the new are ready."""
    guard()
    for (name,) in sql.fetch(_LEFT_BY_A_REBUILD):
        _run(f"DROP INDEX CONCURRENTLY IF EXISTS {name}")
    _run("REINDEX TABLE CONCURRENTLY memory_embedding")


def check(samples: int, teams: list[Team] | None = None) -> list[Check]:
    """Search for stored vectors by the index and by an exact scan, in the largest teams."""
    with deadlines.long_work():
        sizes = {team: _count(team) for team in teams or Team.objects.all()}
        largest = sorted(filter(sizes.get, sizes), key=lambda team: -sizes[team])[:TEAMS_CHECKED]
        return [_check(team, sizes[team], samples) for team in largest]


def _count(team: Team) -> int:
    with enter_team(team.id):
        return _values(f"SELECT count(*) {_OF_TEAM}", team=team.id)[0]


def _check(team: Team, size: int, samples: int) -> Check:
    with enter_team(team.id):
        asked = _values(_SAMPLE, team=team.id, count=samples)
        exact = [_values(_EXACT, team=team.id, vector=one) for one in asked]
        sql.execute(_ONLY_THE_GRAPH)
        try:
            with transaction.atomic():
                by_graph = [_values(_BY_GRAPH, vector=one) for one in asked]
        except (DataError, InternalError) as error:  # As when a search meets a dangling edge.
            return Check(team, size, 0, str(error).splitlines()[0])
    # By distance, since either of two vectors that are equally near will do.
    found = sum(
        distance <= max(nearest, default=0) + 1e-6
        for nearest, distances in zip(exact, by_graph, strict=True)
        for distance in distances
    )
    return Check(team, size, found / max(sum(map(len, exact)), 1))


def _is_half_dead() -> bool:
    """Postgres does not count an index's dead rows, so this goes by the room that they take."""
    row_bytes = 2 * get_encoder().dimensions + 290  # With its header and 32 neighbours.
    per_page = max(8150 // row_bytes, 1)
    return any(
        pages > 2 * live / per_page + SPARE_PAGES
        for pages, live in sql.fetch(_SIZE, [vectors.index_name()])
    )


def _options() -> set[str]:
    return {option for (option,) in sql.fetch(_OPTIONS)}


def _values(template: str, **values: object) -> list:
    encoder = get_encoder()
    query = template.format(model=encoder.model_id, size=encoder.dimensions)
    return [value for (value,) in sql.fetch(query, values)]


def _run(statement: str) -> None:
    with deadlines.long_work(), connection.cursor() as cursor:
        cursor.execute(statement)

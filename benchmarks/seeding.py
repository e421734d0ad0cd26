"""Fill a large namespace far faster than the API would, with the same rows and index."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import islice
from typing import Any

from django.db import connection

from accounts.authentication import authenticate
from accounts.base import deadlines
from accounts.tenancy import enter_team
from benchmarks.service import Api
from memory.access import namespaces
from memory.changes.history import Change
from memory.models import Engram
from memory.search import index, vectors
from memory.writing import NewMemory, drafts


def seed(api: Api, memories: Iterable[dict[str, Any]]) -> None:
    """Every text is really encoded. The conflict check and the concept graph are skipped."""
    principal, remaining = authenticate(f"Bearer {api.key}"), iter(memories)

    def store(batch: list[dict[str, Any]]) -> None:
        prepared = [drafts.prepare(principal, NewMemory.parse(memory)) for memory in batch]
        with enter_team(principal.team_id), Change(principal, "created") as change:
            space = namespaces.writable(principal, None)
            for draft in prepared:
                draft.engram.namespace_id = space.id
                change.note(draft.engram)
            Engram.objects.bulk_create(draft.engram for draft in prepared)
            index.add([(draft.engram, draft.passages) for draft in prepared])
        connection.close()

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(store, iter(lambda: list(islice(remaining, 500)), [])))


@contextmanager
def graph_built_afterwards() -> Iterator[None]:
    """Building an HNSW index at once is many times quicker than growing it."""
    name = vectors.index_name()
    with deadlines.long_work(), connection.cursor() as cursor:
        # An empty stand-in under its name keeps the scheduled task from building it meanwhile.
        cursor.execute(
            f"DROP INDEX {name}; CREATE INDEX {name} ON memory_embedding (part) WHERE false"
        )
        yield
        cursor.execute(
            f"SET LOCAL maintenance_work_mem = '1GB'; DROP INDEX {name}; "
            f"CREATE INDEX {vectors.index_definition()}"
        )

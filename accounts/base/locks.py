"""Every lock lasts until its transaction ends, and they are taken in this order:

1. The team's namespaces. Writers share it. What moves or erases memories holds it alone.
2. A job and its document.
3. Texts, by fingerprint, so that two writers of one text leave one memory.
4. Memories, by id (`memory.access.locked`).
5. A quota, when it is nearly full.
6. Sessions.
7. The team's graph.
"""

import enum

from accounts.base import sql


class OfTeam(enum.IntEnum):
    """Releases run side by side during an upgrade, so these numbers stay."""

    GRAPH = 1
    NAMESPACES = 2
    MEMORY_QUOTA = 3
    WORD_QUOTA = 4
    LINKING = 5
    """Nobody waits for it, so it has no place in the order."""
    WEBHOOKS = 20  # Taken with no other.


def take(lock: OfTeam, team_id: int) -> None:
    sql.execute("SELECT pg_advisory_xact_lock(%s::int, %s::int)", [lock.value, team_id])


def take_if_free(lock: OfTeam, team_id: int) -> bool:
    query = "SELECT pg_try_advisory_xact_lock(%s::int, %s::int)"
    return sql.fetch(query, [lock.value, team_id])[0][0]


def share(lock: OfTeam, team_id: int) -> None:
    sql.execute("SELECT pg_advisory_xact_lock_shared(%s::int, %s::int)", [lock.value, team_id])

"""Recall only records what it served. The strengthening task applies that later."""

from collections import Counter
from collections.abc import Sequence
from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from accounts.base import sql
from accounts.principal import Principal
from accounts.tenancy import enter_team
from memory.models import Engram, Namespace, Use
from memory.strength import curve

MAX_QUERY_CHARS = 1000
JUST_SERVED = timedelta(hours=24)
BATCH = 2000

# The caller need not wait for the disk: a crash could lose a moment's uses, and nothing else.
_RECORD = """
    INSERT INTO memory_use (
        team_id, user_id, key_id, client, actor, query, namespace_ids, engram_ids, weak_ids,
        subject, at, applied
    )
    VALUES (
        %(team_id)s, %(user_id)s, %(key_id)s, %(client)s, %(actor)s, %(query)s,
        %(namespaces)s::bigint[], %(engrams)s::bigint[], %(weak)s::bigint[],
        %(subject)s, %(at)s, false
    )
    RETURNING set_config('synchronous_commit', 'off', true)
"""
_APPLY = f"""
    WITH batch AS (
        UPDATE memory_use SET applied = true WHERE id = ANY(ARRAY(
            SELECT id FROM memory_use WHERE team_id = %(team)s AND NOT applied
            LIMIT {BATCH} FOR UPDATE SKIP LOCKED
        ))
        RETURNING engram_ids, at::date AS day
    ), served AS (
        SELECT e.id, e.namespace_id, e.kind, once.day
        FROM (SELECT DISTINCT unnest(engram_ids) AS id, day FROM batch) once,
        LATERAL (SELECT * FROM memory_engram WHERE id = once.id FOR KEY SHARE) e
    ), days AS (
        INSERT INTO memory_activeday (team_id, namespace_id, day)
        SELECT DISTINCT %(team)s::bigint, namespace_id, day FROM served ON CONFLICT DO NOTHING
    ), used AS (
        INSERT INTO memory_strength AS old (
            team_id, namespace_id, engram_id, kind, value, used_on, examined_version
        )
        SELECT %(team)s, namespace_id, id, kind, {curve.INITIAL}, max(day), 0 FROM served
        GROUP BY namespace_id, id, kind ORDER BY id
        ON CONFLICT (engram_id) DO UPDATE SET used_on = excluded.used_on
        WHERE old.used_on IS NULL OR old.used_on < excluded.used_on
        RETURNING namespace_id
    )
    SELECT (SELECT count(*) FROM batch), ARRAY(SELECT namespace_id FROM used)
"""


def record(
    principal: Principal,
    query: str,
    namespace_ids: Sequence[int],
    engram_ids: Sequence[int],
    weak_ids: Sequence[int] = (),
) -> None:
    """Call this in a transaction that writes nothing else. The query must have been redacted."""
    if principal.via == "dashboard":  # A person looking around is not an agent using a memory.
        return
    parameters = principal.attribution | {
        "actor": principal.actor,
        "subject": principal.subject,
        "query": query[:MAX_QUERY_CHARS],
        "namespaces": sql.array(namespace_ids),
        "engrams": sql.array(engram_ids),
        "weak": sql.array(weak_ids),
        "at": timezone.now(),
    }
    sql.execute(_RECORD, parameters)


def was_just_served(principal: Principal, engram: Engram) -> bool:
    recent = Use.objects.filter(actor=principal.actor, at__gt=timezone.now() - JUST_SERVED)
    return recent.filter(engram_ids__contains=[engram.id]).exists()


def last_query(principal: Principal, engram: Engram) -> str:
    """What the caller had asked when last shown the memory. It is empty after a briefing."""
    recent = Use.objects.filter(actor=principal.actor, at__gt=timezone.now() - JUST_SERVED)
    # An end user's words must not become a cue of a shared memory, where erasing would miss them.
    recent = recent.filter(subject=engram.namespace.subject)
    shown = recent.filter(Q(engram_ids__contains=[engram.id]) | Q(weak_ids__contains=[engram.id]))
    return shown.order_by("at", "id").values_list("query", flat=True).last() or ""


def apply(team_id: int) -> dict[int, Counter[str]]:
    """Only a memory's last day of use is kept, so fifty recalls in a day count as one."""
    used: Counter[int] = Counter()
    applied = BATCH
    while applied == BATCH:
        with enter_team(team_id):
            [(applied, namespace_ids)] = sql.fetch(_APPLY, {"team": team_id})
            parts = Namespace.objects.filter(id__in=set(namespace_ids)).exclude(subject="")
            unlocked = parts.select_for_update(no_key=True, skip_locked=True).values("id")
            Namespace.objects.filter(id__in=unlocked).update(touched_at=timezone.now())
        used.update(namespace_ids)
    return {namespace_id: Counter(used=count) for namespace_id, count in used.items()}

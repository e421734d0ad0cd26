"""Work out strengths from dates alone, so that it makes no difference how often that is done."""

import json
from collections.abc import Sequence
from datetime import date, timedelta
from itertools import groupby

from django.utils import timezone

from accounts.base import sql
from memory.models import ActiveDay, Engram, Namespace
from memory.strength import curve

_LONGEST_MEMORY = timedelta(days=20 * 365)


def _trace(day: str) -> str:
    """SQL for what is left today of a trace of 1 that was laid on the day."""
    index = f"least(greatest({day} - %(first)s + 1, 1), %(days)s)"
    return f"power(0.5::float8, least((%(ages)s::int[])[{index}] / life.days, 100))"


_RECOMPUTE = f"""
    INSERT INTO memory_strength (team_id, namespace_id, engram_id, kind, value, examined_version)
    SELECT e.team_id, e.namespace_id, e.id, e.kind, worked_out.value, 0
    FROM unnest(%(ids)s::bigint[]) wanted(id)
    JOIN LATERAL (
        SELECT id, team_id, namespace_id, kind, pinned, unconfirmed, learned_at FROM memory_engram
        WHERE id = wanted.id AND namespace_id + 0 = %(namespace)s OFFSET 0
    ) e ON true
    LEFT JOIN LATERAL (SELECT * FROM memory_strength WHERE engram_id = e.id OFFSET 0) s ON true,
    LATERAL (
        SELECT (%(half_lives)s::jsonb ->> e.kind)::float8
        * CASE WHEN e.unconfirmed THEN {curve.UNCONFIRMED_LIFE} ELSE 1 END AS days OFFSET 0
    ) life,
    LATERAL (
        SELECT coalesce(sum({_trace("day")} * CASE cause
            WHEN 'irrelevant' THEN {curve.IRRELEVANT}
            WHEN 'helpful' THEN {curve.HELPFUL} * spacing
            ELSE {curve.RELEARNED} * spacing
        END), 0) AS traces
        FROM (
            SELECT cause, day, {curve.UNSPACED_SHARE} + {1 - curve.UNSPACED_SHARE}
            * least(1, greatest(0,
                day - lag(day, 1, least(day, e.learned_at::date))
                OVER (PARTITION BY cause = 'irrelevant' ORDER BY day, id)
            ) / {curve.FULLY_SPACED_DAYS}::float8) AS spacing
            FROM memory_reinforcement WHERE engram_id = e.id
        ) each_one
    ) reinforced,
    LATERAL (
        SELECT EXISTS (
            SELECT FROM memory_flag WHERE engram_id = e.id AND reason = 'disputed'
            AND settled_at IS NULL OFFSET 0
        ) AS disputed OFFSET 0
    ) doubt,
    LATERAL (
        SELECT CASE WHEN s.used_on IS NULL OR doubt.disputed THEN 0 ELSE {_trace("s.used_on")} END
        AS trace OFFSET 0
    ) served,
    LATERAL (
        SELECT round(least(
            CASE WHEN doubt.disputed THEN {curve.DISPUTED_AT_MOST} ELSE 1 END,
            greatest(
                e.pinned::int, {curve.SERVED_AT_LEAST} * served.trace * (NOT e.unconfirmed)::int,
                {curve.INITIAL} * {_trace("e.learned_at::date")} + reinforced.traces
                + {curve.SERVED} * served.trace
            )
        )::numeric, 2)::float8 AS value OFFSET 0
    ) worked_out
    WHERE (s.value, s.kind, s.namespace_id)
    IS DISTINCT FROM (worked_out.value, e.kind, e.namespace_id)
    ORDER BY e.id
    ON CONFLICT (engram_id) DO UPDATE
    SET value = excluded.value, kind = excluded.kind, namespace_id = excluded.namespace_id
"""


def refresh(engrams: Sequence[Engram]) -> None:
    """At once, after something that a person expects to see the effect of."""
    by_namespace = sorted(engrams, key=lambda engram: engram.namespace_id)
    for namespace_id, group in groupby(by_namespace, key=lambda engram: engram.namespace_id):
        recompute(Namespace.objects.get(id=namespace_id), [engram.id for engram in group])


def recompute(namespace: Namespace, engram_ids: Sequence[int]) -> int:
    """Call this inside the team. Returns how many strengths changed."""
    today = timezone.now().date()
    days: set[date] = set(
        ActiveDay.objects.filter(namespace=namespace).values_list("day", flat=True)
    )
    first = max(min([*days, today]), today - _LONGEST_MEMORY)
    ages = curve.ages(days, first, today)
    parameters = {
        "ids": sql.array(engram_ids),
        "namespace": namespace.id,
        "first": first,
        "days": len(ages),
        "ages": sql.array(ages),
        "half_lives": json.dumps(curve.HALF_LIFE_DAYS | namespace.half_life_days),
    }
    return sql.execute(_RECOMPUTE, parameters)

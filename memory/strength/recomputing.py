"""Work out strengths from dates alone, so that it makes no difference how often that is done."""

import json
from collections.abc import Sequence
from datetime import date, timedelta

from django.utils import timezone

from accounts.base import sql
from memory.models import Engram
from memory.models.documents import LESSON_EXTRACTOR
from memory.strength import curve

_LONGEST_MEMORY = timedelta(days=20 * 365)
_MOST_AGES = 200_000
"""In one statement, where each namespace with a past of its own brings one for each day."""
_FADES_SOONER = f"""unconfirmed AND NOT EXISTS (
    SELECT FROM memory_document d
    WHERE d.id = document_id AND extractor <> {LESSON_EXTRACTOR} OFFSET 0
)"""


def _trace(day: str) -> str:
    """SQL for what is left today of a trace of 1 that was laid on the day."""
    index = f"wanted.today - least(greatest(%(today)s - {day}, 0), wanted.days - 1)"
    return f"power(0.5::float8, least((%(ages)s::int[])[{index}] / life.days, 100))"


_RECOMPUTE = f"""
    INSERT INTO memory_strength (team_id, namespace_id, engram_id, kind, value, examined_version)
    SELECT e.team_id, e.namespace_id, e.id, e.kind, worked_out.value, 0
    FROM unnest(
        %(ids)s::bigint[], %(namespaces)s::bigint[], %(todays)s::int[], %(days)s::int[],
        %(policies)s::int[]
    ) wanted(id, namespace, today, days, policy)
    JOIN LATERAL (
        SELECT id, team_id, namespace_id, kind, pinned, learned_at, mirror_digest,
               {_FADES_SOONER} AS fades_sooner
        FROM memory_engram
        WHERE id = wanted.id AND namespace_id + 0 = wanted.namespace OFFSET 0
    ) e ON true
    LEFT JOIN LATERAL (SELECT * FROM memory_strength WHERE engram_id = e.id OFFSET 0) s ON true,
    LATERAL (
        SELECT (%(half_lives)s::jsonb #>> ARRAY[wanted.policy::text, e.kind])::float8
        * CASE WHEN e.fades_sooner THEN {curve.UNCONFIRMED_LIFE} ELSE 1 END AS days OFFSET 0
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
            AND settled_at IS NULL AND NOT details ? 'waits' OFFSET 0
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
                e.pinned::int, {curve.SERVED_AT_LEAST} * served.trace * (NOT e.fades_sooner)::int,
                {curve.INITIAL} * (e.mirror_digest IS NOT NULL)::int,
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
    RETURNING namespace_id
"""
_NAMESPACES = """
    SELECT n.id, n.half_life_days::text, e.ids, ARRAY(
        SELECT day FROM memory_activeday WHERE team_id = %(team)s AND namespace_id = n.id
    )
    FROM (
        SELECT namespace_id, array_agg(id) AS ids FROM unnest(%(ids)s::bigint[]) wanted(id),
        LATERAL (SELECT namespace_id FROM memory_engram WHERE id = wanted.id OFFSET 0) one
        GROUP BY namespace_id
    ) e, LATERAL (SELECT * FROM memory_namespace WHERE id = e.namespace_id OFFSET 0) n
    ORDER BY n.id
"""


class _Batch:
    """Memories of several namespaces. Those with the same active days share one run of ages."""

    def __init__(self) -> None:
        self.today = timezone.now().date()
        self.ages: list[int] = []
        self._clocks: dict[frozenset[date], tuple[int, int]] = {}
        self._policies: dict[str, int] = {}
        self._rows: list[tuple[int, ...]] = []

    def add(self, namespace_id: int, policy: str, ids: list[int], active: list[date]) -> None:
        days = frozenset(active)
        if days not in self._clocks:
            first = max(min([*days, self.today]), self.today - _LONGEST_MEMORY)
            ages = curve.ages(days, first, self.today)
            self.ages += ages
            self._clocks[days] = len(self.ages), len(ages)
        number = self._policies.setdefault(policy, len(self._policies))
        self._rows += [(one, namespace_id, *self._clocks[days], number) for one in ids]

    def store(self) -> list[int]:
        if not self._rows:
            return []
        names = ("ids", "namespaces", "todays", "days", "policies")
        columns = map(sql.array, zip(*self._rows, strict=True))
        half_lives = [curve.HALF_LIFE_DAYS | json.loads(policy) for policy in self._policies]
        parameters = {
            **dict(zip(names, columns, strict=True)),
            "today": self.today,
            "ages": sql.array(self.ages),
            "half_lives": json.dumps(half_lives),
        }
        return [row[0] for row in sql.fetch(_RECOMPUTE, parameters)]


def fades_sooner(engram: Engram) -> bool:
    """It is on probation, as nothing is that was extracted before there was one."""
    [(does,)] = sql.fetch(f"SELECT {_FADES_SOONER} FROM memory_engram WHERE id = %s", [engram.id])
    return does


def refresh(engrams: Sequence[Engram]) -> None:
    """At once, after something that a person expects to see the effect of."""
    if engrams:
        recompute(engrams[0].team_id, [engram.id for engram in engrams])


def recompute(team_id: int, engram_ids: Sequence[int]) -> list[int]:
    """Call this inside the team. Returns the namespace of each memory whose strength changed."""
    batch, changed = _Batch(), []
    for namespace in sql.fetch(_NAMESPACES, {"team": team_id, "ids": sql.array(set(engram_ids))}):
        batch.add(*namespace)
        if len(batch.ages) > _MOST_AGES:
            changed += batch.store()
            batch = _Batch()
    return changed + batch.store()

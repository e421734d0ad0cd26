"""What agents asked and the memory could not answer, grouped by meaning."""

from collections.abc import Mapping
from datetime import datetime
from typing import NamedTuple

from django.core.cache import cache
from django.db.models import Count, Max, QuerySet
from pydantic import BaseModel

from accounts.namespace_names import DEFAULT, EVERY, PRIVATE
from accounts.principal import Principal
from memory.graph import meanings
from memory.models import Event, Use
from memory.recall import RecallRequest, recall

SHOWN = 5
CONSIDERED = 30
SAME_MEANING = 0.7
VERDICT_SECONDS = 30 * 24 * 3600
_ANSWERED = -1


class Unanswered(BaseModel):
    query: str
    times: int
    last_asked: datetime
    also: list[str] = []
    """Its other wordings."""
    namespace: str = ""
    """Where an answer would reach whoever asked. Blank for the default."""


class _Asked(NamedTuple):
    query: str
    times: int
    last_asked: datetime
    last_id: int


def unanswered(
    principal: Principal, uses: QuerySet[Use], names: Mapping[int, str]
) -> list[Unanswered]:
    """Call this inside the team. A question leaves the list once recall finds something for it."""
    empty = uses.filter(engram_ids=[]).exclude(query__in=["", "*"]).values_list("query")
    counted = empty.annotate(times=Count("*"), last=Max("at"), last_id=Max("id"))
    asked = [_Asked(*row) for row in counted.order_by("-times", "-last")[: 5 * CONSIDERED]]
    if not asked:
        return []
    verdicts = _Verdicts(principal, asked)
    found = []
    for group in _by_meaning([one for one in asked if verdicts.may_be_open(one)][:CONSIDERED]):
        while group and verdicts.is_answered(group[0]):
            group.pop(0)
        if group:
            found.append(_as_one(group, _place(uses, group[0], names)))
        if len(found) == SHOWN:
            break
    return found


class _Verdicts:
    """A recall takes long, so it is run again only after a memory has changed. The cache holds
    ids alone, and a question that is asked in vain once more has a new one."""

    def __init__(self, principal: Principal, asked: list[_Asked]) -> None:
        self._principal = principal
        self._known = cache.get_many(map(self._key, asked))
        events = Event.objects.filter(team_id=principal.team_id)
        self._latest_event = events.aggregate(latest=Max("id", default=0))["latest"]

    def may_be_open(self, one: _Asked) -> bool:
        return self._known.get(self._key(one)) != _ANSWERED

    def is_answered(self, one: _Asked) -> bool:
        if self._known.get(self._key(one)) == self._latest_event:
            return False
        request = RecallRequest(query=one.query, namespaces=[EVERY], limit=1)
        answered = bool(recall(self._principal, request).results)
        cache.set(self._key(one), _ANSWERED if answered else self._latest_event, VERDICT_SECONDS)
        return answered

    def _key(self, one: _Asked) -> str:
        return f"answered:{self._principal.actor}:{one.last_id}"


def _by_meaning(asked: list[_Asked]) -> list[list[_Asked]]:
    """Each group is led by its most asked wording, and the most asked group comes first."""
    groups: list[list[_Asked]] = []
    for one in asked:
        alike = (g for g in groups if meanings.similarity(g[0].query, one.query) >= SAME_MEANING)
        if group := next(alike, None):
            group.append(one)
        else:
            groups.append([one])
    return sorted(groups, key=lambda group: -sum(one.times for one in group))


def _place(uses: QuerySet[Use], one: _Asked, names: Mapping[int, str]) -> str:
    ids = uses.filter(id=one.last_id).values_list("namespace_ids", flat=True).first() or []
    asked = {names[namespace_id] for namespace_id in ids if namespace_id in names}
    own = asked - {DEFAULT, PRIVATE} or (asked - {DEFAULT} if DEFAULT not in asked else set())
    return own.pop() if len(own) == 1 else ""


def _as_one(group: list[_Asked], namespace: str) -> Unanswered:
    return Unanswered(
        query=group[0].query,
        times=sum(one.times for one in group),
        last_asked=max(one.last_asked for one in group),
        also=[one.query for one in group[1:]],
        namespace=namespace,
    )

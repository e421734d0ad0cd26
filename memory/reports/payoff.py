"""What the team's memories have done for its agents, by recorded events alone."""

from collections import Counter, defaultdict

from django.db.models import Count, QuerySet
from pydantic import BaseModel

from accounts.base import sql
from accounts.principal import Principal
from memory.kinds import Kind
from memory.models import Engram, Origin, Reinforcement
from memory.reading import records
from memory.reading.records import Memory
from memory.strength import showings

SHOWN = 5
OFTEN = 5
MOST_PRAISED = 500


class Helpful(BaseModel):
    """A memory, and how much good it has done."""

    memory: Memory
    shown: int
    times: int
    """That it was found helpful."""
    teammates: int
    """Other than its author, whose agents were shown it or found it helpful."""
    helped_teammates: int


class Payoff(BaseModel):
    shared: list[Helpful]
    shared_count: int
    shared_helpful_count: int
    helpful: list[Helpful]
    idle: list[Helpful]
    """Often shown, and never found helpful."""


def get_payoff(principal: Principal, live: QuerySet[Engram]) -> Payoff:
    """Call this inside the team, with the memories that the caller sees."""
    shown = showings.lately(principal.team_id)
    praise = Reinforcement.objects.filter(
        team_id=principal.team_id, cause=Reinforcement.Cause.HELPFUL
    ).values_list("engram_id")
    praised = praise.annotate(times=Count("*")).order_by("-times", "-engram_id")[:MOST_PRAISED]
    wanted = {*shown, *dict(praised)}
    known = live.filter(sql.among("id", wanted)).values_list("id", "user_id", "origin", "kind")
    rows = {one: rest for one, *rest in known}
    times: Counter[int] = Counter()
    praisers: dict[int, set[int | None]] = defaultdict(set)
    by_user = praise.filter(sql.among("engram_id", rows)).values_list("engram_id", "user_id")
    for one, user, count in by_user.annotate(times=Count("*")):
        times[one] += count
        praisers[one].add(user)

    figures = {}
    for one, (author, origin, _) in rows.items():
        seen = shown.get(one, showings.Showings(0, []))
        # A file's rules were not learned by whoever imported it.
        is_learned = author is not None and origin != Origin.IMPORTED
        others = {*seen.to_users, *praisers[one]} - {author, None} if is_learned else set()
        figures[one] = {"shown": seen.times, "times": times[one], "teammates": len(others)}
        figures[one]["helped_teammates"] = len(others & praisers[one])

    def ranked(*by: str) -> list[int]:
        return sorted(figures, key=lambda one: [*(figures[one][n] for n in by), one], reverse=True)

    shared = [
        one for one in ranked("helped_teammates", "teammates", "shown") if figures[one]["teammates"]
    ]
    idle = [one for one in ranked("shown") if figures[one]["shown"] >= OFTEN and not times[one]]
    lists = {
        "shared": shared[:SHOWN],
        "helpful": [one for one in ranked("times")[:SHOWN] if times[one]],
        "idle": [one for one in idle if rows[one][2] not in (Kind.EPISODE, Kind.TASK)][:SHOWN],
    }
    found = records.load_fields(principal, list({one for ids in lists.values() for one in ids}))
    return Payoff(
        shared_count=len(shared),
        shared_helpful_count=sum(figures[one]["helped_teammates"] > 0 for one in shared),
        **{
            name: [
                Helpful(memory=Memory(**found[one]), **figures[one]) for one in ids if one in found
            ]
            for name, ids in lists.items()
        },
    )

"""What is known of the request or task in hand, for logs and metrics. It holds no text."""

from collections import defaultdict
from contextvars import ContextVar
from dataclasses import dataclass, field
from time import perf_counter


@dataclass(slots=True)
class Trace:
    id: str
    route: str = "other"
    """A URL pattern or a task's name. A path could hold a name or a token."""
    team_id: int | None = None
    expected_team_id: int | None = None
    """The team that the same credential acted for last. Good for taking turns, never for access."""
    started: float = field(default_factory=perf_counter)
    stages: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))


current: ContextVar[Trace | None] = ContextVar("trace", default=None)


def note_team(team_id: int) -> None:
    if trace := current.get():
        trace.team_id = team_id


class stage:
    """Add the block's time to a stage. A class, which costs a third of what a generator does."""

    __slots__ = ("_name", "_started")

    def __init__(self, name: str) -> None:
        self._name = name

    def __enter__(self) -> None:
        self._started = perf_counter()

    def __exit__(self, *_: object) -> None:
        if trace := current.get():
            trace.stages[self._name] += perf_counter() - self._started

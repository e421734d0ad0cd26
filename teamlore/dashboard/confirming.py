"""Show what an action would do, and then do it only if that is still so."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.http import HttpResponse

from memory.changes.holding import holding
from memory.organising.consequences import Consequences
from teamlore.dashboard.pages import Visit


def ask(visit: Visit, action: str, consequences: Consequences, **shown: object) -> HttpResponse:
    """The page sends the same fields again, to the same address."""
    fields = {name: value for name, value in visit.given.items() if name != "seen"}
    return visit.show("confirm", action=action, plan=consequences, fields=fields, **shown)


@contextmanager
def as_confirmed(visit: Visit, preview: Callable[[], Consequences | None]) -> Iterator[None]:
    with holding(visit.principal):
        consequences = preview()
        visit.require_unchanged(consequences and consequences.at_stake, "What this would do")
        yield

"""The one pool of threads in which a web process runs services, each with a connection to hand."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import ParamSpec, TypeVar

from django.conf import settings
from django.db import close_old_connections

from accounts.base import tracing
from accounts.base.errors import Unavailable
from teamlore.server.overload.turns import Turns

P = ParamSpec("P")
T = TypeVar("T")

LONGEST_WAIT_SECONDS = 10

turns = Turns(settings.WEB_THREADS)
_pool = ThreadPoolExecutor(settings.WEB_THREADS, thread_name_prefix="web")


async def run(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """A request's first visit is refused if it waits too long. One that has begun is finished."""
    trace = tracing.current.get()

    def call() -> T:
        tracing.current.set(trace)
        try:
            with tracing.stage("service"):
                return function(*args, **kwargs)
        finally:
            close_old_connections()

    team = trace and (trace.team_id or trace.expected_team_id)
    patience = LONGEST_WAIT_SECONDS if trace and "service" not in trace.stages else None
    try:
        with tracing.stage("queue"):
            await turns.take(team, patience)
    except TimeoutError:
        raise Unavailable("The service is too busy, and did nothing; try again shortly.") from None
    try:
        return await asyncio.get_running_loop().run_in_executor(_pool, call)
    finally:
        turns.give_back(team)

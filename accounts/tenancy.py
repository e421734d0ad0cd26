"""The tenant context: Postgres shows a transaction only the rows of the team that it entered."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from django.core.exceptions import ImproperlyConfigured
from django.db import transaction

from accounts.base import deadlines, sql, tracing

_entered: ContextVar[int | None] = ContextVar("entered_team", default=None)

# A sequential scan would read every team's rows, yet a plan made while a table was small would
# keep one. Our prepared statements are written to need one plan, whatever their parameters.
_ENTER = """
    SELECT set_config('teamlore.team_id', %s, true), set_config('enable_seqscan', 'off', true),
           set_config('jit', 'off', true),
           set_config('plan_cache_mode', 'force_generic_plan', true),
           set_config('statement_timeout', %s, true), set_config('lock_timeout', %s, true),
           set_config('idle_in_transaction_session_timeout', %s, true)
"""


@contextmanager
def enter_team(team_id: int) -> Iterator[None]:
    """Run the block in one transaction as this team. Entering the same team again is free."""
    if _entered.get() == team_id:
        yield
        return
    if _entered.get() is not None:
        raise RuntimeError("Leave one team before entering another.")
    token = _entered.set(team_id)
    tracing.note_team(team_id)
    try:
        # Durable, because an enclosing transaction would keep the setting after the block.
        with tracing.stage("transaction"), transaction.atomic(durable=True):
            sql.execute(_ENTER, [str(team_id), *deadlines.in_milliseconds()])
            try:
                yield
            finally:
                _entered.set(None)  # Callbacks that run on commit are outside the team.
    finally:
        _entered.reset(token)


def refuse_privileged_role() -> None:
    [(role, bypasses)] = sql.fetch(
        "SELECT rolname, rolsuper OR rolbypassrls FROM pg_roles WHERE rolname = current_user"
    )
    if bypasses:
        raise ImproperlyConfigured(
            f"The database role {role} bypasses row-level security; put a role without "
            "SUPERUSER and BYPASSRLS in DATABASE_URL."
        )

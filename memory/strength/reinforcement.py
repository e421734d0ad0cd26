"""Record that a memory proved useful, or was learned again. Call these inside the team."""

from datetime import date

from django.utils import timezone

from accounts.principal import Principal
from memory import strength
from memory.models import Engram, Reinforcement
from memory.strength import uses
from memory.text.terms import term_id


def reinforce(
    principal: Principal,
    engram: Engram,
    cause: Reinforcement.Cause,
    session: str | None = None,
    day: date | None = None,
) -> Reinforcement | None:
    """Once for each caller and session, or without a session each day. None if it was a repeat."""
    day = day or timezone.now().date()
    reinforcement, created = Reinforcement.objects.get_or_create(
        engram=engram,
        cause=cause,
        occasion=term_id(f"{principal.actor} {session or day}"),
        defaults={"day": day, **principal.attribution},
    )
    if created:
        strength.refresh([engram])
    return reinforcement if created else None


def relearn(principal: Principal, engram: Engram, session: str | None) -> bool:
    """Neither the session that wrote it nor a caller who has just read it has learned anything."""
    if _is_own_session(principal, engram, session) or uses.was_just_served(principal, engram):
        return False
    reinforce(principal, engram, Reinforcement.Cause.RELEARNED, session)
    return True


def _is_own_session(principal: Principal, engram: Engram, session: str | None) -> bool:
    if engram.actor != principal.actor:
        return False
    if session and engram.session:
        return session == engram.session.key
    return engram.recorded_at.date() == timezone.now().date()

"""The one statement of who sees what. Call these inside the team.

A caller sees a row if both hold:

1. It lies in a namespace that they may read (`namespaces.readable`). A subject's part of a
   namespace is among those only in a call that names the subject.
2. It has been approved, or it is their own, or they are an admin who is reviewing.

A passage is seen with its document, a mention with its memory or document, and a session while
nothing in it waits for approval. What goes into an agent's prompt is never reviewing, so that
nobody's unapproved words steer an admin's agent.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self

from django.db.models import Exists, OuterRef, Q, QuerySet

from accounts.base import sql
from accounts.namespace_names import EVERY
from accounts.principal import Principal, Scope
from memory.access import namespaces
from memory.models import LIVE, Document, Engram, Flag, Mention, Session

Names = Sequence[str] | None
"""Of namespaces. None is those that the caller's connection covers."""


@dataclass(frozen=True)
class Viewer:
    actor: str
    reviews: bool = False

    @classmethod
    def of(cls, principal: Principal, *, reviewing: bool) -> Self:
        return cls(principal.actor, reviewing and Scope.ADMIN in principal.scopes)

    @property
    def parameters(self) -> dict[str, Any]:
        """For `Approval.sql`."""
        return {"actor": self.actor, "reviews": self.reviews}

    def sees(self, approved: Q | Exists, author: str = "actor") -> Q:
        return Q() if self.reviews else Q(approved) | Q(**{author: self.actor})


@dataclass(frozen=True)
class Approval:
    """The second rule for one table: as a filter, as SQL, and for a row in hand."""

    column: str
    when_approved: bool

    def q(self, viewer: Viewer, path: str = "") -> Q:
        return viewer.sees(Q(**{path + self.column: self.when_approved}), f"{path}actor")

    def sql(self, table: str) -> str:
        approved = f"{table}.{self.column} = {self.when_approved}"
        return f"({approved} OR {table}.actor = %(actor)s OR %(reviews)s)"

    def shows(self, viewer: Viewer, row: Engram | Document) -> bool:
        is_approved = getattr(row, self.column) == self.when_approved
        return is_approved or row.actor == viewer.actor or viewer.reviews


ANYONE = Viewer(actor="")
"""Sees only what has been approved."""
MEMORY = Approval("held", when_approved=False)
DOCUMENT = Approval("approved", when_approved=True)
SESSION_SQL = """(s.actor = %(actor)s OR %(reviews)s OR (
    NOT EXISTS (SELECT FROM memory_document WHERE session_id = s.id AND NOT approved)
    AND NOT EXISTS (SELECT FROM memory_engram WHERE session_id = s.id AND held)
))"""
"""The second rule for `memory_session s`, as `Sight.sessions` has it."""


class Sight:
    """What one caller sees in some namespaces. A `path` leads to the row from another table."""

    def __init__(
        self, principal: Principal, spaces: Iterable[namespaces.Space], *, reviewing: bool
    ) -> None:
        self.principal = principal
        self.spaces = {space.id: space for space in spaces}
        self.names = {one: space.name for one, space in self.spaces.items()}
        self.viewer = Viewer.of(principal, reviewing=reviewing)

    @classmethod
    def of(
        cls,
        principal: Principal,
        names: Names = (EVERY,),
        *,
        reviewing: bool,
        field: str = "namespaces",
    ) -> "Sight":
        spaces = namespaces.readable(principal, names, field=field)
        return Sight(principal, spaces, reviewing=reviewing)

    @property
    def parameters(self) -> dict[str, Any]:
        """For SQL that has `Approval.sql` in it."""
        place = {"team": self.principal.team_id, "namespaces": sql.array(self.spaces)}
        return self.viewer.parameters | place

    def engrams(self) -> QuerySet[Engram]:
        return Engram.objects.filter(self.engram())

    def documents(self) -> QuerySet[Document]:
        return Document.objects.filter(self.document())

    def mentions(self) -> QuerySet[Mention]:
        return Mention.objects.filter(self.mention())

    def sessions(self) -> QuerySet[Session]:
        unapproved = Exists(Document.objects.filter(session=OuterRef("pk"), approved=False))
        held = Exists(Engram.objects.filter(session=OuterRef("pk"), held=True))
        sessions = Session.objects.filter(self._within(""), self.viewer.sees(~unapproved & ~held))
        subject = self.principal.subject  # What the team is working on is no end user's business.
        return sessions.filter(namespace__subject=subject) if subject else sessions

    def engram(self, path: str = "") -> Q:
        return self._within(path) & MEMORY.q(self.viewer, path)

    def document(self, path: str = "") -> Q:
        return self._within(path) & DOCUMENT.q(self.viewer, path)

    def mention(self, path: str = "") -> Q:
        of_memory = MEMORY.q(self.viewer, f"{path}engram__")
        return self._within(path) & (of_memory | DOCUMENT.q(self.viewer, f"{path}document__"))

    def _within(self, path: str) -> Q:
        team = {} if path else {"team_id": self.principal.team_id}
        return Q(sql.among(f"{path}namespace_id", self.spaces), **team)


def visible(
    principal: Principal, names: Names = (EVERY,), *, field: str = "namespaces"
) -> QuerySet[Engram]:
    """Memories in any status, as a person browses them."""
    return Sight.of(principal, names, reviewing=True, field=field).engrams()


def readable_documents(principal: Principal, names: Names = (EVERY,)) -> QuerySet[Document]:
    """Those that have been read to their end."""
    return Sight.of(principal, names, reviewing=False).documents().filter(epoch__isnull=False)


def readable_mentions(principal: Principal, names: Names = (EVERY,)) -> QuerySet[Mention]:
    """Those of memories in use, and of documents that have been read to their end."""
    mentions = Sight.of(principal, names, reviewing=False).mentions()
    return mentions.filter(Q(engram=None) | Q(engram__status__in=LIVE), epoch__isnull=False)


def shown_flag(viewer: Viewer) -> Q:
    """A proposal is a change that has not been approved."""
    return viewer.sees(~Q(reason=Flag.Reason.PROPOSED), "details__actor")

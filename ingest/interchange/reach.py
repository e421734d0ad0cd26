"""What one caller may take out. Use it inside the team."""

from django.db.models import Exists, OuterRef, Q, QuerySet

from accounts.principal import Principal, Scope
from memory.access import namespaces
from memory.models import (
    Derivation,
    Document,
    Edge,
    Engram,
    Flag,
    Mention,
    Namespace,
    Session,
)


class Reach:
    def __init__(self, principal: Principal, name: str) -> None:
        self.principal, self.name = principal, name
        spaces = namespaces.readable(principal, [name], field="namespace")
        self.names = {space.id: space.name for space in spaces}
        self._is_reviewer = Scope.ADMIN in principal.scopes

    def namespaces(self) -> QuerySet[Namespace]:
        return Namespace.objects.filter(id__in=self.names)

    def engrams(self) -> QuerySet[Engram]:
        return Engram.objects.filter(self._engram(""), team_id=self.principal.team_id)

    def documents(self) -> QuerySet[Document]:
        """An import's job has a document too, but with nothing in it."""
        return Document.objects.filter(self._document(""), job__imported=None)

    def sessions(self) -> QuerySet[Session]:
        """A teammate's is left out while it has anything that waits for review."""
        unapproved = Exists(Document.objects.filter(session=OuterRef("pk"), approved=False))
        waiting = unapproved | Exists(Engram.objects.filter(session=OuterRef("pk"), held=True))
        sessions = Session.objects.filter(team_id=self.principal.team_id, namespace__in=self.names)
        return sessions.filter(self._unless_reviewer(~waiting | Q(actor=self.principal.actor)))

    def superseded(self) -> QuerySet[Engram]:
        return self.engrams().filter(self._engram("superseded_by__"))

    def derivations(self) -> QuerySet[Derivation]:
        return Derivation.objects.filter(self._engram("engram__"), self._engram("source__"))

    def flags(self) -> QuerySet[Flag]:
        """A proposal shows only to its author and to reviewers."""
        own = ~Q(reason=Flag.Reason.PROPOSED) | Q(details__actor=self.principal.actor)
        return Flag.objects.filter(
            self._engram("engram__"),
            Q(other=None) | self._engram("other__"),
            self._unless_reviewer(own),
        )

    def mentions(self) -> QuerySet[Mention]:
        return Mention.objects.filter(self._mention(""), team_id=self.principal.team_id)

    def edges(self) -> QuerySet[Edge]:
        return Edge.objects.filter(self._mention("source__"), self._mention("target__"))

    def _engram(self, path: str) -> Q:
        return self._within(path) & self._shown(path, held=False)

    def _document(self, path: str) -> Q:
        return self._within(path) & self._shown(path, approved=True)

    def _mention(self, path: str) -> Q:
        by_engram = self._shown(f"{path}engram__", held=False)
        return self._within(path) & (by_engram | self._shown(f"{path}document__", approved=True))

    def _within(self, path: str) -> Q:
        return Q(**{f"{path}namespace_id__in": list(self.names)})

    def _shown(self, path: str, **to_all: bool) -> Q:
        shown = Q(**{path + name: value for name, value in to_all.items()})
        return self._unless_reviewer(shown | Q(**{f"{path}actor": self.principal.actor}))

    def _unless_reviewer(self, condition: Q) -> Q:
        return Q() if self._is_reviewer else condition

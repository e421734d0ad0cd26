"""What one caller may take out. Use it inside the team."""

from django.db.models import Q, QuerySet

from accounts.principal import Principal
from memory.access import namespaces
from memory.access.visibility import Sight, shown_flag
from memory.models import Derivation, Document, Edge, Engram, Flag, Namespace


class Reach(Sight):
    def __init__(self, principal: Principal, name: str) -> None:
        spaces = namespaces.readable(principal, [name], field="namespace")
        super().__init__(principal, spaces, reviewing=True)
        self.name = name

    def namespaces(self) -> QuerySet[Namespace]:
        return Namespace.objects.filter(id__in=self.names)

    def documents(self) -> QuerySet[Document]:
        """An import's job has a document too, but with nothing in it."""
        return super().documents().filter(job__imported=None)

    def superseded(self) -> QuerySet[Engram]:
        return self.engrams().filter(self.engram("superseded_by__"))

    def derivations(self) -> QuerySet[Derivation]:
        return Derivation.objects.filter(self.engram("engram__"), self.engram("source__"))

    def flags(self) -> QuerySet[Flag]:
        return Flag.objects.filter(
            self.engram("engram__"), Q(other=None) | self.engram("other__"), shown_flag(self.viewer)
        )

    def edges(self) -> QuerySet[Edge]:
        return Edge.objects.filter(self.mention("source__"), self.mention("target__"))

"""What one caller may take out. Use it inside the team."""

from django.db.models import Q, QuerySet

from accounts.base import sql
from accounts.principal import Principal
from memory.access import namespaces
from memory.access.visibility import Sight, shown_flag
from memory.models import Derivation, Document, Edge, Engram, Flag, Namespace


class Reach(Sight):
    def __init__(self, principal: Principal, name: str, *, subjects: bool = False) -> None:
        spaces = namespaces.readable(principal.alone(), [name], field="namespace")
        if subjects:
            spaces += namespaces.of_every_subject(principal, spaces)
        super().__init__(principal, spaces, reviewing=True)
        self.name, self.subjects = name, subjects

    def namespaces(self) -> QuerySet[Namespace]:
        return Namespace.objects.filter(sql.among("id", self.spaces), subject="")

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

"""The approved rules as Markdown, ready to be an `AGENTS.md`."""

import re
from functools import partial
from typing import Literal

from django.db.models import (
    BooleanField,
    Case,
    Exists,
    ExpressionWrapper,
    F,
    OuterRef,
    Q,
    QuerySet,
    TextField,
    Value,
    When,
)
from django.utils import timezone

from accounts.namespace_names import is_private
from ingest.exporting.layout import Layout, Section
from ingest.interchange.reach import Reach
from memory.kinds import Kind
from memory.models import Engram, Flag, Status
from memory.text.visible import visible

_TITLES = {
    Kind.CONVENTION: "Conventions",
    Kind.CORRECTION: "Corrections",
    Kind.DECISION: "Decisions",
    Kind.FACT: "Facts",
    Kind.GOTCHA: "Gotchas",
    Kind.PREFERENCE: "Preferences",
    Kind.PROCEDURE: "Procedures",
    Kind.TERMINOLOGY: "Terminology",
}
_TITLE = Case(
    When(~Q(heading=""), then=F("heading")),
    *(When(kind=kind, then=Value(title)) for kind, title in _TITLES.items()),
    output_field=TextField(),
)
_LINE_END = re.compile(r"\r\n?|\n")


Unsettled = Literal["include", "mark", "omit"]


def layout(_: Reach, unsettled: Unsettled = "include") -> Layout:
    order = ["namespace__name", _TITLE, "-pinned", "id"]
    section = Section(
        partial(_rules, unsettled), _Writer(unsettled != "include").write, order=order
    )
    return Layout("text/markdown; charset=utf-8", "md", "", [section])


def _rules(unsettled: Unsettled, reach: Reach) -> QuerySet[Engram]:
    conflicts = Flag.objects.filter(
        reason=Flag.Reason.CONFLICT,
        settled_at=None,
        engram__status=Status.ACTIVE,
        other__status=Status.ACTIVE,
        other__namespace=F("engram__namespace"),
    )
    sides = (Exists(conflicts.filter(**{side: OuterRef("pk")})) for side in ("engram", "other"))
    rules = _approved(reach).annotate(
        in_conflict=ExpressionWrapper(Q(*sides, _connector=Q.OR), BooleanField())
    )
    return rules.filter(reviewed=True, in_conflict=False) if unsettled == "omit" else rules


def _approved(reach: Reach) -> QuerySet[Engram]:
    """The file is for committing, so `@me` is in it only if it was asked for."""
    disputed = Flag.objects.filter(Flag.WITHHOLDING, engram=OuterRef("pk"))
    engrams = reach.engrams().filter(
        ~Exists(disputed),
        Q(expires_at=None) | Q(expires_at__gt=timezone.now()),
        status=Status.ACTIVE,
        kind__in=_TITLES,
    )
    return engrams if is_private(reach.name) else engrams.filter(namespace__owner=None)


class _Writer:
    """Remembers, from one part to the next, which headings it is under."""

    def __init__(self, marks_unreviewed: bool) -> None:
        self._marks_unreviewed = marks_unreviewed
        self._namespace = self._title = ""

    def write(self, reach: Reach, engrams: list[Engram]) -> str:
        whose = f", for {subject}" if (subject := reach.principal.subject) else ""
        rules = (self._rule(reach.names[one.namespace_id] + whose, one) for one in engrams)
        return "".join(map(visible, rules))

    def _rule(self, namespace: str, engram: Engram) -> str:
        title, headings = engram.heading or _TITLES[Kind(engram.kind)], ""
        if namespace != self._namespace:
            headings = ("\n" if self._namespace else "") + f"# {namespace}\n"
        if (namespace, title) != (self._namespace, self._title):
            headings += f"\n## {title}\n\n"
        self._namespace, self._title = namespace, title
        # Indented, no line of a text can leave its item or open a section.
        first, *rest = _LINE_END.split(self._mark(engram) + _with_subject(engram).strip())
        return headings + "\n".join([f"- {first}", *(line and f"  {line}" for line in rest)]) + "\n"

    def _mark(self, engram: Engram) -> str:
        if getattr(engram, "in_conflict", False):
            return "(in conflict) "
        return "(unreviewed) " if self._marks_unreviewed and not engram.reviewed else ""


def _with_subject(engram: Engram) -> str:
    """A statement often leaves its subject unsaid."""
    is_said = engram.entity.casefold().replace("-", " ") in engram.text.casefold().replace("-", " ")
    return engram.text if is_said else f"{engram.entity}: {engram.text}"

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, Self

from django.utils import timezone
from django.utils.text import slugify
from pydantic import Field, model_validator

from accounts import audit
from accounts.base.batches import Ids, ids_of, in_batches
from accounts.base.errors import Invalid
from accounts.base.inputs import Input
from accounts.models import Team
from accounts.namespace_names import EVERY, NamespaceOrEvery
from accounts.principal import Principal, Scope
from accounts.tenancy import enter_team
from ingest.exporting import lines, rules, spreadsheet
from ingest.exporting.layout import Layout, Section
from ingest.interchange.reach import Reach
from memory.text.subjects import OptionalSubject


class ExportRequest(Input):
    namespace: NamespaceOrEvery | None = Field(None, description="By default, all that you read.")
    subject: OptionalSubject = None
    format: Literal["jsonl", "markdown", "csv"] = "jsonl"
    subjects: bool = Field(False, description="Every subject's data too. For admins.")
    unsettled: rules.Unsettled = Field(
        "include", description="For Markdown: rules that are unreviewed or in conflict."
    )
    retired: bool = Field(True, description="For CSV: also memories that are no longer in use.")

    @model_validator(mode="after")
    def _check_subjects(self) -> Self:
        if self.subjects and (self.subject or self.format == "markdown"):
            raise Invalid("It takes jsonl or csv, and no single subject.", field="subjects")
        return self


@dataclass
class Export:
    media_type: str
    filename: str
    total: int
    """Records, of which `done` have been given out."""
    done: int = 0
    parts: Iterator[bytes] = field(init=False)


def export(principal: Principal, request: ExportRequest) -> Export:
    """What there is now is listed at once. Each part then reads its rows in its own transaction."""
    principal.require(Scope.READ, "export")
    principal, name = principal.about(request.subject), request.namespace or EVERY
    with enter_team(principal.team_id):
        reach = Reach(principal, name, subjects=request.subjects)
        layout = _layout(request, reach)
        # What refers to others is listed first, so that all that it refers to is listed too.
        listed = [(section, _ids(section, reach)) for section in layout.sections[::-1]][::-1]
        audit.record(principal, "memory.exported", request.format)
    subject = Team.objects.get(id=principal.team_id).slug if name == EVERY else name
    stem = slugify(subject.replace("/", "-").replace(".", "-"))[:80] or "teamlore"
    filename = f"{stem}-{timezone.now():%Y-%m-%d}.{layout.extension}"
    result = Export(layout.media_type, filename, sum(len(ids) for _, ids in listed))
    result.parts = _parts(result, layout, listed, reach)
    return result


def _layout(request: ExportRequest, reach: Reach) -> Layout:
    if request.format == "markdown":
        return rules.layout(reach, request.unsettled)
    if request.format == "csv":
        return spreadsheet.layout(reach, retired=request.retired)
    return lines.layout(reach)


def _ids(section: Section, reach: Reach) -> Ids:
    return ids_of(section.rows(reach).order_by(*section.order))


def _parts(
    result: Export, layout: Layout, listed: list[tuple[Section, Ids]], first: Reach
) -> Iterator[bytes]:
    yield layout.opening.encode()
    for section, ids in listed:
        for page in in_batches(ids, section.page):
            with enter_team(first.principal.team_id):
                reach = Reach(first.principal, first.name, subjects=first.subjects)
                rows = section.rows(reach).in_bulk(page)
                part = section.write(reach, [rows[one] for one in page if one in rows])
            result.done += len(page)
            yield part.encode()
    yield layout.closing.encode()

"""Accept a text for ingestion."""

import hashlib
from typing import Annotated

from pydantic import AfterValidator, Field

from accounts.base import sql
from accounts.base.inputs import Input, prose
from accounts.models import Usage
from accounts.namespace_names import NamespaceName
from accounts.plans import quotas, usage
from accounts.principal import Principal, Scope
from accounts.tenancy import enter_team
from ingest.documents.chunking import chunk_spans
from ingest.interchange.texts import MAX_TEXT, looks_binary
from ingest.jobs import control, queue, reports
from ingest.models import Job, JobStatus
from memory.access import namespaces
from memory.briefing.echo import without_echo
from memory.models import Chunk, Document, Namespace
from memory.text import fields
from memory.text.redaction import Redaction, scrub
from memory.writing import sessions

EARLIER_DOCUMENTS_CHECKED = 20


def _not_binary(text: str) -> str:
    if looks_binary(text):
        raise ValueError("This looks like a binary file; send its text instead")
    return text


class NewIngest(Input):
    text: Annotated[str, *prose(MAX_TEXT), AfterValidator(_not_binary)] = Field(
        description="A session summary, transcript or document."
    )
    namespace: NamespaceName | None = None
    ontology: fields.Name | None = Field(None, description="A label; by default the client's name.")
    filename: fields.Source = ""
    session: fields.SessionKey | None = Field(
        None, description="Send the same id again as a transcript grows."
    )


class Submitted(reports.JobReport):
    duplicate: bool = Field(description="The text was ingested before, and this is that job.")
    redactions: list[Redaction]


def submit(principal: Principal, new: NewIngest, *, restart: bool = True) -> Submitted:
    principal.require(Scope.WRITE, "ingest a text")
    new, redactions = scrub(new)
    digest = _digest(new.text)
    with enter_team(principal.team_id):
        space = namespaces.writable(principal, new.namespace)
        sql.lock(int(digest[:15], 16))
        same = reports.visible_jobs(principal).filter(
            document__namespace_id=space.id, document__digest=digest
        )
        job = same.select_for_update(of=["self"]).first()
        duplicate = job is not None
        if job is None:
            job = create_job(principal, space, new, digest)
        elif restart and job.status in control.STOPPED:
            control.start(job)
        report = reports.report(principal, job)
    return Submitted(**dict(report), duplicate=duplicate, redactions=redactions)


def create_job(principal: Principal, space: namespaces.Space, new: NewIngest, digest: str) -> Job:
    earlier = _continued_document(principal, space, new)
    text = without_echo(new.text[_resume_point(new.text, earlier.length) if earlier else 0 :])
    chunks = [text[start:end] for start, end in chunk_spans(text)] if text.strip() else [""]
    document = Document(
        **principal.attribution,
        namespace_id=space.id,
        actor=principal.actor,
        ontology=new.ontology or principal.signature,
        filename=new.filename,
        digest=digest,
        length=len(new.text),
        continues=earlier,
        words=len(text.split()),
        approved=not space.is_reviewed_first,
    )
    quotas.require_words(principal.team_id, document.words)
    # A short text without a session is taken for the summary of one.
    if new.session or len(chunks) <= queue.BULK_ABOVE_STEPS:
        inherited = earlier.session.key if earlier and earlier.session else None
        key = new.session or inherited or str(document.uuid)
        document.session_id, _ = sessions.extend(principal, space.id, key, 0)
    document.save()
    Chunk.objects.bulk_create(
        Chunk(team_id=principal.team_id, document=document, number=number, text=chunk)
        for number, chunk in enumerate(chunks)
    )
    usage.add(principal, Usage.Meter.INGESTED_WORDS, document.words)
    job = Job(team_id=principal.team_id, document=document, steps=len(chunks))
    job.needs_approval = _needs_approval(document, new)
    control.start(job)
    return job


def _needs_approval(document: Document, new: NewIngest) -> bool:
    limit = Namespace.objects.get(id=document.namespace_id).approve_above_words
    return new.session is None and 0 < limit < document.words


def _continued_document(
    principal: Principal, space: namespaces.Space, new: NewIngest
) -> Document | None:
    """The caller's longest recent document that this text begins with."""
    own = Document.objects.filter(namespace_id=space.id, actor=principal.actor)
    own = own.exclude(job__status__in=[*control.STOPPED, JobStatus.AWAITING_APPROVAL])
    if new.session:
        own = own.filter(session__key=new.session)
    latest = own.filter(length__lt=len(new.text)).order_by("-id")[:EARLIER_DOCUMENTS_CHECKED]
    for document in sorted(latest, key=lambda document: -document.length):
        if _digest(new.text[: document.length]) == document.digest:
            return document
    return None


def _resume_point(text: str, known: int) -> int:
    """If the earlier text stopped in the middle of a sentence, read that sentence again."""
    if text[known] in "\r\n" or text[known - 1] in "\n.!?":
        return known
    return max(text.rfind("\n", 0, known), text.rfind(". ", 0, known)) + 1


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()

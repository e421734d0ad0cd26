"""Accept a text for ingestion."""

import hashlib

from django.db.models import Q
from pydantic import Field

from accounts.base import sql
from accounts.models import Usage
from accounts.plans import quotas, usage
from accounts.principal import Principal, Scope
from accounts.tenancy import enter_team
from ingest.documents import notes
from ingest.documents.chunking import MOST_CHUNKS, chunk_spans
from ingest.documents.inputs import NewIngest, cleaned
from ingest.extraction import person
from ingest.jobs import control, reports
from ingest.models import Job, JobStatus
from memory.access import namespaces
from memory.briefing.echo import without_echo
from memory.models import Chunk, Document, Namespace
from memory.models.documents import LESSON_EXTRACTOR, PERSON_EXTRACTOR
from memory.reading.listing import with_metadata
from memory.text.redaction import Redaction
from memory.text.subjects import scope_of
from memory.writing import sessions

EARLIER_DOCUMENTS_CHECKED = 20


class Submitted(reports.JobReport):
    duplicate: bool = Field(description="The text was ingested before, and this is that job.")
    redactions: list[Redaction]


def submit(
    principal: Principal, new: NewIngest, *, restart: bool = True, once: bool = True
) -> Submitted:
    """Without `once`, a text that was ingested before is read again."""
    principal.require(Scope.WRITE, "ingest a text")
    principal = principal.about(new.subject)
    new, redactions = cleaned(new)
    digest = _digest(new.text or "")
    with enter_team(principal.team_id):
        space = namespaces.writable(principal, new.namespace)
        sql.lock(int(digest[:15], 16))
        same = reports.visible_jobs(principal).filter(
            document__namespace_id=space.id, document__digest=digest
        )
        same = same.filter(_same_occasion(new)) if space.subject else same
        job = same.select_for_update(of=["self"]).first() if once else None
        duplicate = job is not None
        if job is None:
            job = create_job(principal, space, new, digest)
        elif restart and job.status in control.STOPPED:
            control.restart(principal, job)
        report = reports.report(principal, job)
    return Submitted(**dict(report), duplicate=duplicate, redactions=redactions)


def _same_occasion(new: NewIngest) -> Q:
    """A person may say the same on another day, and it is then news again."""
    same = Q(document__metadata=new.metadata, document__occurred_at=new.occurred_at)
    return same & Q(document__session__key=new.session) if new.session else same


def create_job(principal: Principal, space: namespaces.Space, new: NewIngest, digest: str) -> Job:
    """Takes what `cleaned` gives."""
    whole = new.text or ""
    earlier = _continued_document(principal, space, whole, new)
    text = without_echo(whole[_resume_point(whole, earlier.length) if earlier else 0 :])
    chunks = [text[start:end] for start, end in chunk_spans(text)] if text.strip() else [""]
    is_chat = space.subject and person.is_conversation(whole)
    document = Document(
        **principal.attribution,
        namespace_id=space.id,
        actor=principal.actor,
        ontology=new.ontology or principal.signature,
        filename=new.filename,
        digest=digest,
        length=len(whole),
        tags=new.tags,
        metadata=new.metadata,
        occurred_at=new.occurred_at,
        expires_at=new.expires_at,
        extractor=PERSON_EXTRACTOR if is_chat else LESSON_EXTRACTOR,
        continues=earlier,
        words=quotas.count_words(text),
        approved=not space.is_reviewed_first,
    )
    quotas.require_words(principal.team_id, document.words)
    # A short text without a session is taken for the summary of one.
    if new.session or len(chunks) <= MOST_CHUNKS:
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
    job.notes = notes.on_arrival(document, text)
    job.needs_approval = _needs_approval(document, new)
    control.start(job)
    return job


def _needs_approval(document: Document, new: NewIngest) -> bool:
    limit = Namespace.objects.get(id=document.namespace_id).approve_above_words
    return new.session is None and 0 < limit < document.words


def _continued_document(
    principal: Principal, space: namespaces.Space, text: str, new: NewIngest
) -> Document | None:
    """The caller's longest recent document that this text begins with."""
    own = Document.objects.filter(namespace_id=space.id, actor=principal.actor)
    own = own.exclude(job__status__in=[*control.STOPPED, JobStatus.AWAITING_APPROVAL])
    own = with_metadata(own, scope_of(new.metadata))
    if new.session:
        own = own.filter(session__key=new.session)
    shorter = own.filter(length__gt=0, length__lt=len(text))
    latest = shorter.order_by("-id")[:EARLIER_DOCUMENTS_CHECKED]
    for document in sorted(latest, key=lambda document: -document.length):
        if _digest(text[: document.length]) == document.digest:
            return document
    return None


def _resume_point(text: str, known: int) -> int:
    """If the earlier text stopped in the middle of a sentence, read that sentence again."""
    if text[known] in "\r\n" or text[known - 1] in "\n.!?":
        return known
    return max(text.rfind("\n", 0, known), text.rfind(". ", 0, known)) + 1


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()

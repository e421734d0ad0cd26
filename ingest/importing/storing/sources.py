"""Store the namespaces, sessions and documents of an import."""

from django.utils import timezone

from accounts.models import Usage
from accounts.namespace_names import DEFAULT, is_private
from accounts.plans import quotas, usage
from ingest.importing.storing.step import THERE_ALREADY, Rows, Step
from ingest.interchange.records import (
    DEFAULT_POLICY,
    DOCUMENT_FIELDS,
    SESSION_FIELDS,
    DocumentRecord,
    NamespaceRecord,
    SessionRecord,
)
from ingest.models import Job, JobStatus, Outcome
from memory.access import namespaces
from memory.access.visibility import Sight
from memory.models import ActiveDay, Chunk, Document, Engram, Namespace, Session
from memory.organising import policies
from memory.sources import excerpts


def store_namespaces(step: Step, rows: Rows[NamespaceRecord]) -> None:
    """A namespace that has memories or a policy of its own keeps its settings."""
    for row, record, space in step.placed(rows):
        unset = Namespace.objects.filter(id=space.id, **DEFAULT_POLICY)
        if space.id and (not unset.exists() or _is_in_use(space)):
            row.settle(Outcome.SKIPPED, THERE_ALREADY)
            continue
        row.settle(Outcome.CREATED)
        if step.dry_run:
            continue
        place = {"team_id": step.team_id, "namespace_id": space.id}
        days = (ActiveDay(**place, day=day) for day in record.active_days)
        ActiveDay.objects.bulk_create(days, ignore_conflicts=True)
        if step.has_authority(space) and not space.subject:
            _apply_settings(step, record, space)


def _is_in_use(space: namespaces.Space) -> bool:
    ingested = Document.objects.filter(namespace_id=space.id, job__imported=None)
    return Engram.objects.filter(namespace_id=space.id).exists() or ingested.exists()


def _apply_settings(step: Step, record: NamespaceRecord, space: namespaces.Space) -> None:
    policy = record.as_policy()
    if space.is_private:  # Nobody else could approve anything there.
        policy = policy.model_copy(update={"review": None, "approve_above_words": None})
    policies.set_policy(step.sender, policy)
    if not space.is_private and step.sender.allowed_namespaces is None:
        taken = {name for one in namespaces.readable(step.sender) for name in one.names}
        free = {one for one in record.aliases if not is_private(one)} - taken - {DEFAULT}
        Namespace.objects.filter(id=space.id).update(aliases=sorted({*space.aliases, *free}))


def store_sessions(step: Step, rows: Rows[SessionRecord]) -> None:
    for row, record, space in step.placed(rows):
        actor = step.actor(record.by, record.own, space)
        namesakes = Session.objects.filter(namespace_id=space.id, actor=actor, key=record.key)
        if old := _same_session(step, record, space, actor):
            row.settle(Outcome.SKIPPED, THERE_ALREADY, old.id)
            continue
        session = Session(
            **step.attribution(record.by),
            **record.model_dump(include={*SESSION_FIELDS}),
            namespace_id=space.id,
            actor=_spare_actor(record) if namesakes.exists() else actor,
        )
        if step.must_wait(space):  # Teammates' briefings would show it unreviewed.
            session.summary = ""
        if not step.dry_run:
            session.save()
        row.settle(Outcome.CREATED, target_id=session.id)


def _same_session(
    step: Step, record: SessionRecord, space: namespaces.Space, actor: str
) -> Session | None:
    same = Session.objects.filter(
        team_id=step.team_id, namespace_id=space.id, key=record.key, started_at=record.started_at
    )
    own = same.filter(actor__in=[actor, _spare_actor(record)]).first()
    # A teammate's session counts if this is a team's export that has come home.
    return own or (
        None if record.own else same.exclude(id__in=step.imported.created("session")).first()
    )


def _spare_actor(record: SessionRecord) -> str:
    """A session's name is unique only for its actor, and two actors may have become one here."""
    return f"import:{record.started_at.timestamp()}"


def store_documents(step: Step, rows: Rows[DocumentRecord]) -> None:
    sessions = step.present(Session, "session", (record.session for _, record in rows))
    earlier = step.present(Document, "document", (record.continues for _, record in rows))
    for row, record, space in step.placed(rows):
        same = Sight(step.sender, [space], reviewing=True).documents().filter(digest=record.digest)
        if old := same.exclude(id__in=step.imported.created("document")).first():
            row.settle(Outcome.SKIPPED, THERE_ALREADY, old.id)
        elif step.dry_run:
            row.settle(Outcome.CREATED)
        else:
            document = _document(step, record, space)
            document.session_id = sessions.get(record.session)
            document.continues_id = earlier.get(record.continues)
            _save_with_job(step, document, record)
            row.settle(Outcome.CREATED, target_id=document.id)
        if record.id is not None and row.target_id:
            earlier[record.id] = row.target_id
    step.reach_epoch(record.epoch for _, record in rows)


def _document(step: Step, record: DocumentRecord, space: namespaces.Space) -> Document:
    return Document(
        **step.attribution(record.by),
        **record.model_dump(include={*DOCUMENT_FIELDS}),
        namespace_id=space.id,
        actor=step.actor(record.by, record.own, space),
        words=sum(map(quotas.count_words, record.chunks)),
        approved=record.approved and not step.must_wait(space),
        created_at=record.created_at or timezone.now(),
    )


def _save_with_job(step: Step, document: Document, record: DocumentRecord) -> None:
    """One that had not been read to its end arrives as a cancelled job, which can be retried."""
    document.save()
    Chunk.objects.bulk_create(
        Chunk(
            team_id=step.team_id,
            document=document,
            number=number,
            text=text,
        )
        for number, text in enumerate(record.chunks)
    )
    excerpts.index_later([document])
    steps = len(record.chunks)
    job = Job(team_id=step.team_id, document=document, steps=steps, finished_at=timezone.now())
    job.steps_done = steps if record.chunks_read is None else min(record.chunks_read, steps)
    job.status = JobStatus.COMPLETED if job.is_done else JobStatus.CANCELLED
    if not job.is_done:
        quotas.require_words(step.team_id, document.words)
        usage.add(step.sender, Usage.Meter.INGESTED_WORDS, document.words)
        job.needs_approval = 0 < document.namespace.approve_above_words < document.words
    job.save()

"""What one step of an ingest does: read a chunk, work out what it holds, and store that."""

from dataclasses import asdict, dataclass

from accounts.principal import Principal
from ingest.documents.extractors import Outcome, extract_chunk
from ingest.extraction import Extraction, LeftOut, Statement
from ingest.models import Job
from memory.graph import linking
from memory.models import Chunk, Document, Session
from memory.sources import documents
from memory.text import fields
from memory.writing import NewMemory, Origin, drafts, save

CONTEXT_CHARS = 1500
MAX_OPEN_ITEMS = 10
MAX_LEFT_OUT = 200
MAX_QUOTED_CHARS = 500
_NO_TOPIC = ("pleasantry", "proposal", "rejected proposal")


@dataclass(frozen=True)
class Step:
    sender: Principal
    document: Document
    chunk: Chunk
    context: str


@dataclass(frozen=True)
class Findings:
    outcome: Outcome
    drafts: list[drafts.Draft]


def read(job: Job) -> Step:
    document = job.document
    chunk = document.chunks.get(number=job.steps_done)
    earlier = Chunk.objects.filter(document_id=document.continues_id or 0).order_by("-number")
    before = document.chunks.filter(number=chunk.number - 1).first() or earlier.first()
    return Step(
        document.as_writer(), document, chunk, before.text[-CONTEXT_CHARS:] if before else ""
    )


def work_out(step: Step) -> Findings:
    """All the slow work, done with no transaction open."""
    outcome = extract_chunk(step.sender, step.chunk.text, step.context)
    linking.encode_ahead(outcome.extraction.concepts)
    return Findings(
        outcome,
        [
            drafts.prepare(step.sender, _as_memory(statement, step.document))
            for statement in outcome.extraction.statements
            if len(statement.text) <= fields.MAX_TEXT
        ],
    )


def store(job: Job, step: Step, findings: Findings) -> None:
    """The graph comes last, because every writer takes its lock after all others."""
    document, extraction = job.document, findings.outcome.extraction
    chunk = Chunk.objects.filter(id=step.chunk.id, text=step.chunk.text)
    if not chunk.update(terms=documents.term_ids(step.chunk.text)):
        return  # A purge has changed it since it was read, so the step is done again.
    job.steps_done += 1
    _note_on_job(job, findings.outcome)
    for draft in findings.drafts:  # It may have been renamed or merged meanwhile.
        draft.new = draft.new.model_copy(update={"namespace": document.namespace.name})
    save(step.sender, findings.drafts, Origin(document.id))
    _note_on_document(document, findings)
    if job.is_done and document.session_id:
        _update_session(document)
    source = linking.Source(
        document.team_id, document.namespace_id, document.ontology, document_id=document.id
    )
    linking.link(source, extraction.concepts, extraction.relations)
    if job.is_done:
        linking.open_epoch(document)
        documents.follow_review([document.id])


def _update_session(document: Document) -> None:
    """A newer summary replaces what the session said of itself. A longer transcript adds to it."""
    session = Session.objects.select_for_update(no_key=True).get(id=document.session_id or 0)
    if document.continues_id:
        session.summary = session.summary or document.topic
        session.open_items = _latest([*session.open_items, *document.open_items])
    elif not session.document_set.filter(id__gt=document.id, continues=None).exists():
        session.summary, session.open_items = document.topic, document.open_items
    session.save(update_fields=["summary", "open_items"])


def _note_on_job(job: Job, outcome: Outcome) -> None:
    job.llm_tokens += outcome.tokens
    if outcome.note and outcome.note not in job.notes:
        job.notes.append(outcome.note)


def _note_on_document(document: Document, findings: Findings) -> None:
    extraction = findings.outcome.extraction
    suppressed = [
        LeftOut(one.new.text, "removed before") for one in findings.drafts if one.suppressed
    ]
    document.topic = document.topic or _topic(extraction)
    document.open_items = _latest([*document.open_items, *extraction.open_items])
    for left_out in [*suppressed, *extraction.left_out][: MAX_LEFT_OUT - len(document.left_out)]:
        document.left_out.append(asdict(left_out) | {"text": left_out.text[:MAX_QUOTED_CHARS]})
    document.save(update_fields=["topic", "open_items", "left_out"])


def _topic(extraction: Extraction) -> str:
    """Briefings show it, so it is no memory's text, which review could not then withdraw."""
    unfit = [statement.text for statement in extraction.statements]
    unfit += [one.text for one in extraction.left_out if one.reason in _NO_TOPIC]
    topic = " ".join(extraction.topic.split())
    is_unfit = any(
        topic in text or text in topic for text in (" ".join(one.split()) for one in unfit)
    )
    return "" if is_unfit else extraction.topic


def _latest(items: list[str]) -> list[str]:
    return list(dict.fromkeys(item[:MAX_QUOTED_CHARS] for item in items))[-MAX_OPEN_ITEMS:]


def _as_memory(statement: Statement, document: Document) -> NewMemory:
    return NewMemory.model_construct(
        text=statement.text,
        kind=statement.kind,
        entity=statement.entity,
        confidence=round(statement.confidence, 2),
        session=document.session.key if document.session else None,
        source=document.filename or f"job {document.uuid}",
        occurred_at=document.created_at,
    )

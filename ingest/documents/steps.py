"""What one step of an ingest does: read a window, work out what it holds, and store that."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass

from accounts.principal import Principal
from ingest.documents import notes, windows
from ingest.documents.extractors import Outcome, extract_person, extract_window
from ingest.documents.windows import Window
from ingest.extraction import Extraction, LeftOut, Passage, Statement
from ingest.models import Job
from memory.graph import linking
from memory.models import Document, Excerpt, Session
from memory.models.documents import LESSON_EXTRACTOR, SENTENCE_EXTRACTOR
from memory.sources import documents, excerpts
from memory.text import fields
from memory.text.temporary import lasts_until
from memory.writing import Found, NewMemory, Told, drafts, save

MAX_OPEN_ITEMS = 10
MAX_LEFT_OUT = 200
MAX_QUOTED_CHARS = 500
_NO_TOPIC = ("pleasantry", "proposal", "rejected proposal")


@dataclass(frozen=True)
class Step:
    sender: Principal
    document: Document
    window: Window


@dataclass(frozen=True)
class Findings:
    outcome: Outcome
    drafts: list[drafts.Draft]
    excerpts: list[Excerpt]


def read(job: Job) -> Step:
    document = job.document
    is_old = document.extractor == SENTENCE_EXTRACTOR
    window = (windows.read_cleaning if is_old else windows.read)(document, job.steps_done)
    return Step(document.as_writer(), document, window)


def work_out(step: Step) -> Findings:
    """All the slow work, done with no transaction open."""
    text, context = step.window.text, step.window.context
    if step.document.is_about_a_person:
        outcome = extract_person(step.sender, text, context, step.document.date)
    else:
        outcome = extract_window(step.sender, text, context)
    linking.encode_ahead(outcome.extraction.concepts)
    return Findings(
        outcome,
        [
            drafts.prepare(step.sender, _as_memory(statement, step.document))
            for statement in outcome.extraction.statements
            if len(statement.text) <= fields.MAX_TEXT
        ],
        as_excerpts(step.document, step.window, outcome.extraction.passages),
    )


def as_excerpts(document: Document, window: Window, passages: Iterable[Passage]) -> list[Excerpt]:
    return [
        excerpts.prepare(document, window.chunk_at(one.start), one.text, one.encoding, one.worth)
        for one in passages
    ]


def store(job: Job, step: Step, findings: Findings) -> None:
    """The graph comes last, because every writer takes its lock after all others."""
    document, extraction = job.document, findings.outcome.extraction
    if not step.window.is_current(document):
        return  # The step is done again.
    job.steps_done = step.window.numbers.stop
    job.llm_tokens += findings.outcome.tokens
    for draft in findings.drafts:  # It may have been renamed or merged meanwhile.
        draft.new = draft.new.model_copy(update={"namespace": document.namespace.name})
    way = Told if document.is_about_a_person else Found
    found = way(document.id, job.rereading.uuid if job.rereading else None)
    save(step.sender, findings.drafts, found)
    excerpts.store(document, step.window.numbers, findings.excerpts)
    if step.window.numbers.start == 0:  # What an earlier reading noted is replaced.
        document.topic, document.open_items, document.left_out = "", [], []
    _note_on_document(document, findings)
    said = [findings.outcome.note, *(notes.at_the_end(document) if job.is_done else [])]
    job.notes = list(dict.fromkeys(filter(None, [*job.notes, *said])))
    if job.is_done and document.session_id:
        _update_session(document)
    if not job.rereading:
        _join_graph(job, extraction)
    elif job.is_done:
        Document.objects.filter(id=document.id).update(extractor=LESSON_EXTRACTOR)
    if job.is_done:
        documents.follow_review([document.id])


def _join_graph(job: Job, extraction: Extraction) -> None:
    document = job.document
    source = linking.Source(
        document.team_id, document.namespace_id, document.ontology, document_id=document.id
    )
    linking.link(source, extraction.concepts, extraction.relations)
    if job.is_done:
        linking.open_epoch(document)


def _update_session(document: Document) -> None:
    """A newer summary replaces what the session said of itself. A longer transcript adds to it."""
    session = Session.objects.select_for_update(no_key=True).get(id=document.session_id or 0)
    if document.continues_id:
        session.summary = session.summary or document.topic
        session.open_items = _latest([*session.open_items, *document.open_items])
    elif not session.document_set.filter(id__gt=document.id, continues=None).exists():
        session.summary, session.open_items = document.topic, document.open_items
    session.save(update_fields=["summary", "open_items"])


def _note_on_document(document: Document, findings: Findings) -> None:
    extraction = findings.outcome.extraction
    suppressed = [
        LeftOut(one.new.text, "removed before" if one.suppressed else "known already")
        for one in findings.drafts
        if not one.created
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
    evidence = {"evidence": statement.evidence} if statement.evidence else {}
    return NewMemory.model_construct(
        text=statement.text,
        kind=statement.kind,
        entity=statement.entity,
        heading=statement.heading,
        expires_at=document.expires_at or lasts_until(statement.text, document.date),
        confidence=round(statement.confidence, 2),
        session=document.session.key if document.session else None,
        source=document.filename or f"job {document.uuid}",
        occurred_at=document.date,
        tags=document.tags,
        metadata=evidence | document.metadata,
    )

"""What the library sends and reads, as plain dictionaries. Times are ISO 8601 strings."""

from __future__ import annotations

from typing import Any, Literal, TypedDict

Kind = Literal[
    "decision",
    "preference",
    "convention",
    "gotcha",
    "correction",
    "terminology",
    "procedure",
    "fact",
    "task",
    "episode",
]
Origin = Literal["saved", "imported", "extracted"]
Signal = Literal["helpful", "irrelevant", "wrong"]


class Labels(TypedDict, total=False):
    kind: Kind
    entity: str
    heading: str
    tags: list[str]
    cues: list[str]
    paths: list[str]
    confidence: float
    pinned: bool
    expires_at: str
    metadata: dict[str, Any]


class MemoryFields(Labels, total=False):
    subject: str
    namespace: str
    session: str
    occurred_at: str
    supersedes: list[str]
    source: str


class NewMemory(MemoryFields):
    text: str


class MemoryEdit(Labels, total=False):
    text: str


class MemoryListing(TypedDict, total=False):
    subject: str
    session: str
    metadata: dict[str, Any]
    namespace: str
    kind: Kind
    tag: str
    entity: str
    status: str
    origin: Origin
    limit: int


class RecallOptions(TypedDict, total=False):
    subject: str
    session: str
    metadata: dict[str, Any]
    namespaces: list[str]
    kinds: list[Kind]
    tags: list[str]
    entity: str
    since: str
    until: str
    as_of: str
    include_archived: bool
    limit: int
    min_score: float
    heading: str
    paths: list[str]
    loaded: list[str]
    scoped: bool
    sources: bool


class BriefingOptions(TypedDict, total=False):
    subject: str
    task: str
    paths: list[str]
    loaded: list[str]
    namespaces: list[str]
    mode: Literal["summary", "full"]
    max_tokens: int


class Message(TypedDict):
    role: str
    content: str


class IngestOptions(TypedDict, total=False):
    subject: str
    expires_at: str
    namespace: str
    ontology: str
    filename: str
    session: str
    tags: list[str]
    metadata: dict[str, Any]
    occurred_at: str


class ImportOptions(TypedDict, total=False):
    subject: str
    subjects: bool
    namespace: str
    filename: str
    sync: bool
    dry_run: bool
    date_order: str


class ExportOptions(TypedDict, total=False):
    subject: str
    subjects: bool
    namespace: str
    format: Literal["jsonl", "markdown", "csv"]


class JobListing(TypedDict, total=False):
    namespace: str
    status: str
    limit: int


class SubjectListing(TypedDict, total=False):
    starting: str
    limit: int


class Flag(TypedDict):
    reason: str
    other: str | None


class Memory(TypedDict):
    id: str
    text: str
    namespace: str
    subject: str | None
    kind: Kind
    entity: str
    heading: str
    tags: list[str]
    paths: list[str]
    origin: Origin
    confidence: float
    strength: float
    pinned: bool
    status: str
    flags: list[Flag]
    author: str | None
    client: str
    session: str | None
    source: str
    metadata: dict[str, Any]
    version: int
    occurred_at: str
    recorded_at: str
    updated_at: str
    expires_at: str | None


class Redaction(TypedDict):
    kind: str


class Written(Memory):
    outcome: Literal["created", "duplicate"]
    conflicts: list[Memory]
    similar: list[Memory]
    redactions: list[Redaction]


class Recalled(Memory):
    score: float
    excerpt: str | None


class Passage(TypedDict):
    text: str
    score: float
    job: str
    date: str


class RecallResults(TypedDict):
    results: list[Recalled]
    message: str | None
    sources: list[Passage] | None


class Briefing(TypedDict):
    text: str
    memory_ids: list[str]


class JobSummary(TypedDict):
    id: str
    type: Literal["ingest", "import"]
    status: str
    progress: float
    error: str | None
    namespace: str
    subject: str | None
    filename: str
    notes: list[str]


class JobMemory(TypedDict):
    id: str
    text: str


class RowReport(TypedDict):
    line: int
    outcome: str
    reason: str


class ImportReport(TypedDict):
    format: str
    dry_run: bool
    created: int
    updated: int
    retired: int
    skipped: int
    refused: int
    rows: list[RowReport]


class Job(JobSummary):
    memories: list[JobMemory]
    open_items: list[str]
    imported: ImportReport | None


class Namespace(TypedDict):
    name: str
    aliases: list[str]


class Subject(TypedDict):
    subject: str
    memories: int
    created_at: str
    active_at: str


class Erased(TypedDict):
    memories: int
    documents: int
    queries: int


class Mirror(TypedDict):
    filename: str
    memories: int


class StaleMemory(TypedDict):
    id: str
    files: list[str]


class TreeReport(TypedDict):
    files: int
    stale: list[StaleMemory]


class Identity(TypedDict):
    team: str
    user: str | None
    client: str
    scope: str
    namespaces: list[str] | None
    namespace: str | None

"""The records of an import. Every format is read into these, and our export is made of them."""

from datetime import date
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from accounts.base.inputs import EndInstant, Input, Instant, label, storable
from accounts.namespace_names import NamespaceName
from ingest.interchange.texts import MAX_TEXT as MAX_DOCUMENT
from memory.changes.history import plain
from memory.kinds import Kind
from memory.models import Flag, Namespace, Origin, Reinforcement, Status
from memory.models.documents import PERSON_EXTRACTOR, SENTENCE_EXTRACTOR
from memory.organising.policies import Policy
from memory.text import fields
from memory.text.subjects import OptionalSubject
from memory.text.terms import term_id

FORMAT = "teamlore"
VERSION = 2
READABLE_VERSIONS = (1, 2)
DEFAULT_POLICY = {
    "review": Namespace.Review.OPEN,
    "half_life_days": {},
    "retention_days": 0,
    "approve_above_words": 0,
}
# The fields that a record and its row have alike.
SESSION_FIELDS = (
    "key",
    "length",
    "participants",
    "summary",
    "open_items",
    "outcome",
    "started_at",
    "active_at",
    "ended_at",
)
DOCUMENT_FIELDS = (
    "ontology",
    "filename",
    "digest",
    "length",
    "topic",
    "open_items",
    "left_out",
    "epoch",
    "tags",
    "metadata",
    "occurred_at",
    "expires_at",
    "extractor",
)


def _hashed(value: object) -> object:
    return term_id(storable(value)) if isinstance(value, str) else value


Int64 = Annotated[int, Field(ge=-(2**63), lt=2**63)]
Ref = Annotated[Int64, BeforeValidator(_hashed)]
"""An id in the file. Only its hash is kept, by which later records find what it became."""
Count = Annotated[int, Field(ge=0, le=10**9)]
Words = Annotated[str, Field(max_length=fields.MAX_TEXT), BeforeValidator(storable)]
Phrases = Annotated[list[Words], Field(max_length=1000)]
Label = Annotated[str, *label(600)]
Signature = Annotated[str, *label(600, blank=True)]
Day = Annotated[date, Field(ge=date(1900, 1, 1), le=date(2999, 12, 31))]


class Record(Input):
    id: Ref | None = None


class Placed(Record):
    subject: OptionalSubject = None
    namespace: NamespaceName
    by: Signature | None = Field(None, description="The client and person that wrote it there.")
    own: bool = Field(True, description="Whether that was whoever made the export.")


class NamespaceRecord(Record):
    namespace: NamespaceName
    aliases: Annotated[list[NamespaceName], Field(max_length=1000)] = []
    policy: dict[str, Any] = {}
    active_days: Annotated[list[Day], Field(max_length=50_000)] = []

    @model_validator(mode="after")
    def _check_policy(self) -> Self:
        self.as_policy()
        return self

    def as_policy(self) -> Policy:
        return Policy.parse(self.policy | {"name": self.namespace})


class SessionRecord(Placed):
    key: fields.SessionKey
    length: Count = 0
    participants: Phrases = []
    summary: Words = ""
    open_items: Phrases = []
    outcome: Annotated[str, *label(20, blank=True)] = ""
    started_at: Instant
    active_at: Instant
    ended_at: Instant | None = None


class LeftOut(Input):
    text: Words
    reason: Words


class DocumentRecord(Placed):
    ontology: Label
    chunks: Annotated[
        list[Annotated[str, Field(max_length=MAX_DOCUMENT), BeforeValidator(storable)]],
        Field(min_length=1, max_length=10_000),
    ]
    chunks_read: Count | None = Field(None, description="Only if its job had not finished.")
    filename: fields.Source = ""
    digest: Annotated[str, Field(pattern="^[0-9a-f]{64}$")]
    length: Count
    session: Ref | None = None
    continues: Ref | None = None
    approved: bool = True
    topic: Words = ""
    open_items: Phrases = []
    left_out: Annotated[list[LeftOut], Field(max_length=1000)] = []
    epoch: Count | None = None
    tags: fields.Tags = []
    metadata: fields.Metadata = {}
    occurred_at: Instant | None = None
    expires_at: EndInstant | None = None
    extractor: Annotated[int, Field(ge=SENTENCE_EXTRACTOR, le=PERSON_EXTRACTOR)] = (
        SENTENCE_EXTRACTOR
    )
    created_at: Instant | None = None


class Content(Input):
    """What an edit can change."""

    text: fields.Text
    kind: Kind | None = None
    entity: fields.OptionalName = ""
    heading: fields.Source = ""
    tags: fields.Tags = []
    cues: fields.Cues = []
    paths: fields.Globs = []
    confidence: fields.Share = 1.0
    metadata: fields.Metadata = {}
    source: fields.Source = ""
    occurred_at: Instant | None = None
    expires_at: EndInstant | None = None


class VersionRecord(Content):
    kind: Kind
    occurred_at: Instant
    replaced_at: Instant


class State(Input):
    """What of an event's `before` and `after` means the same in another team."""

    status: Status | None = None
    pinned: bool | None = None
    standing: bool | None = None
    reviewed: bool | None = None
    held: bool | None = None
    unconfirmed: bool | None = None
    version: Count | None = None


class EventRecord(Input):
    change: Ref
    action: Annotated[str, Field(pattern="^[a-z_]{1,30}$")]
    at: Instant
    by: Signature = ""
    before: State = State()
    after: State = State()


class ReinforcementRecord(Input):
    cause: Reinforcement.Cause
    day: Day


class MemoryRecord(Placed, Content):
    status: Status = Status.ACTIVE
    pinned: bool = False
    standing: bool | None = Field(None, description="Only if it was stated.")
    mirror_digest: Int64 | None = None
    place: Count | None = None
    reviewed: bool = False
    held: bool = False
    origin: Origin | None = Field(None, description="Only our own export has it, from version 2.")
    unconfirmed: bool = False
    learned_cues: fields.Cues = Field([], description="Those of whoever made the export.")
    strength: fields.Share | None = None
    used_on: Day | None = None
    examined: bool = False
    recorded_at: Instant | None = None
    updated_at: Instant | None = None
    learned_at: Instant | None = None
    retired_at: Instant | None = None
    session: Ref | None = None
    position: Count | None = None
    session_key: fields.SessionKey | None = Field(None, description="For a session with no record.")
    document: Ref | None = None
    versions: list[VersionRecord] = Field([], description="Oldest first.")
    events: list[EventRecord] | None = Field(None, description="Only our own export has them.")
    reinforcements: list[ReinforcementRecord] = []


class LinkRecord(Record):
    memory: Ref
    relation: Literal["superseded_by", "derived_from"]
    other: Ref


class Proposal(Input):
    action: Literal["edit", "forget", "supersede"]
    own: bool = True
    version: Count | None = None
    content: dict[str, Any] = {}

    @model_validator(mode="after")
    def _check_content(self) -> Self:
        self.checked_content()
        return self

    def checked_content(self) -> dict[str, Any]:
        """Only the fields that would change. Of those, only the expiry can be taken away."""
        checked = Content.parse({"text": "unchanged"} | self.content).model_dump()
        changes = {name: checked[name] for name in self.content}
        return plain({k: v for k, v in changes.items() if v is not None or k == "expires_at"})


class FlagRecord(Record):
    memory: Ref
    other: Ref | None = None
    reason: Flag.Reason
    by: Signature = ""
    files: Phrases = []
    waits: bool = False
    proposal: Proposal | None = None
    raised_at: Instant
    settled_at: Instant | None = None

    @model_validator(mode="after")
    def _check_proposal(self) -> Self:
        if (self.reason == Flag.Reason.PROPOSED) != (self.proposal is not None):
            raise ValueError("A flag has a proposal exactly if its reason is proposed")
        return self


class ConceptRecord(Record):
    label: Label


class MentionRecord(Record):
    concept: Ref
    memory: Ref | None = None
    document: Ref | None = None
    label: Label
    is_alias: bool = False
    quotes: Phrases = []
    salience: float = 0
    ontology: Label
    epoch: Count | None = None
    created_at: Instant | None = None
    model: Annotated[str, Field(pattern="^[0-9a-f]{0,16}$")] = ""
    meaning: Annotated[str, Field(pattern="^[0-9a-f]*$", max_length=4096)] = ""


class EdgeRecord(Record):
    source: Ref
    target: Ref
    relation: Annotated[str, *label(30)]
    confidence: fields.Share = 1.0
    quote: Words = ""


# In the order in which they are stored, so that each refers only to those before it.
TYPES: dict[str, type[Record]] = {
    "namespace": NamespaceRecord,
    "session": SessionRecord,
    "document": DocumentRecord,
    "memory": MemoryRecord,
    "link": LinkRecord,
    "flag": FlagRecord,
    "concept": ConceptRecord,
    "mention": MentionRecord,
    "edge": EdgeRecord,
}

from typing import Annotated
from uuid import UUID

from pydantic import Field, field_validator

from accounts.base.inputs import EndInstant, Input, Instant
from accounts.namespace_names import NamespaceName
from memory.kinds import Kind
from memory.text import fields
from memory.text.subjects import OptionalSubject


class NewMemory(Input):
    text: fields.Text = Field(description="One statement that makes sense on its own.")
    namespace: NamespaceName | None = Field(None, description="A project, git remote or @me.")
    subject: OptionalSubject = None
    kind: Kind | None = Field(None, description="Inferred from the text when left out.")
    entity: fields.OptionalName = Field("", description="What it is about, such as a service.")
    heading: fields.Source = ""
    tags: fields.Tags = []
    cues: fields.Cues = Field(
        [], description="One or two questions that it answers, in other words."
    )
    paths: fields.Globs = Field([], description="Globs or folders, if it applies only there.")
    standing: fields.Switch | None = Field(None, description="It applies to nearly every change.")
    confidence: fields.Share = 1.0
    pinned: fields.Switch = Field(False, description="Leads every briefing and never fades.")
    session: fields.SessionKey | None = Field(None, description="Any id for this stretch of work.")
    occurred_at: Instant | None = None
    expires_at: EndInstant | None = None
    supersedes: Annotated[list[UUID], Field(max_length=fields.MAX_BATCH)] = Field(
        [], description="Ids of the memories that this one replaces."
    )
    source: fields.Source = ""
    metadata: fields.Metadata = {}


class NewBatch(Input):
    memories: Annotated[list[NewMemory], Field(min_length=1, max_length=fields.MAX_BATCH)]

    @field_validator("memories")
    @classmethod
    def _check_size(cls, memories: list[NewMemory]) -> list[NewMemory]:
        if sum(len(memory.text) for memory in memories) > fields.MAX_BATCH_TEXT:
            raise ValueError(f"Split it into batches of at most {fields.MAX_BATCH_TEXT} characters")
        return memories

"""What a caller may hand over for ingestion, and the clean text that is kept of it."""

from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    WithJsonSchema,
    model_validator,
)

from accounts.base.errors import Invalid
from accounts.base.inputs import EndInstant, Input, Instant, not_blank, storable
from accounts.namespace_names import NamespaceName
from ingest.documents import transcripts
from ingest.interchange.texts import MAX_TEXT, looks_binary
from memory.text import fields
from memory.text.redaction import Redaction, scrub
from memory.text.subjects import OptionalSubject

MAX_TRANSCRIPT = 15_000_000
"""Most of a transcript on disk is tool output. What is left of it must be within `MAX_TEXT`."""
MAX_MESSAGES = 20_000
MAX_LINES = 500_000


def _readable(text: Any) -> Any:
    if not isinstance(text, str) or len(text) > MAX_TRANSCRIPT:
        return text
    if text.count("\n") > MAX_LINES:
        raise ValueError(f"Send at most {MAX_LINES:,} lines at a time")
    if looks_binary(text):
        raise ValueError("This looks like a binary file; send its text instead")
    return transcripts.without_terminal_codes(storable(text.replace("\0", "")))


Text = Annotated[
    str, Field(max_length=MAX_TRANSCRIPT), BeforeValidator(_readable), AfterValidator(not_blank)
]


class Message(BaseModel):
    model_config = ConfigDict(extra="ignore", frozen=True)  # Such as `tool_calls`.

    role: Literal["user", "assistant", "system", "developer", "tool", "function"]
    # A list of blocks is taken too, as the makers of models write it.
    content: Annotated[str | list[Any] | None, WithJsonSchema({"type": "string"})] = None


class NewIngest(Input):
    text: Text | None = Field(None, description="A session summary, transcript or document.")
    messages: Annotated[list[Message], Field(min_length=1, max_length=MAX_MESSAGES)] | None = Field(
        None, description="A conversation, instead of text."
    )
    namespace: NamespaceName | None = None
    subject: OptionalSubject = None
    ontology: fields.Name | None = Field(None, description="A label; by default the client's name.")
    filename: fields.Source = ""
    session: fields.SessionKey | None = Field(
        None, description="Send the same id again as a transcript grows."
    )
    tags: fields.Tags = []
    metadata: fields.Metadata = {}
    occurred_at: Instant | None = None
    expires_at: EndInstant | None = None

    @model_validator(mode="after")
    def _require_text_or_messages(self) -> Self:
        if self.text is None and self.messages is None:
            raise Invalid("This field is required, unless you send messages.", field="text")
        if self.text is not None and self.messages is not None:
            raise Invalid("Send either text or messages, not both.", field="messages")
        return self


def cleaned(new: NewIngest) -> tuple[NewIngest, list[Redaction]]:
    """With only the team's own words as its text, which may then be empty, and no secrets."""
    if new.messages:
        text = transcripts.conversation(map(dict, new.messages))
    else:
        text = transcripts.spoken_text(new.text or "")
    if len(text) > MAX_TEXT:
        raise Invalid(
            f"Send at most {MAX_TEXT} characters at a time, not counting tool output.",
            field="messages" if new.messages else "text",
        )
    return scrub(new.model_copy(update={"text": text, "messages": None}))

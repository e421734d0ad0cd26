"""Save a memory from what the caller wrote, or from a source passage."""

from typing import Self
from uuid import UUID

from pydantic import Field, model_validator

from accounts.base.errors import Invalid
from accounts.principal import Principal, Scope
from memory.sources.searching import get_passage
from memory.text import fields
from memory.writing.inputs import NewMemory
from memory.writing.service import Written, remember


class Keeping(NewMemory):
    text: fields.Text | None = Field(  # type: ignore[assignment]
        None, description="One lesson with its reason, which makes sense on its own."
    )
    passage: UUID | None = Field(None, description="A source's id, to keep it. Text rewords it.")

    @model_validator(mode="after")
    def _require_something_to_keep(self) -> Self:
        if self.text is None and self.passage is None:
            raise Invalid("This field is required.", field="text")
        return self


def keep(principal: Principal, new: Keeping) -> Written:
    """A passage gives its text, namespace, date and job to whatever the caller left out."""
    principal.require(Scope.WRITE, "save a memory")
    if new.passage:
        passage = get_passage(principal.about(new.subject), new.passage)
        inherited = {
            "text": passage.text,
            "namespace": passage.namespace,
            "occurred_at": passage.date,
            "source": f"job {passage.job}",
        }
        missing = {name: value for name, value in inherited.items() if not getattr(new, name)}
        new = new.model_copy(update=missing)
    return remember(principal, new)

"""Remove secrets from every field of an input, before anything else sees it."""

from typing import TypeVar

from pydantic import BaseModel

from accounts.base.inputs import Input
from memory.text.secrets import redact_json

AnyInput = TypeVar("AnyInput", bound=Input)


class Redaction(BaseModel):
    field: str
    kind: str


def scrub(data: AnyInput) -> tuple[AnyInput, list[Redaction]]:
    cleaned, redactions = {}, []
    for field, value in data:
        if value and type(value) in (str, list, dict):
            clean, kinds = redact_json(value)
            if kinds:
                cleaned[field] = clean
                redactions += [Redaction(field=field, kind=kind) for kind in kinds]
    return (data.model_copy(update=cleaned) if cleaned else data), redactions

"""A subject, as an input, and the scopes within one."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from accounts.base.inputs import Input
from accounts.subject_names import SubjectName
from memory.text.fields import SCOPE
from memory.text.secrets import redact


class _Exact(str):
    """Redaction passes over it, since it would make two people one."""


def _without_secret(subject: str) -> str:
    # One long numeric id in ten has a card number's check digit.
    if not subject.isdigit() and redact(subject).kinds:
        raise ValueError("This looks like a secret; name the user by an id")
    return _Exact(subject)


Subject = Annotated[SubjectName, AfterValidator(_without_secret)]
OptionalSubject = Annotated[Subject | None, Field(description="An application's end user.")]


class ForSubject(Input):
    subject: OptionalSubject = None


def scope_of(metadata: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in metadata.items() if name.startswith(SCOPE)}

"""What a dialect is: the tools at one path, and its way of wording answers and failures."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol

import mcp_types as types
from pydantic_core import to_jsonable_python

from accounts.base.errors import ServiceError, TooLarge
from accounts.base.inputs import Input
from accounts.namespace_names import NamespaceName
from accounts.principal import Principal
from memory.models import Status
from memory.text.subjects import OptionalSubject
from memory.text.visible import all_visible, visible
from memory.writing import Written
from teamlore.mcp import bounds
from teamlore.mcp.tools import Json, Tool


class Connection(Input):
    """The query of an MCP URL."""

    namespace: NamespaceName | None = None
    subject: OptionalSubject = None
    output: Literal["both", "text"] = "both"
    """Some clients give their model the structured content in place of the text."""


class WholeFile(dict[str, Any]):
    """A result that would be worthless if any of it were cut."""


@dataclass(frozen=True)
class Caller:
    principal: Principal
    connection: Any
    """An instance of its dialect's `connection`."""


class Resources(Protocol):
    templates: list[types.ResourceTemplate]

    def listing(self, principal: Principal) -> types.ListResourcesResult: ...

    def read(self, principal: Principal, uri: str) -> types.ReadResourceResult: ...


class Dialect:
    name: str
    instructions: str
    tools: Sequence[Tool]
    """All of them, whether or not a connection lists them."""
    prompts: Sequence[Tool] = ()
    """A prompt has a tool's shape, and its result is its text."""
    resources: Resources | None = None
    connection: type[Connection] = Connection

    def listing(self, caller: Caller) -> list[types.Tool]:
        return [tool.listing for tool in self.tools]

    def find(self, caller: Caller, name: str) -> Tool | None:
        return next((tool for tool in self.tools if tool.name == name), None)

    def answer(self, tool: Tool, result: Any) -> types.CallToolResult:
        return text_result(result) if isinstance(result, str) else json_result(result)

    def failure(self, error: ServiceError, name: str, arguments: Json) -> types.CallToolResult:
        """A result rather than a protocol error, so that the model reads it and puts it right."""
        return text_result(str(error), is_error=True)


def text_result(
    text: str, *, structured: Json | None = None, is_error: bool = False
) -> types.CallToolResult:
    return _result([bounds.lines_within(visible(text))], all_visible(structured), is_error)


def json_result(
    value: object, *, indent: int | None = None, structured: bool = False, is_error: bool = False
) -> types.CallToolResult:
    plain, notice = all_visible(to_jsonable_python(value)), ""
    if not isinstance(value, WholeFile):
        plain, notice = bounds.json_within(plain, indent)
    return _result([as_json(plain, indent), notice], plain if structured else None, is_error)


def as_text_only(result: types.CallToolResult) -> types.CallToolResult:
    """A model reads all of it, so even a file must be within the ceiling."""
    if sum(len(getattr(block, "text", "")) for block in result.content) > bounds.MAX_CHARS:
        raise TooLarge("This is too long for a model to read; use GET /api/v1/export.")
    return result.model_copy(update={"structured_content": None})


def _result(texts: list[str], structured: Json | None, is_error: bool) -> types.CallToolResult:
    first, *more = texts
    content: list[types.ContentBlock] = [
        types.TextContent(text=text) for text in [first, *filter(None, more)]
    ]
    return types.CallToolResult(content=content, structured_content=structured, is_error=is_error)


def as_json(value: object, indent: int | None = None) -> str:
    separators = (",", ": " if indent else ":")
    plain = to_jsonable_python(value)
    return json.dumps(plain, ensure_ascii=False, indent=indent, separators=separators)


def present(**fields: Any) -> Json:
    """For the fields that a contract sends only where they apply."""
    return {name: value for name, value in fields.items() if value}


def notices(written: Written) -> Json:
    """What a writer must be told, and no other server's contract has a field for."""
    return present(
        redactions=sorted({redaction.kind for redaction in written.redactions}),
        conflicts=[{"id": other.id, "text": other.text} for other in written.conflicts],
        awaiting_review=written.status == Status.PENDING,
    )

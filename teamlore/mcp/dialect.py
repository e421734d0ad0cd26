"""What a dialect is: the tools at one path, and its way of wording answers and failures."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import mcp_types as types
from pydantic_core import to_jsonable_python

from accounts.base.errors import ServiceError
from accounts.base.inputs import Input
from accounts.namespace_names import NamespaceName
from accounts.principal import Principal
from memory.models import Status
from memory.writing import Written
from teamlore.mcp.tools import Json, Tool


class Connection(Input):
    """The query of an MCP URL."""

    namespace: NamespaceName | None = None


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
        return text_result(result if isinstance(result, str) else as_json(result))

    def failure(self, error: ServiceError, name: str, arguments: Json) -> types.CallToolResult:
        """A result rather than a protocol error, so that the model reads it and puts it right."""
        return text_result(str(error), is_error=True)


def text_result(
    text: str, *, structured: Json | None = None, is_error: bool = False
) -> types.CallToolResult:
    content: list[types.ContentBlock] = [types.TextContent(text=text)]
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

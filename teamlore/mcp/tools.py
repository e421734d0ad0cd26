"""What a tool is, in any dialect."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import mcp_types as types
from pydantic import BaseModel

from accounts.inputs import Input
from accounts.principal import Principal
from teamlore.schemas import flat_schema

# Limits that no sensible call comes near. They are still enforced; listing them costs tokens.
_UNLISTED = {"maxLength", "minLength", "maxItems", "additionalProperties", "format"}
_UNSET = (None, "", "null")


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    arguments: type[Input]
    run: Callable[[Principal, Any], BaseModel]
    describe: Callable[[Any], str]
    """The result in a few lines, for the model."""
    read_only: bool = False

    @cached_property
    def schema(self) -> dict[str, Any]:
        schema = flat_schema(self.arguments)
        properties = {name: _brief(value) for name, value in schema["properties"].items()}
        return schema | {"properties": properties}

    @cached_property
    def listing(self) -> types.Tool:
        # Nothing that a tool does is final: edits keep versions, and forgetting can be undone.
        hints = types.ToolAnnotations(
            read_only_hint=self.read_only, destructive_hint=False, open_world_hint=False
        )
        return types.Tool(
            name=self.name,
            description=self.description,
            input_schema=self.schema,
            annotations=hints,
        )

    def call(self, principal: Principal, arguments: Mapping[str, Any]) -> types.CallToolResult:
        result = self.run(principal, self.arguments.parse(coerce(arguments, self.schema)))
        return types.CallToolResult(
            content=[types.TextContent(text=self.describe(result))],
            structured_content=result.model_dump(mode="json"),
        )


def coerce(arguments: Mapping[str, Any], schema: Mapping[str, Any]) -> dict[str, Any]:
    """Undo what clients do to arguments: stringified values, and "" or "null" for unset ones."""
    coerced = {}
    for name, value in arguments.items():
        declared = schema["properties"].get(name)
        if declared is None:
            coerced[name] = value  # Validation refuses it by name.
        elif name in schema.get("required", ()) or value not in _UNSET:
            coerced[name] = _as_type(value, declared)
            if coerced[name] == [] and declared.get("minItems"):
                del coerced[name]
    return coerced


def _as_type(value: Any, declared: Mapping[str, Any]) -> Any:
    if declared["type"] == "string":
        return str(value) if type(value) in (int, float) else value
    if not isinstance(value, str):
        return value
    try:
        parsed = json.loads(value.lower() if declared["type"] == "boolean" else value)
    except (ValueError, RecursionError):
        parsed = value
    if declared["type"] == "array" and not isinstance(parsed, list) and not value.startswith("["):
        return [item.strip() for item in value.split(",") if item.strip()]
    return parsed


def _brief(declared: dict[str, Any]) -> dict[str, Any]:
    brief = {name: value for name, value in declared.items() if name not in _UNLISTED}
    if declared.get("format") == "date-time":
        brief.setdefault("description", "ISO 8601.")
    return brief | ({"items": _brief(brief["items"])} if "items" in brief else {})

"""What a tool is, in any dialect."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, get_type_hints

import mcp_types as types

from accounts.base.errors import Invalid
from accounts.base.inputs import Input
from accounts.principal import Principal
from teamlore.mcp.arguments import coerce
from teamlore.schemas import flat_schema

# Limits that no sensible call comes near. They are still enforced; listing them costs tokens.
_UNLISTED = {"maxLength", "minLength", "maxItems", "additionalProperties", "format"}

Json = dict[str, Any]


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    run: Callable[[Principal, Any], Any]
    """The type of its second parameter is the tool's schema."""
    describe: Callable[[Any], str] | None = None
    """The result in a few lines, for the model, where the dialect does not send it whole."""
    read_only: bool = False
    actions: tuple["Tool", ...] = ()
    """The tools that it passes calls on to, by its `action` argument."""

    @cached_property
    def arguments(self) -> type[Input]:
        return list(get_type_hints(self.run).values())[1]

    @cached_property
    def schema(self) -> Json:
        return listed_schema(self.arguments)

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

    def call(self, principal: Principal, arguments: Mapping[str, Any]) -> Any:
        return self.run(principal, self.arguments.parse(coerce(arguments, self.schema)))

    def action(self, name: object) -> "Tool":
        for action in self.actions:
            if action.name == name:
                return action
        names = ", ".join(action.name for action in self.actions)
        raise Invalid(f"Unknown action. Use one of {names}.", field="action")


class ActionTool(Tool):
    """Several tools under one name, with all their arguments side by side."""

    def __init__(self, name: str, purpose: str, *actions: Tool) -> None:
        lines = [purpose, *(f"- {action.name}: {action.description}" for action in actions)]
        read_only = all(action.read_only for action in actions)
        super().__init__(name, "\n".join(lines), self.call, read_only=read_only, actions=actions)

    @cached_property
    def schema(self) -> Json:
        properties: Json = {"action": {"type": "string", "enum": [a.name for a in self.actions]}}
        for action in self.actions:
            for name, declared in action.schema["properties"].items():
                properties[name] = _in_common(properties.get(name, declared), declared)
        return {"type": "object", "properties": properties, "required": ["action"]}

    def call(self, principal: Principal, arguments: Mapping[str, Any]) -> Any:
        """An argument of another action is refused, unless a client only filled in its default."""
        action = self.action(arguments.get("action"))
        own = {k: v for k, v in arguments.items() if k in action.schema["properties"]}
        others = {k: v for k, v in arguments.items() if k not in own and k != "action"}
        unread = {k: v for k, v in coerce(others, self.schema).items() if not self._is_idle(k, v)}
        return action.call(principal, own | unread)

    def _is_idle(self, name: str, value: Any) -> bool:
        declarations = (action.schema["properties"].get(name) for action in self.actions)
        return any(value in ([], declared.get("default")) for declared in declarations if declared)


@cache
def listed_schema(arguments: type[Input]) -> Json:
    schema = flat_schema(arguments)
    properties = {name: _brief(value) for name, value in schema["properties"].items()}
    return schema | {"properties": properties}


def _in_common(one: Json, other: Json) -> Json:
    agreed = {name: value for name, value in one.items() if other.get(name) == value}
    return agreed | {name: one[name] for name in ("description",) if name in one}


def _brief(declared: Json) -> Json:
    brief = {name: value for name, value in declared.items() if name not in _UNLISTED}
    if declared.get("format") == "date-time":
        brief.setdefault("description", "ISO 8601.")
    return brief | ({"items": _brief(brief["items"])} if "items" in brief else {})

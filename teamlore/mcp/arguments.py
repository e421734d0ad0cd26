"""Reading arguments as clients really send them."""

import json
from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import AfterValidator

from accounts.base.inputs import Input
from accounts.base.json_size import refuse_too_many_parts
from memory.text import fields

_UNSET = (None, "", "null")


class NoArguments(Input):
    pass


def clamped(lowest: float, highest: float) -> AfterValidator:
    return AfterValidator(lambda number: min(max(number, lowest), highest))


ClampedLimit = Annotated[int, fields.Number, clamped(1, fields.MAX_RESULTS)]


def coerce(arguments: Mapping[str, Any], schema: Mapping[str, Any]) -> dict[str, Any]:
    """Undo what clients do to arguments: stringified values, and "" or "null" for unset ones."""
    coerced = {}
    for name, value in arguments.items():
        declared = schema["properties"].get(name)
        if declared is None:
            coerced[name] = value  # Validation refuses it by name.
        elif name in schema.get("required", ()) or value not in _UNSET:
            coerced[name] = _within(_as_type(value, declared), declared)
            if coerced[name] == [] and declared.get("minItems"):
                del coerced[name]
    return coerced


def _within(value: Any, declared: Mapping[str, Any]) -> Any:
    if isinstance(value, dict) and "properties" in declared:
        return coerce(value, declared)
    if isinstance(value, list) and "items" in declared:
        return [_within(item, declared["items"]) for item in value]
    return value


def _as_type(value: Any, declared: Mapping[str, Any]) -> Any:
    if declared["type"] == "string":
        return str(value) if type(value) in (int, float) else value
    if not isinstance(value, str):
        return value
    refuse_too_many_parts(value.encode(errors="replace"), "arguments")
    try:
        parsed = json.loads(value.lower() if declared["type"] == "boolean" else value)
    except (ValueError, RecursionError):
        parsed = value
    if declared["type"] == "array" and not isinstance(parsed, list) and not value.startswith("["):
        if declared["items"]["type"] != "string":
            return [parsed]
        return [item.strip() for item in value.split(",") if item.strip()]
    return parsed

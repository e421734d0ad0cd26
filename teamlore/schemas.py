"""JSON schemas in the plain form that every client copes with: no references and no unions."""

from typing import Any

from pydantic import BaseModel

_NOISE = {"title", "$defs"}
_EMPTY_DEFAULTS: list[object] = [None, "", [], {}]


def flat_schema(model: type[BaseModel]) -> dict[str, Any]:
    schema = model.model_json_schema()
    flat = _flatten(schema, schema.get("$defs", {}))
    flat.pop("description", None)  # The class's docstring, which is for programmers.
    return flat


def _flatten(node: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    node = {name: value for name, value in node.items() if name not in _NOISE}
    if "anyOf" in node:  # Optional by omission.
        [option] = [option for option in node.pop("anyOf") if option.get("type") != "null"]
        return _flatten(option | node, definitions)
    if "$ref" in node:
        target = definitions[node.pop("$ref").rpartition("/")[2]]
        return _flatten({**target, "description": ""} | node, definitions)
    for name in ("default", "description"):
        if name in node and node[name] in _EMPTY_DEFAULTS:
            del node[name]
    if "items" in node:
        node["items"] = _flatten(node["items"], definitions)
    if "properties" in node:
        node["properties"] = {
            name: _flatten(value, definitions) for name, value in node["properties"].items()
        }
    return node

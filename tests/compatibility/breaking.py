"""What a program written against an older schema could no longer do."""

_UPPER = ("maximum", "exclusiveMaximum", "maxLength", "maxItems")
_LOWER = ("minimum", "exclusiveMinimum", "minLength", "minItems")


def in_api(old, new):
    for path, methods in old["paths"].items():
        for method, before in methods.items():
            where = f"{method.upper()} {path}"
            if (after := new["paths"].get(path, {}).get(method)) is None:
                yield f"{where} is gone"
                continue
            yield from _in_input(_parameters(before, old), _parameters(after, new), where)
            body, now = before.get("requestBody", {}), after.get("requestBody", {})
            yield from _in_contents(_in_input, _inline(body, old), _inline(now, new), where)
            for status, response in before["responses"].items():
                now = _inline(after["responses"].get(status, {}), new)
                yield from _in_contents(
                    _in_output, _inline(response, old), now, f"{where} {status}"
                )


def in_tools(old, new):
    for name, schema in old.items():
        yield from _in_input(schema, new[name], name) if name in new else [f"{name} is gone"]


def _in_contents(compare, old, new, where):
    for media_type, content in old.get("content", {}).items():
        if now := new.get("content", {}).get(media_type):
            yield from compare(content["schema"], now["schema"], where)
        else:
            yield f"{where} no longer has {media_type}"


def _in_input(old, new, where):
    """All that was accepted must still be."""
    for before in _options(old):
        if (after := _of_same_type(before, new)) is None:
            yield f"{where} no longer takes {before.get('type')}"
            continue
        yield from _narrowed(before, after, where)
        for name in set(after.get("required", [])) - set(before.get("required", [])):
            yield f"{where}.{name} is now required"
        yield from _in_parts(_in_input, before, after, where)
    if "default" in old and old["default"] != new.get("default"):
        yield f"{where} has another default"


def _in_output(old, new, where):
    """All that was given must still be, as a type that it had. An enum may grow."""
    for after in _options(new):
        if (before := _of_same_type(after, old)) is None:
            yield f"{where} may now be {after.get('type')}"
            continue
        for name in set(before.get("required", [])) - set(after.get("required", [])):
            yield f"{where}.{name} may now be missing"
        yield from _in_parts(_in_output, before, after, where)


def _in_parts(compare, old, new, where):
    for name, schema in old.get("properties", {}).items():
        if name in new.get("properties", {}):
            yield from compare(schema, new["properties"][name], f"{where}.{name}")
        else:
            yield f"{where}.{name} is gone"
    for part in ("items", "additionalProperties"):
        if isinstance(old.get(part), dict) and isinstance(new.get(part), dict):
            yield from compare(old[part], new[part], f"{where}[]")


def _narrowed(old, new, where):
    infinity = float("inf")
    tighter = [name for name in _UPPER if new.get(name, infinity) < old.get(name, infinity)]
    tighter += [name for name in _LOWER if new.get(name, -infinity) > old.get(name, -infinity)]
    tighter += [n for n in ("pattern", "format", "const") if n in new and new[n] != old.get(n)]
    if "enum" in new and ("enum" not in old or not set(old["enum"]) <= set(new["enum"])):
        tighter.append("enum")
    return [f"{where} has a narrower {name}" for name in tighter]


def _options(schema):
    return schema.get("anyOf", [schema])


def _of_same_type(option, schema):
    """A schema with no type takes any, and a number may be whole."""
    wider = {option.get("type"), None, "number" if option.get("type") == "integer" else None}
    return next((other for other in _options(schema) if other.get("type") in wider), None)


def _parameters(operation, document):
    given = _inline(operation.get("parameters", []), document)
    return {
        "properties": {one["name"]: one["schema"] for one in given},
        "required": [one["name"] for one in given if one.get("required")],
    }


def _inline(node, document):
    if isinstance(node, list):
        return [_inline(item, document) for item in node]
    if not isinstance(node, dict):
        return node
    if "$ref" in node:
        target = document["components"]["schemas"][node["$ref"].rpartition("/")[2]]
        node = target | {name: value for name, value in node.items() if name != "$ref"}
    return {name: _inline(value, document) for name, value in node.items()}

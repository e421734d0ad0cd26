"""The functions and classes of the lower layers that the doors import, with their parameters."""

import ast
import inspect
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name

LOWER_LAYERS = ("accounts", "memory", "ingest")


def used_by_doors():
    doors = Path(import_module("teamlore").__file__).parent
    paths = {path for file in doors.rglob("*.py") for path in _used_in(ast.parse(file.read_text()))}
    return {path: parameters_of(resolve_name(path)) for path in sorted(paths)}


def parameters_of(thing):
    """Of a function, each parameter's name and whether it must be given."""
    if not inspect.isfunction(thing):
        return None
    return {
        name: one.default is one.empty and one.kind not in (one.VAR_KEYWORD, one.VAR_POSITIONAL)
        for name, one in inspect.signature(thing).parameters.items()
    }


def _used_in(tree):
    modules = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.module.partition(".")[0] in LOWER_LAYERS:
            for alias in node.names:
                module = __import__(node.module, fromlist=[alias.name])
                if inspect.ismodule(thing := getattr(module, alias.name)):
                    modules[alias.asname or alias.name] = thing
                else:
                    yield f"{node.module}:{alias.name}"
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
            module = modules.get(node.value.id)
            if hasattr(module, node.attr):
                yield f"{module.__name__}:{node.attr}"

"""A door parses, calls a service, and formats."""

import ast
from pathlib import Path

import teamlore

DOORS = ("api", "mcp", "mem0", "dashboard", "oauth")
QUERYING = {
    "objects",
    "enter_team",
    "sql",
    "access",
    "visibility",
    "locks",
    "hold_still",
    "require",
}


def queries_in(source):
    """The names by which code reaches the database, or the rules of who may see and do what."""
    names = set()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.ImportFrom):
            names.update(alias.name for alias in node.names)
            names.update({node.module.rpartition(".")[2]} - {"access"})
        elif isinstance(node, ast.Attribute):
            names.update({node.attr} - {"access"})
    return names & QUERYING


def test_no_door_holds_a_query():
    files = [
        file for door in DOORS for file in Path(teamlore.__file__).with_name(door).rglob("*.py")
    ]
    assert len(files) > 50
    assert {file: found for file in files if (found := queries_in(file.read_text()))} == {}


def test_a_query_would_be_noticed():
    for source in ("Engram.objects.all()", "from memory import access", "from a.sql import fetch"):
        assert queries_in(source)

"""The hooks also run inside the plugin, where nothing is installed."""

import ast
import sys

from tests.laptop import ROOT


def test_only_editing_settings_needs_more_than_the_standard_library():
    package, outside = ROOT / "client/teamlore_client", set()
    for file in package.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text(), feature_version=(3, 8))):
            names = [one.name for one in node.names] if isinstance(node, ast.Import) else []
            names += [node.module] if isinstance(node, ast.ImportFrom) else []
            roots = {name.partition(".")[0] for name in names} - sys.stdlib_module_names
            outside |= {(file.name, name) for name in roots - {"teamlore_client"}}
    # Only type checkers import typing_extensions.
    assert outside == {("documents.py", "tomlkit"), ("api.py", "typing_extensions")}

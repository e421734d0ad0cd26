"""What a release's doors imported can still be imported and called."""

import json
import subprocess
import sys
from pkgutil import resolve_name

import pytest

from accounts.base import moved
from tests.compatibility import imports, snapshot


@pytest.mark.parametrize("release", sorted(snapshot.RELEASES.iterdir()), ids=lambda one: one.name)
def test_released_names_take_the_arguments_that_they_took(release):
    for path, before in json.loads((release / "imports.json").read_text()).items():
        now = imports.parameters_of(resolve_name(path))
        if before is not None:
            assert list(now)[: len(before)] == list(before), path
            assert {name for name in now if now[name]} <= {n for n in before if before[n]}, path


def test_every_entry_of_the_table_leads_somewhere():
    for old, new in moved.MOVED_MODULES.items():
        name = next(name for name in vars(resolve_name(new)) if not name.startswith("_"))
        assert getattr(resolve_name(old), name) is getattr(resolve_name(new), name)
    for old, new in moved.MOVED_NAMES.items():
        assert resolve_name(old) is resolve_name(new)


def test_old_import_statements_work_in_a_new_process():
    program = """
from memory.secrets.text import redact
from memory import terms
import ingest.chunking
assert redact.__module__ == "memory.text.secrets.text" and ingest.chunking.chunk_spans("A text.")
assert terms.terms("Deploys")
"""
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize("path", ["memory.secrets.nothing", "memory.editing:nothing", "memory.no"])
def test_what_never_existed_is_still_missing(path):
    with pytest.raises((ImportError, AttributeError)):
        resolve_name(path)

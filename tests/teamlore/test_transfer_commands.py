import io
import json
import sys
from importlib import import_module
from types import SimpleNamespace

import pytest
from django.core.management import CommandError, call_command

from ingest.workers import running
from tests.support import texts


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def run(team, monkeypatch):
    """Gives what a command printed, and its bar. While it waits, a worker's code runs."""
    waiting = SimpleNamespace(sleep=lambda _: running.run_next_step())
    monkeypatch.setattr(import_module("teamlore.management.commands.import"), "time", waiting)

    def call(command, *arguments):
        monkeypatch.setattr(sys, "stderr", Terminal())
        call_command(command, team.model.slug, *map(str, arguments), stdout=(out := io.StringIO()))
        return out.getvalue(), sys.stderr.getvalue()

    return call


def test_a_file_is_tried_imported_exported_and_undone(owner, run, tmp_path):
    table, output = tmp_path / "rules.csv", tmp_path / "AGENTS.md"
    table.write_text("text,date\nUse pnpm.,\nUse tabs.,03/04/2026\n")
    printed, _ = run("import", table, "--dry-run")
    assert "Line 2: created. Use pnpm." in printed
    assert "Line 3: refused. occurred_at" in printed
    assert owner.memories() == []

    printed, bar = run("import", table, "--date-order", "day_first", "--json")
    assert "100%" in bar
    assert texts(owner.memories()) == ["Use tabs.", "Use pnpm."]
    _, bar = run("export", "--format", "markdown", "--output", output)
    assert "2/2" in bar
    assert "- Use pnpm.\n" in output.read_text()
    assert "forgotten: 2" in run("import", "--undo", json.loads(printed)["id"])[0]


def test_a_path_that_cannot_be_used_is_named(run, tmp_path):
    with pytest.raises(CommandError, match=r"Cannot read .*missing\.md: No such file"):
        run("import", tmp_path / "missing.md")
    with pytest.raises(CommandError, match=r"Cannot write .*out\.jsonl: No such file"):
        run("export", "--output", tmp_path / "missing/out.jsonl")

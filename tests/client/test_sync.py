import pytest

from teamlore_client import instructions
from teamlore_client.editors import EDITORS
from tests.laptop import NAMESPACE, context_of, git, put, workers

FILES = {
    "AGENTS.md": "- Never force-push to main.\n- Always run the linter before a commit.\n",
    "CLAUDE.md": "@AGENTS.md\n",
    "billing/AGENTS.md": "- Never use floats for amounts of money.\n",
    "billing/tax.py": "",
    "docs/adr/0001-queue.md": "# Use Kafka\n\n## Decision\n\nWe will send events through Kafka.\n",
    "vendor/lib/AGENTS.md": "- Always use semicolons.\n",
    "ignored/AGENTS.md": "- Always use tabs.\n",
    ".gitignore": "ignored\n",
}


def sources(owner):
    return sorted(memory["source"] for memory in owner.memories(namespace=NAMESPACE))


def test_a_namespace_follows_its_repository_and_an_editor_is_told_only_the_rest(laptop, owner):
    put(laptop.project, FILES)
    put(laptop.home, {"notes.md": "- Never tell Dana about the party.\n"})
    (laptop.project / "GEMINI.md").symlink_to("AGENTS.md")
    (laptop.project / "billing/CLAUDE.md").symlink_to(laptop.home / "notes.md")
    git(laptop.project, "add", ".")
    git(laptop.project, "commit", "-m", "First")
    with workers():
        assert "AGENTS.md: 2 new." in laptop.lore("sync", cwd=laptop.project / "billing")
    assert sources(owner) == [
        "AGENTS.md",
        "AGENTS.md",
        "billing/AGENTS.md",
        "docs/adr/0001-queue.md",
    ]

    (laptop.project / "GEMINI.md").unlink()
    told = {one: context_of(laptop.hook("SessionStart", one)) for one in ("claude-code", "gemini")}
    assert {one: "force-push" in text for one, text in told.items()} == {
        "claude-code": False,
        "gemini": True,
    }
    touch = {"tool_name": "Bash", "tool_input": {"command": "cat billing/tax.py"}}
    off = {"environment": {"TEAMLORE_BRIEFING": "off"}}
    assert "floats" in context_of(laptop.hook("PostToolUse", "codex", **touch, **off))
    assert (
        laptop.hook(
            "PostToolUse",
            "codex",
            session_id="s2",
            cwd=str(laptop.project / "billing"),
            tool_input={"path": "tax.py"},
            **off,
        )
        == {}
    )

    owner.remember(
        "src/billing/tax.py is generated, and billing/tax.py is not.", namespace=NAMESPACE
    )
    put(laptop.project, {"billing/tax.py": "RATE = 1\n"})
    git(laptop.project, "rm", "billing/AGENTS.md")
    git(laptop.project, "commit", "-am", "Second")
    with workers():
        said = laptop.lore("sync")
    assert "billing/AGENTS.md (gone): 1 retired." in said
    assert "  AGENTS.md: 2 already there." in said
    assert "1 memory names one that has changed" in said
    assert "billing/AGENTS.md" not in sources(owner)


def test_outside_a_repository_it_does_nothing(laptop):
    assert "in a git repository" in laptop.lore("sync", cwd=laptop.home, code=1)


@pytest.mark.parametrize(
    ("path", "is_mirrored"),
    [
        ("web/.cursor/rules/ui/forms.mdc", True),
        (".github/instructions/go.instructions.md", True),
        ("doc/architecture/decisions/ADR-012-cache.md", True),
        ("docs/decisions/README.md", False),
        ("docs/adr/0000-template.md", False),
        ("CLAUDE.local.md", False),
        ("tests/data/CLAUDE.md", False),
    ],
)
def test_which_files_are_mirrored(path, is_mirrored):
    assert instructions.is_mirrored(path) == is_mirrored


@pytest.mark.parametrize(
    ("editor", "loaded"),
    [
        ("claude-code", {"CLAUDE.md", "docs/style.md", "api/AGENTS.md"}),
        ("codex", {"AGENTS.override.md"}),
        ("cursor", {"CLAUDE.md", "AGENTS.md", "api/AGENTS.md"}),
    ],
)
def test_what_an_editor_loads_follows_its_links_imports_and_folders(tmp_path, editor, loaded):
    names = ["AGENTS.md", "AGENTS.override.md", "api/AGENTS.md", "web/AGENTS.md"]
    put(tmp_path, dict.fromkeys(names, "") | {"docs/style.md": "@../CLAUDE.md"})
    put(tmp_path, {"CLAUDE.md": "See @docs/style.md, but not `@AGENTS.md`."})
    (tmp_path / "api/CLAUDE.md").symlink_to("AGENTS.md")
    assert (
        set(instructions.loaded_by(EDITORS[editor], tmp_path, tmp_path, ["api/v1/a.py"])) == loaded
    )

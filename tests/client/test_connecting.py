import json
import shlex
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from teamlore_client.connecting.documents import Jsonc
from tests.laptop import context_of, put

THEIR_HOOK = {"hooks": [{"type": "command", "command": "say done"}]}
SETTINGS = {
    ".claude.json": json.dumps(
        {"name": "Zoë", "mcpServers": {"teamlore": {"url": "https://old.example/mcp"}}}, indent=2
    ),
    ".claude/settings.json": json.dumps({"hooks": {"Stop": [THEIR_HOOK]}}, indent="\t") + "\n",
    ".codex/config.toml": '# Mine.\nmodel = "o"\n\n[mcp_servers.db]\ncwd = "." # Keep.\n\n[tui]\n',
    ".gemini/settings.json": '\ufeff{\r\n // Dark.\r\n "ui": {"theme": "a//b"} // Mine.\r\n}\r\n',
    ".cursor/mcp.json": '{"mcpServers": {}}',
    ".config/Code/User/mcp.json": '{\n  "servers": {\n    "db": {"command": "db"},\n  },\n}',
}


def files_of(laptop):
    files = (one for one in laptop.home.glob(".*/**/*") if ".teamlore" not in one.parts)
    files = [one for one in [*files, laptop.home / ".claude.json"] if one.is_file()]
    return {str(one.relative_to(laptop.home)): one.read_bytes().decode() for one in files}


def test_it_keeps_other_settings_is_safe_twice_and_is_undone_to_the_byte(laptop, owner):
    put(laptop.home, SETTINGS)
    assert "Nothing was changed" in laptop.lore("connect", "--dry-run")
    assert files_of(laptop) == SETTINGS
    assert "replace the MCP server teamlore" in laptop.lore("connect")
    connected = files_of(laptop)
    assert connected.keys() - SETTINGS.keys() == {
        ".codex/hooks.json",
        ".cursor/hooks.json",
        ".copilot/hooks/teamlore.json",
    }
    assert owner.key not in str(connected)
    assert json.loads(connected[".claude/settings.json"])["hooks"]["Stop"][0] == THEIR_HOOK
    assert json.loads(connected[".cursor/hooks.json"])["version"] == 1
    assert tomllib.loads(connected[".codex/config.toml"])["mcp_servers"].keys() == {
        "db",
        "teamlore",
    }
    assert '"a//b"}, // Mine.\r\n' in connected[".gemini/settings.json"]
    assert not laptop.json("connect")["applied"]
    assert files_of(laptop) == connected
    laptop.lore("connect", "--undo")
    assert files_of(laptop) == SETTINGS


def test_what_it_wrote_runs_without_the_shells_variables(laptop, owner):
    owner.remember("Never force-push to main.", pinned=True)
    laptop.lore("connect", "codex")
    assert (laptop.home / ".teamlore/login.json").stat().st_mode & 0o777 == 0o600
    [group] = json.loads(files_of(laptop)[".codex/hooks.json"])["hooks"]["SessionStart"]
    event = json.dumps({"session_id": "s", "hook_event_name": "SessionStart"})
    command = shlex.split(group["hooks"][0]["command"])
    done = laptop.run(*command, stdin=event, TEAMLORE_URL="", TEAMLORE_KEY="")
    assert "force-push" in context_of(json.loads(done.stdout))


def test_undoing_keeps_what_was_added_since(laptop):
    laptop.lore("connect", "gemini")
    path = laptop.home / ".gemini/settings.json"
    settings = json.loads(path.read_text())
    settings["hooks"]["AfterAgent"][0]["hooks"] += THEIR_HOOK["hooks"]
    path.write_text(json.dumps(settings | {"theme": "dark"}))
    laptop.lore("connect", "--undo")
    assert json.loads(path.read_text()) == {"hooks": {"AfterAgent": [THEIR_HOOK]}, "theme": "dark"}


def test_a_broken_file_is_named_and_left_alone_and_the_rest_go_on(laptop):
    put(laptop.home, {".cursor/hooks.json": '{\n"hooks" 1}', ".codex/config.toml": ""})
    said = laptop.lore("connect", code=1)
    assert (
        "hooks.json was left alone, since it cannot be read: it is not valid JSON at line 2" in said
    )
    assert "teamlore" in files_of(laptop)[".codex/config.toml"]
    assert ".cursor/mcp.json" not in files_of(laptop)


def test_with_the_plugin_the_hooks_are_not_there_twice(laptop):
    laptop.lore("connect", "claude-code")
    path, plugin = (
        laptop.home / ".claude/settings.json",
        {"enabledPlugins": {"teamlore@teamlore": True}},
    )
    path.write_text(json.dumps(json.loads(path.read_text()) | plugin))
    assert "both serve it" in laptop.lore("doctor", code=1)
    laptop.lore("connect")
    assert json.loads(path.read_text()) == plugin


VALUES = st.recursive(
    st.none() | st.integers() | st.text('a/*,"}\\é', max_size=4),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from("ab"), inner),
    max_leaves=5,
)


@given(st.dictionaries(st.sampled_from("abc"), VALUES), VALUES, st.sampled_from([None, 2, "\t"]))
def test_an_edit_changes_one_value_of_any_layout(document, value, indent):
    text = json.dumps(document, indent=indent)
    edited = Jsonc(text)
    edited.put(["new"], value)
    assert json.loads(edited.text) == document | {"new": value}
    edited.remove(["new"])
    assert edited.text == text
    for name in list(document):
        edited.remove([name])
        del document[name]
        assert json.loads(edited.text) == document


@pytest.mark.parametrize(
    "text", ["[]", '{"a": 1', '{"a": 1} x', "{a: 1}", '{"a": 1 "b": 2}', "{/* x"]
)
def test_what_is_not_a_settings_file_is_refused(text):
    with pytest.raises(ValueError, match="it "):
        Jsonc(text)

"""The plugin's own command lines, run as Claude Code runs them, against the running service."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from teamlore_client.editors import EDITORS
from tests.laptop import NAMESPACE, clone, git
from tests.support import free_port, texts, work

PLUGIN = Path(__file__).parents[2] / "plugin"
SUMMARY = "We decided to store invoices in S3 because the database was too large."


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("CLAUDE_PLUGIN_DATA", raising=False)


def run(command, project, stdin="", **options):
    environment = {f"CLAUDE_PLUGIN_OPTION_{name.upper()}": value for name, value in options.items()}
    environment |= {"CLAUDE_PLUGIN_ROOT": str(PLUGIN), "CLAUDE_PROJECT_DIR": str(project)}
    done = subprocess.run(
        command,
        shell=True,
        input=stdin,
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=30,
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def headers(project):
    server = json.loads((PLUGIN / ".mcp.json").read_text())["mcpServers"]["teamlore"]
    return json.loads(run(server["headersHelper"], project))


@pytest.fixture
def project(tmp_path):
    return clone(tmp_path / "shop", "git@git.example.com:acme/shop.git")


@pytest.fixture
def fire(owner, project):
    def fire(event, directory=project, **options):
        [[hook]] = (one["hooks"] for one in hooks[event])
        given = {"session_id": "s1", "cwd": str(directory), "hook_event_name": event}
        given["compact_summary"] = (
            f"<analysis>We chose Oracle.</analysis><summary>{SUMMARY}</summary>"
        )
        options = {"url": str(owner.http.base_url.join("/mcp")), "api_key": owner.key} | options
        return run(hook["command"], directory, json.dumps(given), **options)

    hooks = json.loads((PLUGIN / "hooks/hooks.json").read_text())["hooks"]
    return fire


def context_of(output):
    return json.loads(output)["hookSpecificOutput"]["additionalContext"]


def test_a_session_starts_with_its_projects_briefing_in_the_chosen_mode(owner, fire):
    memory = owner.remember("Never force-push to main.", namespace=NAMESPACE)
    owner.remember("The blog runs on Hugo.", namespace="blog")
    summary, full = (context_of(fire("SessionStart", briefing=mode)) for mode in ("", "full"))
    assert ("force-push" in summary, "Hugo" in summary) == (True, False)
    assert (memory["id"] in summary, memory["id"] in full) == (False, True)
    assert fire("SessionStart", briefing="off") == ""


def test_a_compaction_summary_reaches_another_clone_and_a_worktree(owner, fire, project, tmp_path):
    assert fire("PostCompact") == ""
    work()
    assert texts(owner.memories(namespace=NAMESPACE)) == [SUMMARY]
    other = clone(tmp_path / "other", "https://me:hunter2@git.example.com/Acme/shop")
    git(project, "commit", "--allow-empty", "-m", "First")
    git(project, "worktree", "add", tmp_path / "tree")
    for directory in (other, tmp_path / "tree"):
        assert "invoices in S3" in context_of(fire("SessionStart", directory))
    assert "hunter2" not in str(headers(other))


def test_tool_calls_use_the_namespace_of_the_hooks(owner, project):
    call = {"name": "remember", "arguments": {"text": "Tea is free."}}
    body = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
    sent = headers(project) | {"Accept": "application/json, text/event-stream"}
    owner.ok("POST", str(owner.http.base_url.join("/mcp")), body, headers=sent)
    assert texts(owner.memories(namespace=NAMESPACE)) == ["Tea is free."]


def test_without_a_remote_on_a_host_a_summary_stays_private(owner, fire, tmp_path):
    fire("PostCompact", tmp_path)
    assert [job["namespace"] for job in owner.get("/jobs")["results"]] == ["@me"]
    gone = headers(clone(tmp_path / "local", "/srv/shop.git"))
    assert gone["Teamlore-Namespace"].startswith("@me/local-")


def test_each_repository_without_a_remote_is_private_and_apart(team, fire, tmp_path):
    one, other = (clone(tmp_path / place / "app", remote=None) for place in "ab")
    team.owner.remember("Never force-push to main.", namespace="@me")
    limited = team.another_key(team.owner, namespaces=["@me"])
    assert fire("PostCompact", one, api_key=limited.key) == ""
    work()
    here, there = (context_of(fire("SessionStart", place)) for place in (one, other))
    assert ("in S3" in here, "in S3" in there, "force-push" in there) == (True, False, True)
    name, admin = headers(one)["Teamlore-Namespace"], team.member("admin")
    assert texts(team.owner.memories(namespace=name)) == [SUMMARY]
    assert admin.memories(namespace=name) == admin.get("/jobs")["results"] == []
    ours = team.owner.remember("Tea is free.", namespace="shop")
    for path, body in [
        ("/namespaces/rename", {"name": "shop", "to": name}),
        ("/memories/move", {"ids": [ours["id"]], "namespace": name}),
    ]:
        assert team.owner.request("POST", path, body).status_code == 400


def test_a_namespace_in_the_url_overrides_the_projects(owner, fire):
    fire("PostCompact", url=f"{owner.http.base_url}/mcp?namespace=kiosk")
    assert [job["namespace"] for job in owner.get("/jobs")["results"]] == ["kiosk"]


def test_what_is_wrong_is_said_once(fire):
    for options, said in [
        ({"url": f"http://127.0.0.1:{free_port()}/mcp"}, "cannot be reached"),
        ({"api_key": "tl_unknown"}, "under /plugin"),
        ({"url": ""}, "must be a URL"),
    ]:
        assert said in json.loads(fire("SessionStart", **options))["systemMessage"]
        assert fire("SessionStart", **options) == fire("PostCompact", **options) == ""


def test_without_python_it_says_so_once_and_what_is_saved_stays_private(fire, monkeypatch):
    monkeypatch.setenv("PATH", "/nowhere")
    assert fire("PostCompact") == ""
    assert "needs python3" in json.loads(fire("SessionStart"))["systemMessage"]
    assert fire("SessionStart") == ""
    server = json.loads((PLUGIN / ".mcp.json").read_text())["mcpServers"]["teamlore"]
    assert server["headers"]["Teamlore-Namespace"] == "@me"


def test_it_has_the_hooks_that_lore_connect_gives():
    hooks, editor = (
        json.loads((PLUGIN / "hooks/hooks.json").read_text())["hooks"],
        EDITORS["claude-code"],
    )
    assert hooks == {
        event: [editor.hook(hooks[event][0]["hooks"][0]["command"], moment)]
        for event, moment in editor.moments.items()
    }


def test_it_runs_where_git_has_checked_its_link_out_as_a_file(project, tmp_path, monkeypatch):
    plugins = tmp_path / "plugins"
    installed = shutil.copytree(PLUGIN, plugins / "cache/ours/teamlore/1.0", symlinks=True)
    link = installed / "scripts/teamlore_client"
    target = str(link.readlink())
    link.unlink()
    link.write_text(target)
    known = {"ours": {"installLocation": str(PLUGIN.parent)}}
    (plugins / "known_marketplaces.json").write_text(json.dumps(known))
    monkeypatch.setitem(globals(), "PLUGIN", installed)
    assert headers(project) == {"Teamlore-Namespace": NAMESPACE}

"""The loop in the real Claude Code, Codex and Gemini CLI, whose model is a script on loopback."""

import json
import re
import subprocess

import pytest
from django.conf import settings
from django.utils import timezone
from oauth2_provider.settings import oauth2_settings

from accounts.models import AccessToken
from tests.interop.editors import (
    ClaudeCode,
    Codex,
    Gemini,
    Plugin,
    PluginFromGit,
    PluginFromGitForWindows,
)
from tests.interop.models import SUMMARY, Model
from tests.interop.programs import BIN
from tests.laptop import NAMESPACE, Laptop, Network, put, serving, workers
from tests.people import Person
from tests.support import TestTeam, wait_for

RULE = "Never force-push to main."
IN_FILE = "Always run the linter before a commit."
PROMPT = "Why do refunds lose cents when each invoice line is rounded?"
FOR_PROMPT = "Refunds must be rounded on the invoice total, because rounding each line loses cents."
FOR_FILE = "src/cart.py must not import the ORM, because it also runs in the edge worker."
ASKED = "Teamlore asks this once"
LESSONS = {
    Plugin: "We keep carts in Redis, because Postgres locked up on sale days.",
    Codex: "Never retry a declined card, because the bank bills each attempt.",
    Gemini: "Always ship label printers with firmware 4, because 5 drops barcodes.",
    ClaudeCode: "The staging search index is rebuilt on Sundays, so Monday's results lag.",
}


@pytest.fixture
def model():
    model = Model()
    with serving(model) as model.url:
        yield model


@pytest.fixture(scope="module")
def shop(http):
    """One team for all the editors, each of which must be shown what those before it saved."""
    team = TestTeam(http)
    team.owner.remember(RULE, namespace=NAMESPACE)
    team.owner.ok("POST", "/briefing", {"task": PROMPT})  # A first call is too slow for a hook.
    team.saved = []
    return team


class Teammate(Network):
    """Saves two memories just after the briefing, so that only the later hooks can show them."""

    def __init__(self, caller):
        super().__init__(caller.http)
        self.caller, self.saved = caller, []

    def __call__(self, request, body):
        answer = super().__call__(request, body)
        if request.path.endswith("/briefing") and not self.saved:
            self.saved = self.caller.remember_all([FOR_PROMPT, FOR_FILE], namespace=NAMESPACE)
        return answer

    def ingested(self):
        return [json.loads(body) for _, path, body in self.requests if path.endswith("/ingest")]


@pytest.mark.parametrize("kind", LESSONS)
def test_the_loop_runs_by_itself(kind, shop, model, tmp_path):
    laptop, member, teammate = Laptop(tmp_path / "home"), shop.member(), Teammate(shop.owner)
    editor, lesson = (
        kind(laptop, model.url),
        {"text": LESSONS[kind], "cues": ["What bit us before?"]},
    )
    put(laptop.project, {"src/cart.py": "old\n", editor.own_file: f"- {IN_FILE}\n"})
    work = editor.work_on(laptop.project / "src/cart.py")
    model.steps = [*work, "It is mended.", (f"{editor.tools}remember", lesson), "I saved one."]
    with serving(teammate) as url:
        editor.connect(url, member.key)
        with workers():
            laptop.lore("sync", TEAMLORE_URL=url, TEAMLORE_KEY=member.key)
        editor.ask(PROMPT)
        [transcript, *_] = wait_for(teammate.ingested, seconds=20)
    for memory in teammate.saved:
        shop.owner.forget(memory)

    first = model.first_to_hold(RULE)
    assert first is not None
    expected = [PROMPT, FOR_PROMPT, *shop.saved]
    assert [text for text in expected if text not in model.prompts[first]] == []
    assert first < model.first_to_hold(FOR_FILE) < model.first_to_hold(ASKED)
    assert model.steps == []
    assert [model.prompts[-1].count(text) for text in (RULE, IN_FILE, FOR_FILE)] == [1, 1, 1]
    assert model.first_to_hold("I saved one.") is None, "It was asked again."
    assert "recorded_at" not in model.prompts[-1], "It got structured content."
    [saved] = (one for one in member.memories(namespace=NAMESPACE) if one["text"] == lesson["text"])
    assert saved["author"] == member.principal.email
    assert [one["content"] for one in transcript["messages"]] == [
        PROMPT,
        "It is mended.",
        "I saved one.",
    ]
    shop.saved.append(lesson["text"])


def test_claude_code_sends_its_summary_and_is_briefed_again(owner, model, tmp_path):
    owner.remember(RULE, namespace=NAMESPACE)
    editor = Plugin(Laptop(tmp_path / "home"), model.url)
    editor.connect(settings.PUBLIC_URL, owner.key)
    editor.ask("Hello.")
    editor.run("-p", "/compact", "--continue")
    assert "compaction summary" in [job["filename"] for job in owner.get("/jobs")["results"]]
    editor.run("-p", "Go on.", "--continue")
    assert all(text in model.prompts[-1] for text in (SUMMARY, RULE))


@pytest.mark.parametrize("kind", [PluginFromGit, PluginFromGitForWindows])
def test_the_plugin_works_however_git_checks_out_its_link(kind, owner, model, tmp_path):
    owner.remember(RULE, namespace=NAMESPACE)
    editor = kind(Laptop(tmp_path / "home"), model.url)
    editor.connect(settings.PUBLIC_URL, owner.key)
    [link] = editor.laptop.home.glob(".claude/plugins/cache/*/*/*/scripts/teamlore_client")
    assert (link.is_symlink(), link.is_dir()) == (False, kind is PluginFromGit)
    model.steps = [(f"{editor.tools}remember", {"text": FOR_FILE}), "Done."]
    editor.ask("Hello.")
    assert RULE in model.prompts[-1]
    assert FOR_FILE in [one["text"] for one in owner.memories(namespace=NAMESPACE)]


def test_codex_sends_its_summary_and_is_briefed_again(owner, model, tmp_path):
    owner.remember(RULE, namespace=NAMESPACE)
    editor, network = Codex(Laptop(tmp_path / "home"), model.url), Teammate(owner)
    model.steps = [("exec_command", {"cmd": "ls"}), "Done."]
    with serving(network) as url:
        editor.connect(url, owner.key)
        editor.ask("Hello.", "-c", "model_auto_compact_token_limit=1")
    assert any(SUMMARY in one.get("text", "") for one in network.ingested())
    assert model.prompts[-1].count(RULE) == 1


def test_codex_stays_signed_in_after_a_refresh(team, model, tmp_path, monkeypatch):
    monkeypatch.setattr(oauth2_settings, "CIMD_ENABLED", False)  # As on a host with no route out.
    team.owner.remember(RULE)
    laptop, person = Laptop(tmp_path / "home"), Person(team)
    editor = Codex(laptop, model.url)
    with (laptop.home / ".codex/config.toml").open("a") as config:
        config.write(f'\n[mcp_servers.teamlore]\nurl = "{settings.PUBLIC_URL}/mcp?output=text"\n')
    command = [BIN / "codex", "mcp", "login", "teamlore", "--no-browser"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, env=laptop.environment, text=True, **pipes) as login:
        address = next(
            filter(None, (re.search(r"http\S+/authorize\S+", one) for one in login.stdout))
        )
        form = {"allow": "", "team": person.slug, "access": "write"}
        said, _ = login.communicate(
            person.request("POST", address[0], form).headers["location"] + "\n", 60
        )
    assert login.returncode == 0, said

    # Eight hours pass, for the service and for Codex.
    tokens, path = (
        AccessToken.objects.filter(user=person.user),
        laptop.home / ".codex/.credentials.json",
    )
    first = tokens.get()
    tokens.update(expires=timezone.now())
    path.write_text(
        json.dumps({k: v | {"expires_at": 1} for k, v in json.loads(path.read_text()).items()})
    )
    model.steps = [(f"{editor.tools}recall", {"query": "force-push"}), "Done."]
    editor.ask("Hello.")
    assert RULE in model.prompts[-1]
    assert tokens.get().id != first.id

"""The real editors on a laptop of their own, with telemetry and updates off."""

import json
import os
import shutil

from tests.interop.programs import BIN
from tests.laptop import ROOT, clone, git, put


class ClaudeCode:
    own_file = "CLAUDE.md"
    tools = "mcp__teamlore__"

    def __init__(self, laptop, model_url):
        self.laptop = laptop
        laptop.environment |= {
            "PATH": os.environ["PATH"],
            "ANTHROPIC_BASE_URL": model_url,
            "ANTHROPIC_API_KEY": "made-up",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }

    def connect(self, url, key):
        self.laptop.lore("login", url, "--key", key)
        self.laptop.lore("connect", "claude-code", "--transcripts", "on")

    def run(self, *arguments):
        return self.laptop.run(BIN / "claude", *arguments).stdout

    def ask(self, prompt):
        self.run("-p", prompt, "--allowedTools", f"Read,Edit,Bash,{self.tools}remember")

    def work_on(self, file):
        change = {"file_path": str(file), "old_string": "old", "new_string": "new"}
        return [("Read", {"file_path": str(file)}), ("Edit", change), ("Bash", {"command": "ls"})]


class Plugin(ClaudeCode):
    tools = "mcp__plugin_teamlore_teamlore__"

    def connect(self, url, key):
        for folder in (ROOT, ROOT / "plugin"):
            assert "Validation passed" in self.run("plugin", "validate", folder)
        self.run("plugin", "marketplace", "add", self.marketplace())
        options = [f"url={url}/mcp", f"api_key={key}", "transcripts=on"]
        self.run("plugin", "install", "teamlore@teamlore", *(f"--config={one}" for one in options))

    def marketplace(self):
        return ROOT


class PluginFromGit(Plugin):
    """From a repository's URL, which git is told to find on this machine."""

    git_settings = ""

    def marketplace(self):
        url, copy = "https://git.example.com/teamlore.git", clone(self.laptop.home / "published")
        for name in (".claude-plugin", "plugin", "client"):
            spare = shutil.ignore_patterns("__pycache__")
            shutil.copytree(ROOT / name, copy / name, symlinks=True, ignore=spare)
        shutil.copy(ROOT / ".gitattributes", copy)
        git(copy, "add", ".")
        git(copy, "commit", "-m", "Publish")
        found_here = f'[url "file://{copy}"]\ninsteadOf = {url}\n'
        put(self.laptop.home, {".gitconfig": found_here + self.git_settings})
        return url


class PluginFromGitForWindows(PluginFromGit):
    git_settings = "[core]\nsymlinks = false\nautocrlf = true\n"


class Codex:
    own_file = "AGENTS.md"
    tools = "mcp__teamlore."

    def __init__(self, laptop, model_url):
        self.laptop = laptop
        laptop.environment["PATH"] = os.environ["PATH"]
        config = f"""
            model = "gpt-5.5"
            model_provider = "script"
            check_for_update_on_startup = false
            mcp_oauth_credentials_store = "file"
            analytics.enabled = false
            features = {{ plugins = false, apps = false }}
            model_providers.script = {{ name = "Script", base_url = "{model_url}/v1" }}
        """
        put(laptop.home, {".codex/config.toml": config})

    def connect(self, url, key):
        self.laptop.lore("login", url, "--key", key)
        self.laptop.lore("connect", "codex", "--transcripts", "on")

    def ask(self, prompt, *options):
        """A person trusts hooks in /hooks, which `exec` does not have."""
        unattended = ["--dangerously-bypass-hook-trust", "--sandbox", "danger-full-access"]
        return self.laptop.run(BIN / "codex", "exec", *unattended, *options, prompt)

    def work_on(self, file):
        patch = f"*** Begin Patch\n*** Update File: {file}\n@@\n-old\n+new\n*** End Patch"
        commands = [f"cat {file}", f"apply_patch <<'END'\n{patch}\nEND", "ls"]
        return [("exec_command", {"cmd": command}) for command in commands]


class Gemini:
    own_file = "GEMINI.md"
    tools = "mcp_teamlore_"

    def __init__(self, laptop, model_url):
        self.laptop = laptop
        laptop.environment |= {
            "PATH": os.environ["PATH"],
            "GOOGLE_GEMINI_BASE_URL": model_url,
            "GEMINI_API_KEY": "made-up",
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
        }
        settings = {
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
            "security": {"auth": {"selectedType": "gemini-api-key"}},
        }
        put(laptop.home, {".gemini/settings.json": json.dumps(settings)})

    def connect(self, url, key):
        self.laptop.lore("login", url, "--key", key)
        self.laptop.lore("connect", "gemini", "--transcripts", "on")

    def ask(self, prompt):
        self.laptop.run(BIN / "gemini", "--model", "gemini-2.5-pro", "--yolo", "--prompt", prompt)

    def work_on(self, file):
        return [
            ("read_file", {"file_path": str(file)}),
            ("write_file", {"file_path": str(file), "content": "new\n"}),
            ("run_shell_command", {"command": "ls"}),
        ]

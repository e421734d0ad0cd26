import shutil

import pytest

from teamlore_client import LoreError, projects
from tests.laptop import NAMESPACE, clone, git, put

SSH_CONFIG = """
Host work git.example.com-me
  HostName git.example.com
Host git.example.com
  HostName gateway.example.com
Host git.example.org
  HostName 192.0.2.7
"""


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))


def namespace(directory):
    return projects.find(directory).namespace


@pytest.mark.parametrize(
    "remote",
    [
        "https://me:hunter2@git.example.com/Acme/shop/",
        "ssh://git@git.example.com:2222/acme/shop.git",
        "git.example.com:acme/shop",
    ],
)
def test_every_form_of_a_remote_is_one_name(tmp_path, remote):
    assert namespace(clone(tmp_path / "shop", remote)) == NAMESPACE


def test_a_fork_a_worktree_a_subfolder_and_a_local_clone_are_the_project(tmp_path):
    fork = clone(tmp_path / "fork", "git@git.example.com:dana/shop.git", {"src/a.py": ""})
    git(fork, "remote", "add", "upstream", "https://git.example.com/acme/shop")
    git(fork, "commit", "--allow-empty", "-m", "First")
    git(fork, "worktree", "add", tmp_path / "tree")
    git(tmp_path, "clone", fork, "copy")
    folders = [fork, fork / "src", tmp_path / "tree", tmp_path / "copy"]
    assert set(map(namespace, folders)) == {NAMESPACE}


@pytest.mark.skipif(not shutil.which("ssh"), reason="Only ssh knows its aliases.")
@pytest.mark.parametrize(
    ("host", "meant"),
    [
        ("work", "git.example.com"),
        ("git@git.example.com-me", "git.example.com"),
        ("git@git.example.com", "git.example.com"),
        ("git@git.example.org", "git.example.org"),
    ],
)
def test_an_ssh_alias_is_its_host_and_a_gateway_is_not(tmp_path, host, meant):
    put(tmp_path, {".ssh/config": SSH_CONFIG})
    assert namespace(clone(tmp_path / "shop", f"{host}:acme/shop.git")) == f"{meant}/acme/shop"


def test_each_repository_without_a_remote_has_its_own_name_and_keeps_it(tmp_path):
    one, other = (clone(tmp_path / place / "My App", remote=None) for place in "ab")
    name = namespace(one)
    assert name.startswith("@me/my-app-")
    assert namespace(other) not in (name, "@me")
    git(one, "commit", "--allow-empty", "-m", "First")
    git(one, "worktree", "add", tmp_path / "tree")
    assert {namespace(one), namespace(tmp_path / "tree")} == {name}


def test_a_person_may_choose_and_outside_a_repository_it_is_private(tmp_path):
    git(clone(tmp_path / "shop"), "config", "teamlore.namespace", "kiosk")
    assert [namespace(tmp_path / "shop"), namespace(tmp_path)] == ["kiosk", "@me"]


def test_when_git_fails_nothing_is_guessed(tmp_path, monkeypatch):
    broken = clone(tmp_path / "shop", files={".git/config": "[broken"})
    with pytest.raises(LoreError, match="bad config"):
        namespace(broken)
    monkeypatch.setenv("PATH", "")
    with pytest.raises(LoreError, match="git is not installed"):
        namespace(tmp_path)

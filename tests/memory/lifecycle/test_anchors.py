import subprocess

import pytest

from memory.text.paths import paths_in
from tests.support import fields_at_fault, ids

NAMESPACE = "example.com/acme/shop"


@pytest.fixture
def push(owner, tmp_path):
    """Change files in a real repository, and pipe its tree to the service as a CI step would."""

    def git(*arguments):
        return subprocess.check_output(["git", "-C", tmp_path, *arguments])

    def push(files, *options):
        for name, content in files.items():
            path = tmp_path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.unlink() if content is None else path.write_text(content)
        git("add", "-A")
        listing = git("ls-tree", "-r", *options, git("write-tree").strip())
        form = {"Content-Type": "application/x-www-form-urlencoded"}
        return owner.ok("POST", f"/namespaces/{NAMESPACE}/tree", content=listing, headers=form)

    git("init", "-q")
    return push


@pytest.mark.parametrize(
    ("text", "paths"),
    [
        (
            "See `src/auth/jwt_utils.py:42`, then Dockerfile.",
            ["src/auth/jwt_utils.py", "Dockerfile"],
        ),
        (r"Edit .\app\main.go or settings.toml.", ["app/main.go", "settings.toml"]),
        ("ADRs live in docs/adr/.", ["docs/adr/"]),
        ("Use Node.js and/or https://example.com/a.html, e.g. v1.2 or session.commit().", []),
    ],
)
def test_paths_are_found_in_text(text, paths):
    assert paths_in(text) == paths


@pytest.mark.parametrize("options", [[], ["-z"]])
def test_a_memory_whose_file_changed_or_went_is_marked_until_someone_confirms_it(
    team, push, options
):
    owner = team.owner
    files = [
        "src/auth/jwt_utils.py",
        "docs/café.md",
        "docs/adr/1.md",
        "a/util.py",
        "b/util.py",
        "same.py",
    ]
    assert push(dict.fromkeys(files, "1"), *options) == {"files": 6, "stale": []}
    changed, gone, folder, *_ = (
        owner.remember(text, namespace=NAMESPACE)
        for text in [
            "Expiry is checked in jwt_utils.py.",
            "The menu is in /home/ana/shop/docs/café.md",
            "Records go in docs/adr/.",
            "Helpers belong in util.py.",
            "Nothing happens in same.py.",
        ]
    )
    assert changed["anchors"] == ["jwt_utils.py"]
    report = push({files[0]: "2", files[1]: None, files[2]: None, files[3]: "2"}, *options)
    assert ids(report["stale"]) == ids([changed, gone, folder])
    assert owner.recall("where is expiry checked")[0]["flags"] == [
        {"reason": "stale", "other": None}
    ]
    assert set(owner.inbox(reason="stale")) == set(ids(report["stale"]))

    team.member().review("confirm", changed)
    assert push({}, *options)["stale"] == owner.reread(changed)["flags"] == []
    assert ids(push({files[0]: "3"}, *options)["stale"]) == [changed["id"]]


@pytest.mark.parametrize(
    "body", [b"", b"fatal: not a git repository\n", b"100644 blob abcd\ta.py100644 blob abcd\tb.py"]
)
def test_what_is_not_a_tree_is_refused_with_the_fix(owner, body):
    response = owner.request("POST", "/namespaces/shop/tree", content=body)
    assert fields_at_fault(response) == ["body"]
    assert "git ls-tree -r HEAD" in response.json()["detail"]

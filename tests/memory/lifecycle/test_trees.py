import pytest

from accounts.base.errors import ServiceError
from memory.lifecycle import trees


def listing(*paths):
    return "".join(f"100644 blob {'a' * 40}\t{path}\n" for path in paths).encode()


def test_a_file_is_found_by_an_ending_that_only_it_has():
    files = trees.Files(trees.parse(listing("web/a/index.js", "web/ba/index.js", "index.js.map")))
    assert files.find("a/index.js") == files.find("/home/ana/web/a/index.js") == "web/a/index.js"
    assert files.find("index.js") is None
    assert [files.has_folder(one) for one in ("web", "web/ba", "web/b")] == [True, True, False]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (listing("a.py", "a/" * 20_000), "line 2 has more than 4,096 characters"),
        (b"\n" * 500_001, "at most 500,000 files"),
    ],
    ids=["path", "files"],
)
def test_a_tree_past_a_limit_is_refused(body, cause):
    with pytest.raises(ServiceError, match=cause):
        trees.parse(body)


def test_a_quoted_path_is_read_as_git_wrote_it():
    assert list(trees.parse(listing(r'"caf\303\251 \"a\"\r\\.py"'))) == ['café "a"\r\\.py']

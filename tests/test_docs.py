"""The manual leads only to what exists."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
MANUAL = sorted(ROOT.glob("docs/*.md"))
PAGES = [ROOT / "README.md", ROOT / "client/README.md", *MANUAL]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text())


def links(page):
    return re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page))


def anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"(?m)^#+ (.+)", prose(page))
    return {re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings}


def resolves(link, page):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


@each_page
def test_links_and_anchors_resolve(page):
    assert [link for link in links(page) if not resolves(link, page)] == []


@each_page
def test_the_files_and_benchmarks_that_it_names_exist(page):
    folders = "accounts|benchmarks|client|deploy|docker|docs|ingest|memory|plugin|teamlore|tests"
    paths = re.findall(rf"`((?:{folders})/[\w./-]*)`", prose(page))
    paths += [
        f"benchmarks/{one}.py" for one in re.findall(r"-m benchmarks\.(\w+)", page.read_text())
    ]

    assert [path for path in paths if not (ROOT / path).exists()] == []


def test_the_readme_lists_every_page():
    listed = {ROOT / link for link in links(ROOT / "README.md")}

    assert set(MANUAL) - listed == set()


def test_every_setting_is_described():
    source = "".join(file.read_text() for file in ROOT.glob("teamlore/settings/*.py"))
    read = set(re.findall(r'env\.\w+\(\s*"([A-Z_]+)"', source))

    assert "DATABASE_URL" in read
    assert {name for name in read if f"`{name}`" not in prose(ROOT / "docs/settings.md")} == set()

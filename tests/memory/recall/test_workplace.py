import pytest

from memory.text.globs import covering
from tests.transfer import imported


def texts(memories):
    return [memory["text"] for memory in memories]


@pytest.mark.parametrize(
    ("glob", "inside", "outside"),
    [
        ("web/", "web/src/a.ts", "webapp/a.ts"),
        ("packages/web", "packages/web/a.ts", "old/packages/web/a.ts"),
        ("*.{ts,tsx}", "web/a.tsx", "web/a.js"),
        ("src/**/*.py", "src/a.py", "lib/src/a.py"),
        ("src/*.py", "/home/ana/shop/src/a.py", "src/db/a.py"),
        ("app/[id]/**", "app/[id]/page.tsx", "app/new/page.tsx"),
    ],
)
def test_a_glob_covers_only_its_files(glob, inside, outside):
    assert covering([glob], [outside, inside]) == [glob]
    assert covering([glob], [outside]) == []


def test_a_rule_for_other_paths_stays_out(owner):
    owner.remember("Indent with tabs.", paths=["api/"])
    web = owner.remember("Indent with tabs.", paths=[".\\web\\"])
    owner.remember("Indent YAML with two spaces.")
    assert len(owner.recall("indent")) == 3
    found = owner.recall("indent", paths=["web/a.ts"])
    assert sorted(one["paths"] for one in found) == [[], ["web/"]]
    scoped = owner.recall("web/a.ts", paths=["web/a.ts"], scoped=True, min_score=0)
    assert [one["id"] for one in scoped] == [web["id"]]
    owner.edit(web, paths=["docs/"])
    assert len(owner.recall("indent", paths=["web/a.ts"])) == 1
    owner.undo(owner.last_change(web))
    assert owner.reread(web)["paths"] == ["web/"]


def test_what_the_editor_has_loaded_stays_out(owner):
    imported(owner, "- Indent with tabs.", sync="true", filename="CLAUDE.md")
    owner.remember("Indent YAML with two spaces.", source="CLAUDE.md")
    assert texts(owner.recall("indent", loaded=["CLAUDE.md"])) == ["Indent YAML with two spaces."]


def test_a_heading_gives_its_section_whole_and_in_order(owner):
    rules = [f"Seed table {n}." for n in range(12)]
    listed = "".join(f"- {rule}\n" for rule in rules)
    imported(owner, f"## Tests\n- Be quick.\n### Data\n{listed}## Tests of load\n- Ask first.")
    assert texts(owner.post("/recall", heading="Tests")["results"]) == ["Be quick.", *rules]
    assert texts(owner.recall("*", heading="data")) == rules
    cut = owner.post("/recall", heading="Tests > Data", limit=2)
    assert (texts(cut["results"]), "first 2" in cut["message"]) == (rules[:2], True)
    assert "No section" in owner.post("/recall", heading="%")["message"]


def test_standing_is_inferred_until_someone_says_otherwise(owner):
    rule = owner.remember("ALWAYS run make lint before every commit.")
    assert rule["standing"]
    assert not owner.remember("The ledger stores amounts in cents.")["standing"]
    assert not owner.edit(rule, standing=False)["standing"]
    assert owner.edit(rule, standing=None)["standing"]
    assert not owner.edit(rule, text="The linter is ruff_lsp.")["standing"]

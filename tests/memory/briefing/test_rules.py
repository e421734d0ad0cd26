"""The briefing of a team that has imported its instruction file."""

import re

import pytest

from accounts.tenancy import enter_team
from memory.briefing.echo import without_echo
from memory.models import Engram
from tests.memory.briefing.test_briefing import groups
from tests.support import TestTeam
from tests.transfer import imported

FILE = """# AGENTS.md
## Basics
- NEVER force-push to main.
- ALWAYS run make lint first.
- Prefer single quotes.
## Staging
### Database
- It listens on port 5432.
## Production
### Database
- It listens on port 6432.
## Languages
- Go packages have one doc.go.
- Migrations under `db/migrate` are reversible.
## Glossary
""" + "".join(f"- Zone {n} is a shelf.\n" for n in range(6))
BASICS = "▸ Basics: NEVER force-push to main. ▸ Basics: ALWAYS run make lint first."


@pytest.fixture(scope="module")
def shop(http):
    owner = TestTeam(http).owner
    imported(owner, FILE, sync="true", filename="AGENTS.md")
    imported(owner, "- Buttons come from the kit.", sync="true", filename="web/AGENTS.md")
    return owner


def test_standing_rules_lead_and_the_rest_is_indexed_and_counted(shop):
    found = groups(shop.briefing(task="Fix the login bug")["text"])
    assert sorted(found.pop("Standing rules")) == sorted(BASICS)
    assert found == {
        "More, by recall with heading": "▸ Basics (1) ▸ Staging (1): Database (1)"
        " ▸ Production (1): Database (1) ▸ Languages (2) ▸ Glossary (6)",
        "Left out": "▸ 12 memories",
    }


@pytest.mark.parametrize("prompt", ["thanks", "OK, go ahead!", "Who painted the Mona Lisa?"])
def test_an_idle_prompt_adds_nothing(shop, prompt):
    assert shop.briefing(task=prompt) == shop.briefing()


def test_a_line_has_the_heading_without_which_it_would_mislead(shop):
    text = shop.briefing(task="Which port does the database listen on?")["text"]
    assert "▸ Staging > Database: It listens on port 5432." in text
    assert "▸ Production > Database: It listens on port 6432." in text


def test_files_bring_their_rules_and_keep_out_those_of_others(shop):
    web = shop.briefing(task="Fix the login bug", paths=["web/login.tsx"])["text"]
    assert "▸ Buttons come from the kit. (in web/)" in groups(web)["For this task"]
    other = shop.briefing(task="Add buttons from the kit", paths=["db/migrate/7.rb"])["text"]
    assert "Buttons" not in other
    assert "are reversible" in groups(other)["For this task"]


def test_what_the_editor_has_loaded_is_not_repeated(shop):
    briefing = shop.briefing(task="lint", paths=["db/a.rb"], loaded=["AGENTS.md"])
    assert briefing == {"text": "No other memories apply here.", "memory_ids": []}


@pytest.mark.parametrize("mode", ["summary", "full"])
def test_its_index_is_recognised_too_when_it_is_handed_back(shop, mode):
    assert not without_echo(shop.briefing(task="database port", mode=mode)["text"]).strip()


def test_a_person_corrects_what_is_standing(owner):
    imported(owner, FILE)
    by_text = {memory["text"]: memory for memory in owner.memories()}
    owner.edit(by_text["ALWAYS run make lint first."], standing=False)
    owner.edit(by_text["Prefer single quotes."], standing=True)
    assert groups(owner.briefing()["text"])["Standing rules"] == (
        "▸ Basics: Prefer single quotes. ▸ Basics: NEVER force-push to main."
    )


def test_a_rule_that_was_changed_is_news(owner):
    for quotes in ("single", "double"):
        imported(owner, FILE.replace("single", quotes), sync="true", filename="AGENTS.md")
    changed = groups(owner.briefing()["text"])["Changed rules"]
    assert re.fullmatch(r"▸ Basics: Prefer double quotes. \([\d-]{10}\)", changed)


def test_every_pinned_rule_is_shown_or_counted(owner):
    owner.remember_all([f"The vault {n} opens only for two people." for n in range(5)], pinned=True)
    assert len(owner.briefing()["memory_ids"]) == 5
    tight = owner.briefing(max_tokens=50)
    missing = 5 - len(tight["memory_ids"])
    assert groups(tight["text"])["Left out"] == f"▸ {missing} memories, {missing} pinned"


def test_two_entities_are_told_apart(owner):
    for entity in ("api", "proxy"):
        owner.remember("Listens on port 8080.", entity=entity, kind="fact")
    text = owner.briefing()["text"]
    assert "▸ api: Listens on" in text
    assert "▸ proxy: Listens on" in text


def test_a_rule_for_a_week_long_past_is_left_out_or_dated(owner):
    freeze = owner.remember("Do not merge anything this week.", occurred_at="2025-08-04")
    assert "merge" not in owner.briefing(task="merge my branch")["text"]
    owner.edit(freeze, pinned=True)
    assert "this week. (said 2025-08-04, so until 2025-08-10)" in owner.briefing()["text"]


def test_the_releases_memories_are_judged_by_the_next_maintenance(team, owner):
    rule = owner.remember("NEVER force-push to main.")
    with enter_team(team.id):
        Engram.objects.update(generality=None)
    assert not owner.reread(rule)["standing"]
    team.maintain()
    assert owner.reread(rule)["standing"]


@pytest.mark.parametrize(
    ("path", "tool", "argument"),
    [
        ("/mcp", "recall", "query"),
        ("/mcp/plur?profile=full", "plur_inject", "task"),
        ("/mcp/plur", "plur_recall", "query"),
        ("/mcp/pensyve", "pensyve_recall", "query"),
    ],
)
def test_every_door_shows_the_heading_with_the_text(shop, path, tool, argument):
    result = shop.call_tool(tool, {argument: "It listens on port 5432"}, path=path)
    assert "Staging > Database: It listens on port 5432." in result.content[0].text

import io

import pytest

from ingest.importing import formats


def entries(text, filename=""):
    reading = formats.Reading(filename, has_private=True)
    return [entry.fields for entry in formats.read(io.BytesIO(text.encode()), reading)]


def rules(text):
    return [(one["heading"], one["text"]) for one in entries(text)]


def test_each_list_has_its_own_sub_heading():
    text = (
        "## Modes\n\n**Safe mode** (safe.py)\n- Never deletes rows\n\n"
        "**Fast mode**\n- Skips checks\n- Drops old rows\n"
    )
    assert rules(text) == [
        ("Modes > Safe mode (safe.py)", "Never deletes rows"),
        ("Modes > Fast mode", "Skips checks"),
        ("Modes > Fast mode", "Drops old rows"),
    ]


def test_numbered_steps_stay_together_with_their_lead_in_and_their_code():
    steps = "1. **Edit config** (app.toml):\n   - Port\n\n2. Build.\n\n```\nmake\n```\n3. Go."
    assert rules(f"## Deploy\n\n{steps}\n") == [("Deploy", steps)]
    assert rules(f"To deploy:\n\n{steps}\n") == [("", f"To deploy:\n\n{steps}")]


def test_a_sentence_keeps_the_list_that_completes_it():
    rule = "Run it when you change:\n- the schema\n- the tests"
    assert rules(rule) == [("", rule)]


def test_a_row_has_its_tables_header():
    table = "## Ports\n\n| Service | Port |\n|---|---|\n| api     | 80   |\n| db | 5432 |\n"
    assert rules(table) == [
        ("Ports", "| Service | Port |\n| api | 80 |"),
        ("Ports", "| Service | Port |\n| db | 5432 |"),
    ]


def test_what_only_finds_the_way_through_a_file_is_no_rule():
    text = (
        "# AGENTS.md\n\n@docs/more.md\n\n<!--\n- Use Node 12.\n-->\n1. [Build](#build)\n\n"
        "## Build\n\nThe Makefile has these targets:\n\n### Web\n\n- Write `<!-- x -->` to hide.\n"
    )
    assert rules(text) == [("Build > Web", "Write `<!-- x -->` to hide.")]
    assert rules("@AGENTS.md\n") == []


def test_a_list_too_long_for_one_rule_has_its_lead_in_as_its_heading():
    found = rules("Never do these:\n" + "".join(f"- Touch table {n}\n" for n in range(20_000)))
    assert len(found) == 20_000
    assert found[-1] == ("Never do these", "Touch table 19999")


@pytest.mark.parametrize(
    ("filename", "settings", "paths", "standing"),
    [
        ("a.mdc", "globs: *.ts,src/**/*.{js,jsx}", ["*.ts", "src/**/*.{js,jsx}"], None),
        ("a.mdc", 'globs: ["a/**", "b/**"]\nalwaysApply: false', ["a/**", "b/**"], None),
        ("a.mdc", "globs: *.ts\nalwaysApply: true", None, True),
        (".github/instructions/a.instructions.md", 'applyTo: "**/*.py"', ["**/*.py"], None),
        (".github/instructions/a.instructions.md", "applyTo: '**'", None, None),
        (".claude/rules/a.md", '# Mine\npaths:\n  - "api/**"\n  - db/', ["api/**", "db/"], None),
        ("web/.cursor/rules/a.mdc", "globs: *.ts, ui/*", ["web/**/*.ts", "web/ui/*"], None),
        ("packages/web/AGENTS.md", "a: b", ["packages/web/"], None),
        (".claude/CLAUDE.md", "a: b", None, None),
        ("docs/notes.md", "a: b", None, None),
        ("/home/ana/shop/AGENTS.md", "a: b", None, None),
    ],
)
def test_front_matter_and_folder_say_where_rules_apply(filename, settings, paths, standing):
    [rule] = entries(f"---\n{settings}\n---\n- Use tabs.\n", filename)
    assert (rule["text"], rule.get("paths"), rule.get("standing")) == ("Use tabs.", paths, standing)


MADR = """---
status: {}
date: 2025-03-04
---
# Pick a queue

## Context and Problem Statement

Jobs get lost.

## Considered Options

* Use Kafka
* Use SQS

## Decision Outcome

Chosen option: "Use SQS", because

* we run no servers

## Pros and Cons of the Options

### Use Kafka

* Good, because it replays
"""


def test_a_record_is_one_decision_with_its_title_reason_and_date():
    [one] = entries(MADR.format("accepted"))
    assert one["text"] == 'Pick a queue.\nChosen option: "Use SQS", because\n\n* we run no servers'
    assert (one["kind"], one["status"], one["occurred_at"]) == ("decision", "active", "2025-03-04")


@pytest.mark.parametrize(
    ("said", "status"),
    [
        ("superseded by ADR-9", "superseded"),
        ("Rejected", "archived"),
        ("proposed", "pending"),
        ("accepted, supersedes ADR-2", "active"),
        ("Accepted (replaced ADR-3)", "active"),
        ("Accepted, amends [3. Remove deprecated endpoints](0003-x.md)", "active"),
    ],
)
def test_only_a_record_that_stands_is_active(said, status):
    assert entries(MADR.format(said))[0]["status"] == status


def test_nygards_records_are_read_singly_or_as_a_log():
    record = (
        "# 2. Use SQS\n\nDate: 2025-03-04\n\n## Status\n\nAccepted\n\n## Context\n\nJobs get lost."
        "\n\n## Decision\n\nWe will use SQS.\n\n## Consequences\n\nNo replay.\n\n"
    )
    text = "Use SQS.\nWe will use SQS.\nContext: Jobs get lost.\nConsequences: No replay."
    assert rules(record) == [("Decisions > Use SQS", text)]
    log = entries(record + record.replace("Accepted", "Deprecated"))
    assert [(one["status"], one["occurred_at"]) for one in log] == [
        ("active", "2025-03-04"),
        ("archived", "2025-03-04"),
    ]


def test_trailing_spaces_and_a_terminals_colours_make_no_difference():
    record = MADR.format("accepted")
    untidy = record.replace("\n", " \n").replace("# Pick a queue", "\x1b[1m# Pick a queue\x1b[0m")
    assert entries(untidy) == entries(record)

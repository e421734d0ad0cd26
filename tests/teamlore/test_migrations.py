"""Each migration must be safe to run while the release before it serves."""

import pytest
from django.contrib.postgres.operations import AddIndexConcurrently
from django.db import migrations, models
from django.db.migrations.loader import MigrationLoader

from accounts.migration_operations import IsolateByTeam
from tests.migration_rules import hazards

# The last migrations of each release, oldest first.
RELEASED = [
    {"accounts": "0005_cache", "ingest": "0003_imports", "memory": "0005_inbox_indexes"},
    {
        "accounts": "0008_subjects",
        "ingest": "0008_webhook_triggers",
        "memory": "0015_unjudged_index",
    },
]
OURS = {"accounts", "ingest", "memory", "teamlore"}
INDEX = models.Index(fields=["name"], name="by_name")


@pytest.fixture(scope="module")
def loader():
    return MigrationLoader(None)


def judge(loader, *operations, **attributes):
    released = loader.project_state(list(RELEASED[0].items()))
    made = type("Migration", (migrations.Migration,), {"operations": operations, **attributes})
    return hazards(made("new", "accounts"), released, released)


def test_migrations_are_safe_under_the_release_before_them(loader):
    found, later = [], {node for node in loader.graph.nodes if node[0] in OURS}
    for release in reversed(RELEASED):
        released = loader.project_state(list(release.items()))
        old = {node for last in release.items() for node in loader.graph.forwards_plan(last)}
        for node in later - old:
            before = loader.project_state(node, at_end=False)
            found += hazards(loader.graph.nodes[node], before, released)
        later &= old
    assert not found, "\n".join(found)


@pytest.mark.parametrize(
    "operation",
    [
        migrations.AddField("team", "size", models.IntegerField(default=0)),
        migrations.AddField("team", "size", models.IntegerField(null=True, db_index=True)),
        migrations.RemoveField("team", "epoch"),
        migrations.RenameField("team", "epoch", "era"),
        migrations.RenameModel("Usage", "Reading"),
        migrations.DeleteModel("Usage"),
        migrations.AlterModelTable("team", "teams"),
        migrations.AlterField("team", "name", models.CharField(max_length=10)),
        migrations.AlterField("team", "name", models.CharField(max_length=100, db_column="x")),
        migrations.AlterField("team", "epoch", models.BigIntegerField(default=0)),
        migrations.AlterField("team", "deleted_at", models.DateTimeField()),
        migrations.AddIndex("team", INDEX),
        migrations.AddConstraint("team", models.UniqueConstraint(fields=["name"], name="one")),
        migrations.RunSQL("DROP TABLE accounts_usage"),
        migrations.SeparateDatabaseAndState([migrations.RemoveField("team", "epoch")]),
    ],
    ids=lambda operation: operation.describe(),
)
def test_what_would_break_or_block_the_last_release_is_found(loader, operation):
    assert len(judge(loader, operation)) == 1
    assert not judge(loader, operation, safe_because="The last release no longer uses it.")


def test_additions_and_anything_on_a_new_table_pass(loader):
    assert not judge(
        loader,
        migrations.AddField("team", "size", models.IntegerField(db_default=0)),
        migrations.AddField("team", "note", models.TextField(null=True)),
        migrations.AlterField("team", "name", models.CharField(max_length=200, null=True)),
        AddIndexConcurrently("team", INDEX),
        migrations.CreateModel("Note", [("name", models.TextField())]),
        migrations.AddField("note", "size", models.IntegerField(default=0)),
        migrations.AddIndex("note", INDEX),
        IsolateByTeam("accounts_note"),
    )

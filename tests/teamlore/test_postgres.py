import pytest
from django.conf import settings
from django.db import OperationalError, connection, migrations, models
from psycopg.errors import LockNotAvailable, QueryCanceled

from accounts.base import sql
from teamlore.local.servers import connect_as_superuser
from teamlore.postgres import migrating


@pytest.fixture
def superuser(stack):
    with connect_as_superuser(settings.DATA_DIR, "teamlore") as database:
        yield database


def test_statements_are_prepared_on_a_direct_connection(stack):
    query = "SELECT statement FROM pg_prepared_statements"
    assert (query,) in sql.fetch(query)


def test_a_pool_full_of_dead_connections_fails_no_request(owner, superuser):
    connection.close()
    idle = [connection.pool.getconn() for _ in range(8)]
    for each in idle:
        superuser.execute("SELECT pg_terminate_backend(%s, 5000)", [each.info.backend_pid])
        connection.pool.putconn(each)
    for _ in range(3):
        assert owner.memories() == []


def test_a_migration_gives_up_a_lock_that_requests_would_queue_behind(superuser, monkeypatch):
    monkeypatch.setattr(migrating, "LOCK_TIMEOUT", "50ms")
    with superuser.transaction():
        superuser.execute("SELECT FROM accounts_team")
        with pytest.raises(OperationalError) as raised, connection.schema_editor() as editor:
            editor.execute("LOCK TABLE accounts_team")
    assert isinstance(raised.value.__cause__, LockNotAvailable)


@pytest.mark.parametrize("in_use", ["accounts_team", "memory_flag", "memory_use"])
def test_a_migration_begins_only_once_it_has_all_its_tables(superuser, monkeypatch, in_use):
    migration = migrations.Migration("new", "memory")
    migration.operations = [
        migrations.AddField("flag", "to", models.ForeignKey("accounts.team", models.CASCADE)),
        migrations.RunSQL("ALTER TABLE memory_use ADD size int"),
    ]
    monkeypatch.setattr(migrating, "ALL_LOCKS_WITHIN", "50ms")
    command = migrating.Migrate()
    command.migration_progress_callback("apply_start", migration)
    try:
        with superuser.transaction():
            superuser.execute(f"SELECT FROM {in_use} LIMIT 1")
            with pytest.raises(OperationalError) as raised, connection.schema_editor():
                pass
    finally:
        command.migration_progress_callback("apply_success", migration)
    assert isinstance(raised.value.__cause__, QueryCanceled)
    assert not connection.in_atomic_block

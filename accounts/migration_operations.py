"""Landed migrations import this module, so what it does must never change."""

from django.db import migrations

# With no team entered the setting is missing or empty, the comparison is null, and no row shows.
_TEAM = "(SELECT NULLIF(current_setting('teamlore.team_id', true), '')::bigint)"


class IsolateByTeam(migrations.RunSQL):
    """Put a table under row-level security that binds its owner too."""

    def __init__(self, table: str) -> None:
        super().__init__(
            sql=[
                f"ALTER TABLE {table} ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY",
                f"CREATE POLICY own_team ON {table} USING (team_id = {_TEAM})",
            ],
            reverse_sql=[
                f"DROP POLICY own_team ON {table}",
                f"ALTER TABLE {table} DISABLE ROW LEVEL SECURITY, NO FORCE ROW LEVEL SECURITY",
            ],
        )

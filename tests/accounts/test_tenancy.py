import os
import subprocess
import sys

import pytest
from django.conf import settings
from django.db import ProgrammingError, connection, transaction

from accounts.base import sql
from accounts.tenancy import enter_team
from memory.models import Engram, Namespace

# All that is read before a team is known. None of it may hold what a team's agents wrote.
EXEMPT = {
    "account_emailaddress",
    "account_emailconfirmation",
    "accounts_accesstoken",
    "accounts_apikey",
    "accounts_application",
    "accounts_cache",
    "accounts_grant",
    "accounts_idtoken",
    "accounts_invitation",
    "accounts_letter",
    "accounts_membership",
    "accounts_plan",
    "accounts_refreshtoken",
    "accounts_setback",
    "accounts_team",
    "accounts_usage",
    "accounts_user",
    "accounts_user_groups",
    "accounts_user_user_permissions",
    "auth_group",
    "auth_group_permissions",
    "auth_permission",
    "django_admin_log",
    "django_content_type",
    "django_migrations",
    "django_session",
    "ingest_ticket",
    "ingest_turn",
    "memory_deliveryticket",
    "memory_indexstate",
    "memory_unindexeddocument",
    "memory_unlinkedengram",
    "memory_webhookline",
    "mfa_authenticator",
    "oauth2_provider_devicegrant",
    "socialaccount_socialaccount",
    "socialaccount_socialapp",
    "socialaccount_socialtoken",
}

UNPROTECTED_TABLES = """
    SELECT relname::text FROM pg_class c
    WHERE relkind IN ('r', 'p', 'v', 'm') AND relnamespace = 'public'::regnamespace AND NOT (
        relrowsecurity AND relforcerowsecurity
        AND ARRAY(SELECT polname::text FROM pg_policy WHERE polrelid = c.oid) = '{own_team}'
    )
"""


def unprotected_tables():
    return {row[0] for row in sql.fetch(UNPROTECTED_TABLES)}


def test_every_table_has_forced_row_level_security_unless_it_is_listed(stack):
    assert unprotected_tables() == EXEMPT


def test_a_new_table_without_it_is_noticed(stack):
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("CREATE TABLE careless (team_id bigint)")
        assert unprotected_tables() - EXEMPT == {"careless"}
        transaction.set_rollback(True)


def test_a_query_that_forgot_its_filter_sees_only_its_own_team(team, outsider):
    team.owner.remember("Ours.")
    outsider.remember("Theirs.")
    with team.entered():
        assert [engram.text for engram in Engram.objects.all()] == ["Ours."]


def test_with_no_team_entered_tables_show_nothing(team):
    team.owner.remember("Ours.")
    with team.entered():
        assert Engram.objects.count() == 1
    assert Engram.objects.count() == 0


def test_the_team_is_left_after_an_error_too(team):
    team.owner.remember("Ours.")
    with pytest.raises(ZeroDivisionError), team.entered():
        raise ZeroDivisionError
    assert Engram.objects.count() == 0


def test_a_row_cannot_be_written_into_another_team(team, outsider):
    theirs = outsider.principal.team_id
    with pytest.raises(ProgrammingError, match="row-level security"), team.entered():
        Namespace.objects.create(team_id=theirs, name="planted")


def test_one_team_cannot_be_entered_inside_another(team):
    with team.entered(), pytest.raises(RuntimeError), enter_team(team.id + 1):
        pass


@pytest.mark.parametrize("command", ["serve", "worker", "prepare"])
def test_start_up_refuses_a_role_that_bypasses_row_level_security(stack, command):
    superuser = settings.DATA_DIR.database_url.replace("teamlore@", "postgres@")
    result = subprocess.run(
        [sys.executable, "-m", "teamlore", command],
        env=os.environ | {"DATABASE_URL": superuser},
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert result.returncode == 1
    [sentence] = result.stderr.splitlines()
    assert "postgres bypasses row-level security" in sentence

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command
from django.db import connection

from teamlore.ops import startup


@pytest.mark.parametrize("command", ["serve", "worker", "beat"])
@pytest.mark.parametrize("name", ["DATABASE_URL", "REDIS_URL", "TEAMLORE_SECRET_KEY"])
def test_a_missing_setting_is_named(monkeypatch, command, name):
    monkeypatch.delenv(name)
    with pytest.raises(ImproperlyConfigured, match=f"^{name} must be set"):
        call_command(command)


def test_serving_other_machines_needs_their_url():
    with pytest.raises(ImproperlyConfigured, match=r"^TEAMLORE_PUBLIC_URL must be set"):
        call_command("serve", "--host=0.0.0.0")


def test_a_public_service_needs_a_long_secret_key(settings):
    settings.PUBLIC_URL = "https://lore.example.com"
    with pytest.raises(ImproperlyConfigured, match=r"^TEAMLORE_SECRET_KEY must have"):
        startup.check_settings()


@pytest.mark.parametrize(
    ("option", "value", "cause"),
    [
        ("options", "-c default_transaction_read_only=on", "DATABASE_URL is read-only"),
        ("ssl_mode", "require", "DATABASE_URL has an option"),
    ],
)
def test_a_database_that_cannot_serve_is_named(stack, monkeypatch, option, value, cause):
    startup.check_ready()  # So that the pool has been made without the option.
    monkeypatch.setitem(connection.settings_dict["OPTIONS"], option, value)
    with pytest.raises(ImproperlyConfigured, match=cause):
        startup.check_ready()

import pytest
from django.core.exceptions import ImproperlyConfigured

from teamlore.environment import Environment
from teamlore.local.directory import DataDirectory


@pytest.fixture
def env(tmp_path):
    directory = DataDirectory(tmp_path)
    directory.recorded_settings.write_text('{"X": "recorded"}')
    return Environment(directory)


def test_a_variable_overrides_what_up_recorded_and_a_file_overrides_both(
    env, monkeypatch, tmp_path
):
    assert env.text("X") == "recorded"
    monkeypatch.setenv("X", "variable")
    assert env.text("X") == "variable"
    (tmp_path / "x").write_text("from a file\n")
    monkeypatch.setenv("X_FILE", str(tmp_path / "x"))
    assert env.text("X") == "from a file"


@pytest.mark.parametrize(
    ("value", "read"),
    [
        ("many", lambda env: env.number("X", 1)),
        ("0", lambda env: env.number("X", 1)),
        ("https://example.com/lore", lambda env: env.origin("X", "")),
        ("example.com", lambda env: env.origin("X", "")),
        ("sqlite:///hunter2", lambda env: env.database("X", "")),
        ("redis://:hunter2@host:port", lambda env: env.url("X", "redis")),
        ("redis:6379", lambda env: env.url("X", "redis")),
        ("postgresql://a:hunter2@host:port/db", lambda env: env.database("X", "")),
    ],
)
def test_a_malformed_value_is_refused_by_name_and_not_quoted(env, monkeypatch, value, read):
    monkeypatch.setenv("X", value)
    with pytest.raises(ImproperlyConfigured, match=r"^X must be") as refusal:
        read(env)
    assert "hunter2" not in str(refusal.value)

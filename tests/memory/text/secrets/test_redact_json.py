import pytest

from memory.text.secrets import redact_json

FIRST, SECOND = ("ghp_" + piece * 9 for piece in ("a1B2", "c3D4"))
MARKER = "[REDACTED:github_token]"


def test_secrets_go_at_any_depth_and_the_original_is_untouched():
    original = {"runs": [{"log": f"used {FIRST}", "ok": True, "took": 1.5, "by": None}]}
    assert redact_json(original) == (
        {"runs": [{"log": f"used {MARKER}", "ok": True, "took": 1.5, "by": None}]},
        ("github_token",),
    )
    assert FIRST in original["runs"][0]["log"]


@pytest.mark.parametrize(
    ("key", "value", "kind"),
    [
        ("password", "swordfish", "password"),
        ("dbPassword", 482913, "password"),
        ("api_key", "plainwords", "secret"),
        ("X-Api-Key", "a1b2" * 8, "secret"),
        ("Authorization", "Basic " + "dXNl" * 4, "secret"),
        ("token", FIRST, "github_token"),
    ],
)
def test_a_value_goes_when_its_key_gives_it_away(key, value, kind):
    redacted, kinds = redact_json({key: value})
    assert (redacted, kinds) == ({key: f"[REDACTED:{kind}]"}, (kind,))
    assert redact_json(redacted) == (redacted, ())


@pytest.mark.parametrize(
    "value",
    [
        {"passwords": ["swordfish"]},
        {"password": {"value": "swordfish"}},
        {"env": [{"name": "DB_PASSWORD", "value": "swordfish"}]},
    ],
)
def test_a_name_reaches_the_values_that_it_labels(value):
    assert "swordfish" not in str(redact_json(value)[0])


def test_placeholders_counts_and_flags_stay():
    value = {"password": "${DB_PASSWORD}", "tokens": 123456789, "secret": False, "pwd": "/srv/a"}
    assert redact_json(value) == (value, ())


def test_redacted_keys_do_not_overwrite_each_other():
    redacted, kinds = redact_json({FIRST: 1, SECOND: 2, MARKER: 3})
    assert redacted == {f"{MARKER} (2)": 1, f"{MARKER} (3)": 2, MARKER: 3}
    assert kinds == ("github_token", "github_token")


def test_depth_is_no_limit():
    value = FIRST
    for _ in range(5000):
        value = [value]
    assert redact_json(value)[1] == ("github_token",)

"""Every secret here is made up, and joined at run time so that no scanner trips over it."""

import json
import random
import string
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memory.text.secrets import Redacted, redact


def noise(length, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(length).choices(alphabet, k=length))


def key_line(edge, label="RSA "):
    return f"-----{edge} {label}PRIVATE" + " KEY-----"


HEX = "0123456789abcdef"
PASSWORD = "hun" + "ter2"
GITHUB = "ghp_" + noise(36)
TOKENS = [
    ("github_token", GITHUB),
    ("github_token", "github_pat_" + noise(22) + "_" + noise(59)),
    ("gitlab_token", "glpat-" + noise(20)),
    ("teamlore_key", "tl_" + noise(40)),
    ("anthropic_key", "sk-ant-" + "api03-" + noise(40) + "-" + noise(50)),
    ("openai_key", "sk-proj-" + noise(60) + "_" + noise(30)),
    ("api_key", "sk-" + noise(48)),
    ("aws_access_key", "AKIA" + noise(16, string.ascii_uppercase + "234567")),
    ("google_key", "AIza" + noise(35)),
    ("slack_token", "xoxb-" + "1234567890-9876543210-" + noise(24)),
    ("stripe_key", "sk_live_" + noise(99)),
    ("sendgrid_key", "SG." + noise(22) + "." + noise(43)),
    ("pypi_token", "pypi-" + "AgEIcHlwaS5vcmc" + noise(80)),
    ("npm_token", "npm_" + noise(36)),
    ("huggingface_token", "hf_" + noise(34)),
    ("telegram_token", "123456789:" + noise(35)),
    ("jwt", "eyJ" + noise(30) + ".eyJ" + noise(60) + "." + noise(43)),
]


@pytest.mark.parametrize(("kind", "token"), TOKENS, ids=[kind for kind, _ in TOKENS])
@pytest.mark.parametrize(
    "frame", ["Use {}.", "TOKEN={}", '"a\\n{}"', "密钥是{}。", "https://{}@host/x", "Bearer {}"]
)
def test_a_provider_token_goes_whole_and_is_named(kind, token, frame):
    assert redact(frame.format(token)) == Redacted(frame.format(f"[REDACTED:{kind}]"), (kind,))


@pytest.mark.parametrize(
    "frame",
    [
        "postgres://app:{}@db.internal:5432/app?sslmode=require",
        "redis://:{}@10.0.0.5",
        "DB_PASSWORD={} make run",
        "export PGPASSWORD='{}'",
        "DB_PASS={}",
        "user=admin pwd={}",
        "app:{}@tcp(db:3306)/app",
        "password: {}",
        "**Password:** {}",
        '{{"password": "{}", "user": "app"}}',
        '{{\\"password\\": \\"{}\\"}}',
        'password: str = "{}"',
        'config["password"] = "{}"',
        "- name: DB_PASSWORD\n  value: {}",
        "Server=db;Password={};Encrypt=true",
        "https://host/login?password={}&next=home",
        "<password>{}</password>",
        "psql --password {} -h db",
        "mysql -u root -p{} shop",
        "redis-cli -h cache -a {} ping",
        "docker login -u ci -p {} registry",
        "curl -u admin:{} https://host",
        "CREATE USER app WITH PASSWORD '{}';",
        "CREATE USER app IDENTIFIED BY '{}';",
        "The password is {}.",
        "The password for the staging database is {}, so be careful.",
        "Log in as admin with password `{}`.",
        "I changed the password to {} (for now).",
    ],
)
@pytest.mark.parametrize("password", [PASSWORD, "p@s" + "s#W0rd!", noise(24)])
def test_only_the_password_goes(frame, password):
    expected = Redacted(frame.format("[REDACTED:password]"), ("password",))
    assert redact(frame.format(password)) == expected


@pytest.mark.parametrize(
    "frame", ["POSTGRES_PASSWORD: {}\nPORT: 1", "password={}", "amqp://u:{}@mq", 'password = "{}"']
)
def test_a_dictionary_word_goes_where_only_a_password_can_stand(frame):
    assert redact(frame.format("swordfish")).text == frame.format("[REDACTED:password]")


@pytest.mark.parametrize("frame", ["amqp://u:{}@mq", 'password = "{}"'])
@pytest.mark.parametrize("password", ["My.Secret", "SUPER_SECRET", "mySecretPassword"])
def test_a_password_shaped_like_code_goes_where_code_cannot_stand(frame, password):
    assert redact(frame.format(password)).text == frame.format("[REDACTED:password]")


@pytest.mark.parametrize(
    ("kind", "frame"),
    [
        ("bearer_token", "curl -H 'Authorization: Bearer {}' host"),
        ("credentials", "Authorization: Basic {}"),
        ("secret", "aws_secret_access_key = {}"),
        ("secret", 'SECRET_KEY = "{}"'),
        ("secret", "X-Api-Key: {}"),
        ("secret", "MAPS_KEY={}"),
        ("secret", "The secret access key is {}"),
        ("secret", "Use the secret token {} here"),
        ("secret", "Cookie: theme=dark; session={}"),
        ("secret", "https://host/v1?access_token={}&page=2"),
        ("secret", "deploy --token {} --yes"),
        ("secret", "The API key for Datadog is {}."),
        ("signature", "https://host/blob?sv=1&sig={}"),
    ],
)
@pytest.mark.parametrize("value", [noise(40), noise(32, HEX)])
def test_a_generated_value_goes_when_its_name_gives_it_away(kind, frame, value):
    assert redact(frame.format(value)) == Redacted(frame.format(f"[REDACTED:{kind}]"), (kind,))


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\\n", " ", "\n    "])
@pytest.mark.parametrize("ending", [[noise(9) + "=", key_line("END")], []], ids=["whole", "cut"])
def test_a_private_key_goes_whole(newline, ending):
    block = newline.join([key_line("BEGIN"), noise(64), noise(63), *ending])
    assert redact(f"Key: {block}\nKeep it safe.").text == (
        "Key: [REDACTED:private_key]\nKeep it safe."
    )


def test_each_secret_is_reported_and_the_commit_stays():
    sha = noise(40, HEX)
    result = redact(f"Pushed {sha} with {GITHUB}; the database is postgres://a:{PASSWORD}@db/a")
    assert result.kinds == ("github_token", "password")
    assert sha in result.text


@pytest.mark.parametrize(
    "text",
    [
        f"Fixed in {noise(40, HEX)}, image app@sha256:{noise(64, HEX)}",
        "Request 123e4567-e89b-12d3-a456-426614174000 failed",
        f"The token bug was fixed in {noise(40, HEX)}",
        f"next_page_token={noise(30)}",
        "Authorization: Bearer <token>",
        "Authorization: Bearer $ACCESS_TOKEN",
        "postgres://app:${DB_PASSWORD}@db/app and postgres://user:password@host/db",
        "password=xxxx, API_KEY=your-api-key, TOKEN=ghp_" + "x" * 36,
        "OPENAI_API_KEY=sk-...",
        'password = os.environ["DB_PASSWORD"]',
        "connect(password=settings.DB_PASSWORD, token=get_token())",
        "password: ${{ secrets.DB_PASSWORD }}",
        "password: {{ vault_password }}",
        "user.password = make_password(raw); token = Token.objects.get(user=user)",
        "[Get an API key here](https://host/settings/keys2)",
        'WWW-Authenticate: Bearer resource_metadata="https://host/.well-known"',
        f"CACHE_KEY={noise(40, HEX)}",
        "Change password PR#1234 is merged. Tests pass: 99.5%",
        "password: str",
        "password: required",
        "Password reset links expire after 30 minutes",
        "token: expires hourly",
        "The password is hashed with argon2id, and the old password was SHA-256.",
        "The password is case-sensitive and the admin password is in 1Password.",
        "The database password is `DB_PASSWORD` in `/run/secrets/db`.",
        "PASSWORD_MIN_LENGTH=12, max_tokens=4096, token_url=https://host/oauth2/token",
        "secret: tls-cert-v2",
        "Bearer authentication is required; use Bearer tokens.",
        "Set PWD=/srv/app, then docker run -p 8080:80 and mysql -P3306 -p",
        "http://localhost:8080/users/a@b.com and ssh://git@host:22/repo.git",
        "git+https://github.com/org/repo@v1.2.3 and docker://alpine:3@sha256:abc",
        "Use sk-learn-compatible-estimators and the task-ant-colony-optimisation-branch.",
        f"A key starts with {key_line('BEGIN')} and ends with {key_line('END')}.",
    ],
)
def test_what_is_no_secret_stays(text):
    assert redact(text) == Redacted(text, ())


def test_a_team_s_ordinary_notes_stay():
    team = json.loads((Path(__file__).parents[4] / "teamlore/demo/devteam.json").read_text())
    texts = [item["text"] for item in team["memories"] + team["sessions"]]
    assert [text for text in texts if redact(text).kinds] == []


FRAGMENTS = [
    *("password", "TOKEN", "secret", "Bearer ", "://", "curl -u ", "mysql -p", " is ", "x", "1"),
    *"=:@\"' \n.,*[]/-",
    *(PASSWORD, GITHUB, noise(20), "[REDACTED:password]", key_line("BEGIN"), key_line("END")),
]


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=14).map("".join))
def test_redacting_twice_changes_nothing(text):
    once = redact(text).text
    assert GITHUB not in once
    assert redact(once) == Redacted(once, ())


@pytest.mark.parametrize(
    "unit", ["sk-", "eyJ-", "://a:", "password=", "token: '", "mysql ", key_line("BEGIN"), "a"]
)
def test_a_secret_is_found_after_a_long_hostile_text(unit):
    """A pattern that took quadratic time would run into the suite's time-out here."""
    assert GITHUB not in redact(unit * (300_000 // len(unit)) + " " + GITHUB).text


def test_glued_settings_are_read_once():
    """Reading on from each name to the line's end would take longer than the suite's time-out."""
    text = "{user:u1,password:p1}," * 30_000 + " end.\npassword: swordfish # old"
    assert "swordfish" not in redact(text).text


def test_a_key_s_headers_are_read_in_one_way_only():
    headers = key_line("BEGIN") + ("Comment: " + " " * 70) * 4 + "!\n"
    assert redact(headers * 100).kinds == ()
    cut_short = f"{key_line('BEGIN')} Proc-Type: 4,ENCRYPTED DEK-Info: DES,0A1B {noise(64)}"
    assert redact(cut_short).text == "[REDACTED:private_key]"

import json
import subprocess

from django.conf import settings

from tests.laptop import NAMESPACE, Laptop, context_of, put, workers
from tests.people import Person
from tests.support import texts


def sign_in(laptop, person, answer="allow"):
    command = [laptop.program, "login", settings.PUBLIC_URL, "--no-browser"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=laptop.environment, **pipes) as login:
        address = next(line.strip() for line in login.stderr if "/oauth/authorize" in line)
        form = {answer: "", "team": person.slug, "access": "write"}
        person.http.get(person.request("POST", address, form).headers["location"])
        status = login.wait(timeout=60)
        # Not `communicate`, which skips whatever was read ahead with the address.
        return login.stdout.read() + login.stderr.read(), status


def test_signing_in_by_browser_outlasts_its_token_and_can_be_ended(tmp_path, team, owner):
    laptop, person = Laptop(tmp_path / "home"), Person(team)
    assert sign_in(laptop, person, "deny") == ("\nlore: Not signed in. The person declined.\n", 1)
    assert f"as {person.user.email}, in the team {person.slug}" in sign_in(laptop, person)[0]
    assert laptop.json("remember", "Never force-push to main.")["client"] == "lore"
    path = laptop.home / ".teamlore/login.json"
    first = json.loads(path.read_text())
    path.write_text(json.dumps(first | {"expires_at": 0}))
    assert "force-push" in context_of(laptop.hook("SessionStart"))
    assert json.loads(path.read_text())["refresh_token"] != first["refresh_token"]
    assert "Not signed in" in laptop.lore("recall", "x", code=1, TEAMLORE_URL="http://localhost:9")
    laptop.lore("logout")
    assert (path.exists(), owner.get("/clients")["results"]) == (False, [])


def test_only_a_key_that_works_is_stored(tmp_path, owner):
    laptop, url = Laptop(tmp_path / "home"), f"{settings.PUBLIC_URL}/mcp"
    assert "not known" in laptop.lore("login", url, "--key", "tl_wrong", code=1)
    assert not (laptop.home / ".teamlore/login.json").exists()
    laptop.lore("login", url, "--key", stdin=f"{owner.key}\n")
    assert laptop.lore("recall", "anything") == "No stored memory is relevant to this query.\n"
    assert (laptop.home / ".teamlore").stat().st_mode & 0o777 == 0o700


def test_remember_and_recall_keep_to_the_project(laptop, owner):
    owner.remember("The blog's carts live in Memcached.", namespace="blog")
    assert f"in {NAMESPACE} (active)" in laptop.lore("remember", "-", stdin="Carts live in Redis.")
    assert texts(laptop.json("recall", "where do carts live")["results"]) == [
        "Carts live in Redis."
    ]
    assert "Memcached" in laptop.lore("recall", "where do carts live", "--namespace", "*")
    assert "text:" in laptop.json("remember", " ", code=1)["error"]


def test_a_write_waits_while_the_service_is_away_and_arrives_once(laptop, network, owner):
    network.state = "lossy"
    assert laptop.json("remember", "Carts live in Redis.", code=3)["waiting"]
    network.state = "down"
    laptop.lore("remember", "Tea is free.", code=3)
    assert [one.stat().st_mode & 0o777 for one in laptop.waiting()] == [0o600] * 2
    assert "Waiting: 2 writes" in laptop.lore("doctor", code=1)
    network.state = "up"
    assert "Sent 2 writes" in laptop.lore("doctor")
    [_, first] = memories = owner.memories(namespace=NAMESPACE)
    assert texts(memories) == ["Tea is free.", "Carts live in Redis."]
    assert len(owner.get(f"/memories/{first['id']}/history")["events"]) == 1


def test_an_export_is_imported_by_another_team(laptop, owner, outsider, network):
    owner.remember("The blog runs on Hugo.", namespace="blog")
    laptop.lore("export", "-o", "all.jsonl")
    put(laptop.project, {"rules.csv": "text,kind\nUse tabs.,fact\n,fact\n"})
    with workers():
        assert "1 new" in laptop.lore("import", "all.jsonl", TEAMLORE_KEY=outsider.key)
        assert "line 3: " in laptop.lore("import", "rules.csv", code=1)
    assert texts(outsider.memories(namespace="blog")) == ["The blog runs on Hugo."]
    assert texts(owner.memories(namespace=NAMESPACE)) == ["Use tabs."]
    assert "gone.md: No such file" in laptop.lore("import", "gone.md", code=1)
    network.state = "down"
    laptop.lore("export", "-o", "all.jsonl", code=1)
    assert "Hugo" in (laptop.project / "all.jsonl").read_text()


def test_the_doctor_names_what_is_wrong_and_its_cure(laptop, team, owner):
    def wrong(**options):
        checks = laptop.json("doctor", code=1, **options)["checks"]
        [check] = (one for one in checks if one["state"] == "wrong")
        return f"{check['subject']}: {check['detail']} {check['fix']}"

    limited = team.another_key(owner, namespaces=["blog"])
    assert wrong(TEAMLORE_KEY=limited.key).startswith("namespace: namespace: This key is limited")
    owner.ok("DELETE", f"/keys/{limited.principal.key_id}")
    assert "was revoked; make a new one. Set TEAMLORE_KEY" in wrong(TEAMLORE_KEY=limited.key)
    laptop.lore("connect", "codex")
    assert "open /hooks" in laptop.lore("doctor")
    with (laptop.home / ".codex/config.toml").open("a") as config:
        config.write("[features]\nhooks = false\n")
    assert "Codex: Its hooks are off: features.hooks is false. Remove" in wrong()
    (laptop.home / ".codex/hooks.json").unlink()
    assert "Run: lore connect codex" in wrong()

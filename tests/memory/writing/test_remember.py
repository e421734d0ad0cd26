import pytest

from memory.models import Event
from tests.support import database_dump, fields_at_fault, ids, in_parallel, texts, work


def test_a_memory_is_stored_verbatim_with_its_fields(owner):
    sent = {
        "text": "  <b>Use</b> `pnpm`;\n\tnever npm. ' OR 1=1 -- ",
        "namespace": "web",
        "kind": "convention",
        "entity": "frontend",
        "tags": ["js", "CI"],
        "confidence": 0.7,
        "pinned": True,
        "session": "any string\nat all",
        "occurred_at": "2026-03-01T09:30:00Z",
        "metadata": {"pr": 12, "nested": {"a": [1, None]}},
    }
    response = owner.request("POST", "/memories", sent)
    assert response.status_code == 201
    assert response.json()["outcome"] == "created"
    stored = owner.reread(response.json())
    assert {name: stored[name] for name in sent} == sent
    assert (stored["author"], stored["client"]) == (owner.principal.email, "agent")


def test_with_only_text_it_goes_to_default_with_an_inferred_kind(owner):
    memory = owner.remember("We decided to use Postgres for billing.")
    assert (memory["namespace"], memory["kind"], memory["status"]) == (
        "default",
        "decision",
        "active",
    )


def test_a_duplicate_gives_the_existing_memory(owner):
    first = owner.remember("CI runs on Node 22.")
    response = owner.request("POST", "/memories", {"text": "ci runs on  Node 22"})
    assert response.status_code == 200
    assert (response.json()["outcome"], response.json()["id"]) == ("duplicate", first["id"])


def test_fifteen_parallel_writes_make_one_memory(owner):
    written = in_parallel(
        lambda _: owner.remember("CI runs on Node 22", namespace="new"), range(15)
    )
    assert len(set(ids(written))) == len(owner.memories()) == 1
    assert [one["outcome"] for one in written].count("created") == 1


def test_parallel_batches_in_opposite_orders_do_not_deadlock(owner):
    batch = [
        {"text": f"Fact {n}.", "namespace": f"n{n % 4}", "session": f"s{n % 3}"} for n in range(12)
    ]
    in_parallel(owner.remember_all, [batch, batch[::-1]] * 3)
    assert len(owner.memories()) == 12


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"namespace": "web"}, {"namespace": "api"}),
        ({"entity": "proxy"}, {"entity": "api"}),
        ({"kind": "episode"}, {"kind": "episode"}),
    ],
)
def test_the_same_text_is_no_duplicate_in_another_place_or_as_an_episode(owner, first, second):
    owner.remember("Listens on port 8080.", **first)
    assert owner.remember("Listens on port 8080.", **second)["outcome"] == "created"


def test_what_was_forgotten_can_be_saved_again_on_purpose(owner):
    owner.forget(owner.remember("CI runs on Node 22."))
    assert owner.remember("CI runs on Node 22.")["outcome"] == "created"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (
            "Timestamps are in seconds, not milliseconds",
            "Timestamps are in milliseconds, not seconds",
        ),
        ("We deploy on Fridays", "We never deploy on Fridays"),
    ],
)
def test_a_correction_is_stored_and_reported_as_a_conflict(owner, old, new):
    first, second = owner.remember(old), owner.remember(new)
    assert (second["outcome"], ids(second["conflicts"])) == ("created", [first["id"]])
    assert owner.reread(first)["flags"] == [{"reason": "conflict", "other": second["id"]}]


def test_statements_about_different_things_do_not_conflict(owner):
    owner.remember("Staging uses PG 15")
    assert owner.remember("Production uses PG 16")["conflicts"] == []
    assert [memory["status"] for memory in owner.memories()] == ["active", "active"]


def test_a_rewording_is_reported_as_similar(owner):
    first = owner.remember("The statements service stores generated PDFs in object storage.")
    second = owner.remember(
        "Generated PDFs are stored in object storage by the statements service."
    )
    assert ids(second["similar"]) == [first["id"]]


def test_supersedes_retires_the_old_memory_and_links_the_two(owner):
    old = owner.remember("CI runs on Node 20.")
    new = owner.remember("CI runs on Node 22.", supersedes=[old["id"]])
    assert new["conflicts"] == []
    assert (owner.reread(old)["status"], owner.reread(old)["superseded_by"]) == (
        "superseded",
        new["id"],
    )
    assert ids(owner.recall("node version")) == [new["id"]]


def test_a_reported_conflict_is_settled_by_sending_the_same_text_with_supersedes(owner):
    old = owner.remember("CI runs on Node 20.")
    new = owner.remember("CI runs on Node 22.")
    again = owner.remember("CI runs on Node 22.", supersedes=ids(new["conflicts"]))
    assert (again["id"], again["flags"]) == (new["id"], [])
    assert owner.reread(old)["superseded_by"] == new["id"]


def test_a_batch_answers_in_order_and_merges_its_own_repeats(owner):
    results = owner.remember_all(["Alpha uses Kafka.", "Beta uses Redis.", "Alpha uses Kafka."])
    assert [one["outcome"] for one in results] == ["created", "created", "duplicate"]
    assert results[2]["id"] == results[0]["id"]
    assert texts(owner.recall("redis")) == ["Beta uses Redis."]


def test_a_batch_is_all_or_nothing(team, outsider):
    theirs = outsider.remember("Not yours.")
    batch = [{"text": "Fine.", "namespace": "new"}, {"text": "Bad.", "supersedes": [theirs["id"]]}]
    response = team.owner.request("POST", "/memories/batch", {"memories": batch})
    assert fields_at_fault(response, 404) == ["memories[1].supersedes"]
    assert team.owner.memories() == team.owner.get("/namespaces")["results"] == []


def test_only_admins_pin_for_the_team_but_anyone_pins_for_themselves(team):
    member = team.member()
    response = member.request("POST", "/memories", {"text": "Obey me.", "pinned": True})
    assert fields_at_fault(response, 403) == ["pinned"]
    assert member.remember("I like tabs.", pinned=True, namespace="@me")["pinned"]


def test_secrets_are_removed_from_every_field_and_the_caller_is_told(owner):
    token = "ghp_" + "k7Qx2Lm9" * 4 + "Zr4w"
    fields = dict.fromkeys(["entity", "session", "source", "heading"], token)
    memory = owner.remember(
        f"Deploy with {token}.", tags=[token], metadata={token: token}, **fields
    )
    assert memory["text"] == "Deploy with [REDACTED:github_token]."
    assert {one["field"] for one in memory["redactions"]} == {"text", "tags", "metadata", *fields}
    assert owner.edit(memory, text=f"Now {token}")["redactions"] == [
        {"field": "text", "kind": "github_token"}
    ]
    owner.recall(token)
    assert token not in database_dump()


def test_a_write_leaves_an_event_that_says_who_made_it(team):
    memory = team.owner.remember("Alpha uses Kafka.")
    with team.entered():
        event = Event.objects.get(memory=memory["id"])
    assert (event.action, event.key_id) == ("created", team.owner.principal.key_id)


def test_a_repeat_adds_its_tags_and_its_later_expiry(owner):
    owner.remember("The freeze is on.", tags=["ops"], expires_at="2900-01-01T00:00:00Z")
    again = owner.remember("The freeze is on.", tags=["ci"], expires_at="2950-01-01T00:00:00Z")
    assert (again["outcome"], again["tags"], again["expires_at"][:4]) == (
        "duplicate",
        ["ops", "ci"],
        "2950",
    )
    assert owner.edit(again, expires_at=None)["expires_at"] is None


def test_a_large_write_is_refused_before_it_is_encoded(team, monkeypatch):
    limited = team.service(namespaces=["web"])
    monkeypatch.setattr("memory.writing.path.prepare", None)
    batch = {"memories": [{"text": "word " * 6000}]}
    assert fields_at_fault(limited.request("POST", "/memories/batch", batch), 403) == [
        "memories[0].namespace"
    ]
    batch["memories"] *= 20
    assert fields_at_fault(team.owner.request("POST", "/memories/batch", batch)) == ["memories"]


@pytest.mark.parametrize("entity", ["", "platform"])
def test_duplicates_and_contradictions_of_an_invented_team_are_told_apart(owner, devteam, entity):
    found = {"duplicate": [], "supersedes": [], "distinct": []}
    for number, pair in enumerate(devteam["pairs"]):
        _, new = owner.remember_all(
            [pair["old"], pair["new"]], namespace=f"n{number}", entity=entity
        )
        found[pair["relation"]].append(new)

    def share(relation, holds):
        return sum(map(bool, map(holds, found[relation]))) / len(found[relation])

    assert {one["outcome"] for one in found["supersedes"] + found["distinct"]} == {"created"}
    assert share("duplicate", lambda one: one["outcome"] == "duplicate" or one["similar"]) >= 0.8
    assert share("supersedes", lambda one: one["conflicts"]) >= 0.7
    assert share("distinct", lambda one: one["conflicts"]) <= 0.15


@pytest.mark.parametrize("door", ["/memories", "/import"])
def test_what_is_said_again_without_an_end_no_longer_expires(owner, door):
    memory = owner.remember("The kiln is in the basement.", expires_at="2999-01-01")
    body = {"text": memory["text"]}
    owner.ok("POST", door, body if door == "/memories" else [body])
    work()
    assert [(one["id"], one["expires_at"]) for one in owner.memories()] == [(memory["id"], None)]
    assert owner.remember(memory["text"], expires_at="2999-01-01")["expires_at"] is None

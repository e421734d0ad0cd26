from tests.support import fields_at_fault, ids, in_parallel, work


def places(caller, query, **fields):
    return [memory["namespace"] for memory in caller.recall(query, **fields)]


def test_after_a_rename_the_old_name_and_limited_keys_still_work(team, owner):
    limited = team.service(namespaces=["web"])
    limited.remember("Alpha uses Kafka.", namespace="web")
    assert owner.post("/namespaces/rename", name="web", to="shop")["aliases"] == ["web"]
    assert limited.remember("Tea is free.", namespace="web")["namespace"] == "shop"
    assert places(limited, "kafka", namespaces=["web"]) == places(limited, "kafka") == ["shop"]


def test_a_rename_onto_a_taken_name_is_refused(owner):
    for name in "ab":
        owner.remember("Text.", namespace=name)
    assert fields_at_fault(
        owner.request("POST", "/namespaces/rename", {"name": "a", "to": "b"}), 409
    ) == ["to"]


def test_a_merge_moves_everything_and_widens_no_key(team, owner):
    limited = team.service(namespaces=["a"])
    owner.ingest("We decided that billing requires Kafka.", namespace="a", session="s")
    owner.remember("Tea is free.", namespace="b", session="s")
    merged = owner.post("/namespaces/merge", name="a", to="b")
    assert (
        places(owner, "kafka", namespaces=["a"])
        == places(owner, "kafka", namespaces=["b"])
        == ["b"]
    )
    assert owner.get("/concepts", namespace="b", query="Kafka")["results"]
    assert [one["name"] for one in owner.get("/namespaces")["results"]] == ["b"]
    assert limited.recall("tea") == []
    assert limited.request("POST", "/memories", {"text": "x", "namespace": "a"}).status_code == 403

    owner.post("/namespaces/restore", name="a")
    owner.undo(merged["change"])
    assert places(limited, "kafka") == ["a"]


def test_a_moved_memory_keeps_its_id_and_takes_its_index_and_concepts_along(owner):
    memory = owner.remember("Billing requires Kafka.", namespace="a")
    work()
    owner.post("/memories/move", ids=[memory["id"]], namespace="b")
    assert ids(owner.recall("kafka", namespaces=["b"])) == [memory["id"]]
    assert (
        owner.recall("kafka", namespaces=["a"])
        == owner.get("/concepts", namespace="a")["results"]
        == []
    )


def test_only_admins_reorganise(team):
    memory, member = team.owner.remember("Text.", namespace="a"), team.member()
    for path, body in [
        ("/namespaces/rename", {"name": "a", "to": "b"}),
        ("/namespaces/delete", {"name": "a"}),
        ("/memories/move", {"ids": [memory["id"]]}),
    ]:
        assert member.request("POST", path, body).status_code == 403


def test_a_briefing_for_an_unknown_namespace_suggests_near_names(team, owner):
    owner.remember("Text.", namespace="git@example.com:acme/billing.git")
    said = "There is no namespace biling yet."
    assert (
        owner.briefing(namespaces=["biling"])["text"]
        == f"{said} Did you mean example.com/acme/billing?"
    )
    assert team.service(namespaces=["biling"]).briefing(namespaces=["biling"])["text"] == said


def test_no_write_is_lost_to_a_merge_that_runs_beside_it(owner):
    for name in "ab":
        owner.remember("Start.", namespace=name)

    def write_or_merge(number):
        if number == 20:
            return owner.post("/namespaces/merge", name="a", to="b")
        return owner.remember(f"Turn {number}", kind="episode", namespace="a")

    in_parallel(write_or_merge, range(61))
    assert len(owner.memories(namespace="b", kind="episode", limit=100)) == 60

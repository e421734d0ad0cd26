from tests.support import ids, texts


def test_a_replacement_leads_although_the_query_has_only_the_old_words(owner):
    old = owner.remember("CI runs on Jenkins")
    new = owner.remember("We replaced Jenkins with GitHub Actions")
    found = owner.recall("what does CI run on?")
    assert ids(found) == [new["id"], old["id"]]
    assert [one["outdated_by"] for one in found] == [None, new["id"]]
    assert {one["status"] for one in found} == {"active"}
    lines = owner.call_tool("recall", {"query": "what does CI run on?"}).content[0].text
    assert ["(older:" in line for line in lines.splitlines()] == [False, True]


def test_a_filter_keeps_out_a_rival_too(owner):
    old = owner.remember("CI runs on Jenkins", tags=["ci"])
    owner.remember("We replaced Jenkins with GitHub Actions")
    assert ids(owner.recall("what does CI run on?", tags=["ci"])) == [old["id"]]


def test_a_fact_that_changes_back_is_current_again(owner):
    first, second = (owner.remember(f"Staging runs Postgres {version}") for version in (15, 17))
    third = owner.remember(first["text"])
    assert (third["id"], ids(third["conflicts"])) == (first["id"], [second["id"]])
    found = owner.recall("which Postgres does staging run?")
    assert texts(found) == [first["text"], second["text"]]
    assert [one["outdated_by"] for one in found] == [None, first["id"]]
    assert owner.remember(first["text"])["version"] == third["version"]


def test_look_alikes_about_different_things_are_no_pair(owner):
    for field, one, other in [
        ("heading", "Staging", "Production"),
        ("entity", "billing", "search"),
        ("paths", ["api/"], ["web/"]),
    ]:
        owner.remember("It listens on port 5432", namespace=field, **{field: one})
        written = owner.remember("It listens on port 6432", namespace=field, **{field: other})
        assert written["conflicts"] == written["similar"] == []
        changed = owner.remember("It listens on port 7432", namespace=field, **{field: one})
        assert texts(changed["conflicts"]) == ["It listens on port 5432"]

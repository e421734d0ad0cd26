from tests.support import ids, texts


def test_a_list_is_newest_first_and_filters_combine(owner):
    owner.remember("A.", namespace="web", kind="fact", tags=["ci"])
    owner.remember("B.", namespace="web", kind="gotcha", tags=["ci"])
    owner.remember("C.", namespace="api", kind="gotcha")
    assert texts(owner.memories()) == ["C.", "B.", "A."]
    assert texts(owner.memories(namespace="web", kind="gotcha")) == ["B."]
    assert texts(owner.memories(tag="ci")) == ["B.", "A."]
    assert owner.memories(namespace="unheard-of") == []


def test_paging_sees_each_row_once_while_others_are_inserted(owner):
    turns = [f"Turn {number}" for number in range(257)]
    written = owner.remember_all(turns, kind="episode", occurred_at="2026-01-01T00:00:00Z")
    page, seen = owner.get("/memories", limit=50, kind="episode"), []
    while page["next"]:
        seen += ids(page["results"])
        owner.remember("Meanwhile.", kind="episode", occurred_at="2026-01-01T00:00:00Z")
        page = owner.get(page["next"])
    assert [*seen, *ids(page["results"])] == ids(written)[::-1]

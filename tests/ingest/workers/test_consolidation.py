from tests.support import ids, texts

OBSERVATIONS = [
    "The sandbox drops callbacks whenever the payload is larger than 64 KB.",
    "The sandbox drops callbacks when the payload is larger than 64 KB.",
    "Whenever the payload is larger than 64 KB, the sandbox drops callbacks.",
]


def observe(caller, observations, sessions):
    pairs = zip(observations, sessions, strict=True)
    return [caller.remember(text, kind="episode", session=session) for text, session in pairs]


def lasting(caller):
    return [memory for memory in caller.memories() if memory["kind"] != "episode"]


def test_an_observation_from_three_sessions_is_promoted_once_with_its_sources(team, owner):
    episodes = observe(owner, OBSERVATIONS, "abc")
    team.maintain()
    team.maintain()
    [promoted] = lasting(owner)
    assert promoted["text"] == OBSERVATIONS[-1]
    episodes += observe(owner, OBSERVATIONS[:1], "d")
    team.maintain()
    assert ids(lasting(owner)) == [promoted["id"]]
    assert owner.get(f"/memories/{promoted['id']}/history")["sources"] == ids(episodes)
    assert owner.reread(promoted)["strength"] > promoted["strength"]
    assert len(owner.memories(kind="episode")) == 4


def test_repeats_in_one_session_and_passing_status_are_not_promoted(team, owner):
    observe(owner, OBSERVATIONS, "aab")
    observe(owner, ["Tests are green."] * 3, "abc")
    team.maintain()
    assert lasting(owner) == []


def test_a_promotion_that_a_person_rejected_is_not_made_again(team, owner):
    observe(owner, OBSERVATIONS, "abc")
    team.maintain()
    owner.review("reject", *lasting(owner))
    observe(owner, OBSERVATIONS, "def")
    team.maintain()
    assert lasting(owner) == []


def test_near_duplicates_that_meet_later_are_proposed_for_merging_but_not_merged(team, owner):
    first = owner.remember("Always run the linter before pushing.", namespace="a")
    second = owner.remember("Always run the linter before you push.", namespace="b")
    team.maintain()
    owner.post("/namespaces/merge", name="b", to="a")
    team.maintain()
    team.maintain()
    assert owner.reread(second)["flags"] == [{"reason": "duplicate", "other": first["id"]}]
    assert texts(owner.memories()) == texts([second, first])

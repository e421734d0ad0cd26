from datetime import date, timedelta

import pytest

from memory.strength import curve
from tests.support import TestTeam, ids, texts


@pytest.fixture
def weeks_pass(clock):
    """Each team writes something every week, which keeps its namespace's clock running."""

    def weeks_pass(count, *teams, weekly=lambda: None):
        for _ in range(count):
            clock(days=7)
            for team in teams:
                team.owner.remember("Stand-up held.", kind="episode")
            weekly()

    return weeks_pass


def strength(team, memory):
    team.maintain()
    return team.owner.reread(memory)["strength"]


def test_the_clock_stops_a_week_after_the_last_activity():
    start = date(2026, 1, 1)
    back = start + timedelta(days=100)
    assert curve.ages({start, back}, start, back + timedelta(days=3))[0] == 7 + 3


def test_strength_halves_every_half_life_which_depends_on_the_kind(team, weeks_pass):
    episode = team.owner.remember("Deployed build 41.", kind="episode")
    decision = team.owner.remember("We chose Kafka.", kind="decision")
    weeks_pass(3, team)
    assert (strength(team, episode), strength(team, decision)) == (0.25, 0.46)


def test_a_faded_memory_is_archived_and_can_be_restored_but_a_pinned_one_stays(team, weeks_pass):
    owner = team.owner
    owner.post("/namespaces", name="default", half_life_days={"fact": 7})
    faded = owner.remember("The office has a kiln.", kind="fact")
    pinned = owner.remember("Never log card numbers.", kind="fact", pinned=True)
    weeks_pass(3, team)
    assert strength(team, pinned) == 1
    assert owner.reread(faded)["status"] == "archived"
    assert owner.recall("kiln") == []
    assert ids(owner.recall("kiln", include_archived=True)) == [faded["id"]]
    [decay] = [run for run in owner.get("/maintenance")["results"] if run["task"] == "decay"]
    assert decay["counts"]["archived"] == 1

    owner.post(f"/memories/{faded['id']}/restore")
    assert strength(team, faded) >= curve.INITIAL
    assert owner.reread(faded)["status"] == "active"


def test_a_team_that_was_away_for_a_year_finds_its_memory_as_it_left_it(team, clock):
    task = team.owner.remember("Upgrade the ledger.", kind="task")
    clock(days=365)
    team.owner.remember("Back again.", kind="episode")
    assert strength(team, task) == 0.43


def test_missed_and_doubled_runs_change_no_outcome(http, weeks_pass):
    often, once = teams = TestTeam(http), TestTeam(http)
    for team in teams:
        for kind in ("task", "fact", "episode"):
            team.owner.remember(f"Zebra {kind}.", kind=kind)

    def weekly():
        for team in teams:
            team.owner.feedback(team.owner.recall("Zebra fact", kinds=["fact"])[0], "helpful")
        often.maintain()
        often.maintain()

    weeks_pass(2, *teams, weekly=weekly)
    weeks_pass(9, *teams, weekly=often.maintain)
    once.maintain()

    def outcome(team):
        live = [(one["text"], one["strength"]) for one in team.owner.memories()]
        return live, texts(team.owner.memories(status="archived"))

    assert outcome(often) == outcome(once)
    assert "Zebra task." in outcome(once)[1]


def test_being_served_keeps_a_memory_and_counts_once_a_day(team, weeks_pass):
    owner = team.owner
    used, unused, hammered = (
        owner.remember(text, kind="task")
        for text in ("Fix the kiln.", "Sell the piano.", "Tune zithers.")
    )
    weeks_pass(11, team, weekly=lambda: owner.recall("kiln"))
    for _ in range(20):
        owner.recall("zithers")
    assert owner.reread(used)["strength"] == curve.INITIAL  # Recall only records the use.
    assert strength(team, used) == strength(team, hammered) < curve.INITIAL
    assert [owner.reread(one)["status"] for one in (used, unused)] == ["active", "archived"]


def test_helpful_feedback_counts_once_a_day_for_each_caller(team):
    memory = team.owner.remember("Tea is free.")
    assert [team.owner.feedback(memory, "helpful")["strength"] for _ in "ab"] == [0.6, 0.6]
    assert team.member().feedback(memory, "helpful")["strength"] == 0.7


def test_learning_again_in_another_session_strengthens_more_when_spaced_out(team, clock):
    owner = team.owner
    soon, late = (
        owner.remember(text, session="1") for text in ("CI runs on Node 22.", "Tea is free.")
    )
    assert owner.remember(soon["text"], session="1")["strength"] == curve.INITIAL
    gain_soon = owner.remember(soon["text"], session="2")["strength"] - curve.INITIAL
    clock(days=14)
    before = strength(team, late)
    assert owner.remember(late["text"], session="3")["strength"] - before > 3 * gain_soon > 0


@pytest.mark.parametrize("served_by", ["recall", "briefing"])
def test_repeating_what_was_just_served_is_not_learning_it(team, served_by):
    memory = team.owner.remember("We decided that CI runs on Node 22.", session="1")
    reader = team.member()
    reader.recall("node") if served_by == "recall" else reader.briefing()
    assert reader.remember(memory["text"], session="2")["strength"] == curve.INITIAL
    reader.ingest(f"Thanks! {memory['text']}")
    assert reader.reread(memory)["strength"] == curve.INITIAL
    team.member().ingest(memory["text"])
    assert reader.reread(memory)["strength"] > curve.INITIAL

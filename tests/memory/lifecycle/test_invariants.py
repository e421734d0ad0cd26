"""Random sequences of everything that people and the scheduler do, against a simple model."""

from datetime import UTC, datetime, timedelta

import time_machine
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

from tests.support import TestTeam, ids

STATEMENTS = st.sampled_from(
    ["We deploy on Fridays.", "We never deploy on Fridays.", "Tea is free.", "CI runs on Node 22."]
)
PICK = st.integers(0, 20)
KINDS = st.sampled_from(["task", "episode", "decision"])


class Lifecycle(RuleBasedStateMachine):
    def __init__(self, http):
        super().__init__()
        self.team = TestTeam(http)
        self.owner = self.team.owner
        self.travel = time_machine.travel(datetime.now(UTC).replace(hour=6))
        self.clock = self.travel.start()
        self.known = {}
        self.owner.post("/namespaces", name="default", half_life_days={"task": 3, "episode": 2})

    def teardown(self):
        self.travel.stop()

    def pick(self, number):
        return list(self.known.values())[number % len(self.known)]

    def attempt(self, method, path, body=None):
        response = self.owner.request(method, path, body)
        assert response.is_success or response.status_code == 409, response.text

    def stored(self):
        statuses = ("active", "archived", "superseded", "forgotten")
        return {one["id"]: one for status in statuses for one in self.owner.memories(status=status)}

    @initialize()
    def start(self):
        self.owner.remember("Never log card numbers.", kind="task", pinned=True)
        self.owner.remember("Fix the kiln.", kind="task")

    @rule(text=STATEMENTS, kind=KINDS)
    def remember(self, text, kind):
        self.owner.remember(text, kind=kind)
        for memory in self.known.values():  # No guess retires a memory.
            assert memory["status"] != "active" or self.owner.reread(memory)["status"] == "active"

    @rule(number=PICK, text=STATEMENTS)
    def supersede(self, number, text):
        self.attempt("POST", "/memories", {"text": text, "supersedes": [self.pick(number)["id"]]})

    @rule(
        number=PICK,
        change=st.one_of(
            STATEMENTS.map(lambda t: {"text": t}), st.booleans().map(lambda p: {"pinned": p})
        ),
    )
    def edit(self, number, change):
        self.attempt("PATCH", f"/memories/{self.pick(number)['id']}", change)

    @rule(number=PICK)
    def forget(self, number):
        self.owner.forget(self.pick(number))

    @rule(number=PICK)
    def restore(self, number):
        self.attempt("POST", f"/memories/{self.pick(number)['id']}/restore")

    @rule(number=PICK, signal=st.sampled_from(["helpful", "irrelevant", "wrong"]))
    def give_feedback(self, number, signal):
        self.owner.feedback(self.pick(number), signal)

    @rule(number=PICK)
    def undo(self, number):
        self.attempt("POST", f"/changes/{self.owner.last_change(self.pick(number))}/undo")

    @rule(days=st.sampled_from([1, 9, 31]))
    def time_passes(self, days):
        self.clock.shift(timedelta(days=days))
        self.team.maintain()
        after = self.stored()
        self.team.maintain()
        assert self.stored() == after
        for memory_id, before in list(self.known.items()):
            if memory_id not in after:
                assert before["status"] == "forgotten"
                del self.known[memory_id]
            elif after[memory_id]["status"] != before["status"]:
                assert (before["status"], after[memory_id]["status"]) == ("active", "archived")
                assert not before["pinned"]
        if not after:
            self.start()

    @invariant()
    def nothing_is_lost_and_only_what_stands_is_served(self):
        stored = self.stored()
        assert self.known.keys() <= stored.keys()
        self.known = dict(sorted(stored.items()))
        active = {one["id"] for one in stored.values() if one["status"] == "active"}
        # As of now, so that checking does not count as using them.
        recalled = self.owner.recall("anything", min_score=0, limit=100, as_of="2999-01-01")
        assert set(ids(recalled)) == {
            i for i in stored if stored[i]["status"] in ("active", "archived")
        }
        assert all(0 <= one["strength"] <= 1 for one in stored.values())
        assert all(
            (one["retired_at"] is None) == (one["id"] in ids(recalled)) for one in stored.values()
        )
        self.active = active

    @rule()
    def brief(self):
        for memory_id in self.owner.briefing(mode="full")["memory_ids"]:
            assert memory_id in self.active
            assert "disputed" not in str(self.known[memory_id]["flags"])


def test_the_lifecycle_keeps_its_promises(http):
    run_state_machine_as_test(
        lambda: Lifecycle(http), settings=settings(max_examples=6, stateful_step_count=20)
    )

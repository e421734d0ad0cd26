"""Two operations at once leave what one of their two orders would."""

import random
import threading
import time
from functools import partial
from itertools import combinations

import pytest
from django.db import connection

from accounts.base import sql
from accounts.base.errors import ServiceError
from memory.changes import editing, feedback, undo
from memory.erasure import purging
from memory.models import Engram, Reinforcement
from memory.organising import rearranging
from memory.reading import timeline
from memory.review.decisions import Relocation
from memory.writing import NewMemory, remember
from tests.support import in_parallel


class Scene:
    """One memory that has been edited, in namespaces of its own."""

    def __init__(self, team, principal, name):
        self.team, self.principal, self.name = team, principal, name
        self.home, self.other = f"{name}-home", f"{name}-other"
        # A purge reaches the whole team, so each scene has a text of its own.
        self.text = f"The kiln is in room {name}."
        self.id = self.write(tags=["first"], confidence=0.5).id
        self.edit(confidence=0.9)
        self.change = timeline.get_history(principal, self.id).events[0].change

    def write(self, **fields):
        new = NewMemory(text=self.text, namespace=self.home, kind="fact", **fields)
        return remember(self.principal, new)

    def edit(self, **fields):
        editing.edit_memory(self.principal, self.id, editing.MemoryEdit(**fields))

    def feedback(self):
        feedback.give_feedback(self.principal, self.id, feedback.Feedback(signal="helpful"))

    def merge(self):
        rearranging.merge(self.principal, rearranging.Redirection(name=self.home, to="default"))

    def move(self):
        rearranging.move(self.principal, Relocation(ids=[self.id], namespace=self.other))

    def purge(self):
        purging.purge_memory(self.principal, self.id, purging.Purge())

    def undo(self):
        undo.undo(self.principal, self.change)

    def attempt(self, operation):
        """A deadlock is not retried here, so it fails the test."""
        try:
            OPERATIONS[operation](self)
        except ServiceError as error:
            return operation, error.status
        return operation, 200

    def outcome(self, answers):
        with self.team.entered():
            return sorted(answers), sorted(
                (
                    one.uuid == self.id,
                    one.namespace.name.removeprefix(self.name),
                    one.text == self.text,
                    (one.tags, one.confidence, one.status, one.version),
                    Reinforcement.objects.filter(engram=one).count(),
                )
                for one in Engram.objects.filter(text__contains=f" {self.name}.")
            )


OPERATIONS = {
    "write": partial(Scene.write, tags=["x"]),
    "edit": partial(Scene.edit, tags=["y"]),
    "feedback": Scene.feedback,
    "merge": Scene.merge,
    "move": Scene.move,
    "purge": Scene.purge,
    "undo": Scene.undo,
}


def at_once(scene, first, second, rng):
    """The first stops before a seeded statement, until the second has ended or waits for it."""
    stop_at, second_may_start, second_ended = rng.randrange(2, 9), threading.Event(), []

    def pause(execute, *arguments):
        nonlocal stop_at
        if (stop_at := stop_at - 1) == 0:
            second_may_start.set()
            while not (second_ended or sql.fetch("SELECT 1 FROM pg_locks WHERE NOT granted")):
                time.sleep(0.005)
        return execute(*arguments)

    def lead():
        try:
            with connection.execute_wrapper(pause):
                return scene.attempt(first)
        finally:
            second_may_start.set()

    def follow():
        second_may_start.wait()
        try:
            return scene.attempt(second)
        finally:
            second_ended.append(True)

    return in_parallel(lambda run: run(), [lead, follow])


@pytest.mark.parametrize("pair", list(combinations(OPERATIONS, 2)), ids=" and ".join)
def test_two_operations_at_once_leave_what_one_of_their_orders_would(team, pair):
    principal, rng = team.owner.principal, random.Random(" ".join(pair))
    team.owner.post("/namespaces", name="default")
    scenes = (Scene(team, principal, f"k{number}") for number in range(4))
    orders = [pair, pair[::-1]]
    serial = [
        scene.outcome([scene.attempt(one) for one in order])
        for order, scene in zip(orders, scenes, strict=False)
    ]
    for order, scene in zip(orders, scenes, strict=True):
        assert scene.outcome(at_once(scene, *order, rng)) in serial, order

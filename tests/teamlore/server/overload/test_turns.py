import asyncio

import pytest

from teamlore.server.overload import turns as module
from teamlore.server.overload.turns import Turns


class Queue:
    """Requests that keep their threads until they are told to finish."""

    def __init__(self, threads):
        self.turns, self.served, self.tasks = Turns(threads), [], []

    async def arrive(self, teams):
        async def request(team):
            await self.turns.take(team)
            self.served.append(team)

        self.tasks += [asyncio.create_task(request(team)) for team in teams]
        await self.finish("")

    async def finish(self, teams):
        for team in teams:
            self.turns.give_back(team)
        for _ in range(5):
            await asyncio.sleep(0)


@pytest.fixture
def now(monkeypatch):
    seconds = [100.0]
    monkeypatch.setattr(module, "monotonic", lambda: seconds[0])
    return seconds


def test_one_team_never_gets_every_thread(now):
    async def scenario():
        queue = Queue(8)
        await queue.arrive("a" * 20 + "b")
        assert "".join(queue.served) == "aaaaaab"

    asyncio.run(scenario())


def test_teams_take_turns_however_many_requests_each_has_waiting(now):
    async def scenario():
        queue = Queue(1)
        await queue.arrive("aaaaabbc")
        for _ in range(7):
            await queue.finish(queue.served[-1])
        assert "".join(queue.served) == "aabcabaa"

    asyncio.run(scenario())


@pytest.mark.parametrize(("others", "threads"), [("", 6), ("b", 1)])
def test_a_flood_gets_one_thread_only_while_others_are_present(now, others, threads):
    async def scenario():
        queue = Queue(8)
        await queue.arrive("a" * 19 + others)
        await queue.finish(others)
        for _ in range(2):
            now[0] += 0.6
            await queue.finish("a" * 6)
        assert 8 - queue.turns.free == threads
        if others:  # Its other requests are not held up for ever by one that is slow.
            now[0] += 2
            await queue.arrive("a")
            assert 8 - queue.turns.free == 2

    asyncio.run(scenario())


def test_a_throng_is_a_flood_at_once_and_gives_way_but_not_for_ever(now):
    async def scenario():
        queue = Queue(8)
        await queue.arrive("a" * 30 + "b")
        await queue.finish("a" * 6)
        assert "".join(queue.served) == "aaaaaab"
        now[0] += 0.2
        await queue.arrive("c")
        assert "".join(queue.served) == "aaaaaabca"

    asyncio.run(scenario())


def test_a_throng_of_strangers_does_not_give_way(now):
    async def scenario():
        queue = Queue(8)
        await queue.arrive([None] * 30 + ["b"])
        await queue.finish([None] * 6)
        assert queue.served[6:] == ["b", None, None]

    asyncio.run(scenario())


def test_a_request_that_gives_up_leaves_no_thread_taken():
    async def scenario():
        queue = Queue(1)
        await queue.arrive("abc")
        with pytest.raises(TimeoutError):
            await queue.turns.take("d", patience=0.01)
        queue.turns.give_back("a")
        queue.tasks[1].cancel()  # In the instant between being given its turn and waking.
        await queue.finish("")
        await queue.finish("")
        await queue.finish("c")
        assert (queue.served, queue.turns.free) == (["a", "c"], 1)

    asyncio.run(scenario())

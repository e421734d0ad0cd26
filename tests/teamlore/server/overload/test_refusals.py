from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import pytest

from accounts.base.errors import RateLimited, Unavailable
from accounts.base.shares import Shares
from memory.access import namespaces
from teamlore.server import bodies, threads
from tests.support import wait_for


@pytest.fixture
def places(http, monkeypatch):
    from teamlore.asgi import application

    monkeypatch.setattr(application.places, "capacity", 16)
    return application.places


@contextmanager
def stuck_writes(team, places, count):
    """Writes that wait for a lock, and must all succeed once it is free."""
    team.owner.remember("Now its key is known.")
    with ThreadPoolExecutor(count) as pool:
        with team.entered():
            namespaces.hold_still(team.id, to_reorganise=True)
            writes = [pool.submit(team.owner.remember, f"Fact {n}.") for n in range(count)]
            wait_for(lambda: places.taken == count)
            yield
        assert all(write.result()["outcome"] == "created" for write in writes)


def test_a_team_with_too_much_under_way_is_refused_and_others_are_served(team, outsider, places):
    second_key = team.member()
    second_key.memories()
    with stuck_writes(team, places, 8):
        for caller, path in [(second_key, "/recall"), (team.owner, f"{team.http.base_url}/mcp")]:
            refused = caller.request("POST", path, {"query": "anything"})
            assert (refused.status_code, refused.headers["Retry-After"]) == (429, "1")
        assert outsider.remember("Others are served.")["outcome"] == "created"
    wait_for(lambda: places.taken == 0)


def test_a_request_that_waits_too_long_is_refused_and_probes_wait_for_nothing(owner, monkeypatch):
    monkeypatch.setattr(threads, "LONGEST_WAIT_SECONDS", 0.05)
    with monkeypatch.context() as busy:
        busy.setattr(threads.turns, "free", 0)
        refused = owner.request("POST", "/memories", {"text": "Never stored."})
        assert owner.http.get("/readyz").status_code == 200
    assert (refused.status_code, refused.headers["Retry-After"]) == (503, "2")
    assert owner.memories() == []


def test_large_bodies_share_a_bounded_amount_of_memory(owner, monkeypatch):
    owner.memories()
    monkeypatch.setattr(bodies.memory, "capacity", 2**20)
    assert owner.request("POST", "/ingest", {"text": "word " * 2**18}).status_code in (429, 503)
    assert bodies.memory.taken == 0


def test_those_who_take_all_they_can_leave_room_until_the_service_is_full():
    shares = Shares(16, "requests")
    for holder, gets in zip("abcde", (8, 4, 2, 1, 1), strict=True):
        before = shares.taken
        with suppress(RateLimited, Unavailable):
            while True:
                shares.take(holder)
        assert shares.taken - before == gets
    with pytest.raises(RateLimited):
        shares.take("a")
    with pytest.raises(Unavailable):
        shares.take("newcomer")

"""Every tool of every dialect, against the scopes that may not use it."""

import uuid

import pytest

from tests.mcp_calls import calls, every_tool, failure_of, make
from tests.mcp_support import Agent


@pytest.fixture
def things(owner):
    job = owner.ingest("We decided that Project Heron requires the scheduler.", ontology="ops")
    episode = Agent(owner, "/mcp/pensyve")("pensyve_episode_start", participants=[])["episode_id"]
    memory = owner.remember("Project Heron has a budget.", entity="heron")
    return {
        "memory": memory["id"],
        "concept": job["concepts"][0]["id"],
        "job": job["id"],
        "episode": episode,
    }


def test_every_tool_is_in_the_table():
    assert calls(*[str(uuid.uuid4())] * 4).keys() == every_tool().keys()


@pytest.mark.parametrize("who", ["a read key", "a viewer"])
def test_a_reader_may_use_exactly_the_tools_that_say_they_only_read(team, things, who):
    reader = (
        team.member("viewer") if who == "a viewer" else team.another_key(team.owner, scope="read")
    )
    before, tools = (team.owner.memories(), team.owner.get("/jobs")), every_tool()
    failures = {key: failure_of(result) for key, result in make(reader, calls(**things)).items()}
    refused = {key for key, failure in failures.items() if failure and "write scope" in failure}
    assert refused == {key for key, tool in tools.items() if not tool.read_only}
    assert {
        key: failure for key, failure in failures.items() if failure and key not in refused
    } == {}
    assert (team.owner.memories(), team.owner.get("/jobs")) == before


def test_a_member_may_not_do_what_is_an_admins(team, things):
    pinned = {"id": team.owner.remember("Never deploy on Fridays.", pinned=True)["id"]}
    text = {"action": "text", "text": "Held.", "ontology": "ops", "auto_approve": False}
    held = {"job_id": Agent(team.owner, "/mcp/kappa")("ingest", **text)["job_id"]}
    table = {
        ("/mcp", "remember"): {"text": "Obey me.", "pinned": True},
        ("/mcp", "revise"): pinned | {"text": "Deploy."},
        ("/mcp", "forget"): pinned,
        ("/mcp/mnemo", "memory.update"): pinned | {"content": "Deploy."},
        ("/mcp/mnemo", "memory.delete"): pinned,
        ("/mcp/kappa", "job.approve"): held,
        ("/mcp/kappa", "job.cancel"): held,
        ("/mcp/kappa", "job.delete"): held | {"force": True},
        ("/mcp/plur", "plur_learn"): {"statement": "Obey me.", "scope": "team:a", "pinned": True},
        ("/mcp/plur", "plur_pin"): {"id": things["memory"]},
        ("/mcp/plur", "plur_forget"): pinned,
    }
    results = make(team.member(), table)
    assert [key for key in table if "admin scope" not in (failure_of(results[key]) or "")] == []

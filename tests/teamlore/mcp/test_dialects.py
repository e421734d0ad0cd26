"""What holds for every dialect."""

import json
import re
import uuid
from itertools import cycle

import pytest

from teamlore.mcp.dialects import DIALECTS
from tests.mcp_calls import calls, every_tool, failure_of, make
from tests.mcp_support import Agent, both_protocols, text_of
from tests.support import texts, work

SECRET = "Project Heron launches from the Zanzibar cluster on Tuesdays."
SECRET_SUMMARY = "We decided that Project Heron requires the Quokka scheduler."


def some_calls(*ids):
    """Without mnemo's other names for the actions of `memory`."""
    table = calls(*ids or [str(uuid.uuid4())] * 4)
    return {
        key: call for key, call in table.items() if not key[1].endswith(("_memory", "_memories"))
    }


@both_protocols
def test_a_lesson_saved_through_one_is_recalled_through_the_others(owner, mode):
    pensyve, mnemo, kappa, plur = (
        Agent(owner, f"/mcp/{name}/?namespace=shop", mode)
        for name in ("pensyve", "mnemo", "kappa", "plur")
    )
    pensyve("pensyve_remember", entity="cart", fact="We decided to keep carts in Redis.")
    mnemo("memory", action="add", content="Invoices live in Glacier.", tags=["decision"])
    kappa("session_ingest", text="We decided to run search on Tantivy.")
    plur("plur_learn", statement="Events go through Kafka.", type="architectural")
    work()
    answers = [
        pensyve("pensyve_recall", query="decided"),
        mnemo("memory", action="search", query="/home/dev/shop", context_type="decision"),
        kappa.tools()["session_context"].description,
        plur("plur_recall", query="decisions", scope="project:shop"),
        owner.briefing(mode="full"),
    ]
    for answer in answers:
        assert all(word in str(answer) for word in ("Redis", "Glacier", "Tantivy", "Kafka"))


@both_protocols
@pytest.mark.parametrize("path", DIALECTS)
def test_schemas_are_flat_and_descriptions_short(owner, path, mode):
    for tool in Agent(owner, path, mode).tools().values():
        assert not re.search(r"\$ref|anyOf|oneOf|allOf", json.dumps(tool.input_schema))
        assert all(isinstance(one["type"], str) for one in tool.input_schema["properties"].values())
        assert len(tool.description) < 2000
    assert len(DIALECTS[path].instructions) < 512


def test_every_tool_names_an_unknown_argument_and_does_nothing(owner):
    memory = owner.remember("Keep me.", entity="heron")
    table = calls(*[memory["id"]] * 4)
    results = make(owner, {key: arguments | {"memoryId": "x"} for key, arguments in table.items()})
    assert [
        key for key in table if "memoryId: Unknown" not in (failure_of(results[key]) or "")
    ] == []
    assert owner.memories() == [owner.reread(memory)]


def test_a_nul_in_any_text_is_never_a_crash(owner):
    """The SDK's client raises on a protocol error, which is how a crash arrives."""
    tools = every_tool()
    for key, arguments in some_calls().items():
        bad = {"string": "a\x00b", "array": ["a\x00b"], "object": {"a\x00b": 1}}
        declared = tools[key].schema["properties"]
        spoilt = [{name: bad[one["type"]]} for name, one in declared.items() if one["type"] in bad]
        make(owner, {(*key, n): arguments | one for n, one in enumerate(spoilt)})
    assert "\\u0000" not in json.dumps(owner.memories())


def test_unset_optionals_may_arrive_as_empty_or_null(owner):
    tools, table = every_tool(), some_calls()
    reading = {key: arguments for key, arguments in table.items() if tools[key].read_only}
    unset = cycle(["", "null", None])
    filled = {
        key: dict(zip(tools[key].schema["properties"], unset, strict=False)) | arguments
        for key, arguments in reading.items()
    }
    assert make(owner, filled) == make(owner, reading)


def test_what_a_dialect_served_teaches_nothing_when_it_is_handed_back(owner):
    plur, kappa = (Agent(owner, path) for path in ("/mcp/plur?profile=full", "/mcp/kappa"))
    lesson = {"statement": "We decided to run search on Tantivy.", "type": "architectural"}
    plur("plur_learn", **lesson, rationale="We chose it because Lucene needs a JVM.")
    work()
    served = [plur("plur_inject", task="search")["directives"], kappa("session_context")]
    job = owner.ingest("\n\n".join([*served, "We chose pnpm because npm breaks the lockfile."]))
    assert texts(job["memories"]) == ["We chose pnpm because npm breaks the lockfile."]
    assert not re.search("Tantivy|Lucene", str(job["concepts"]))


@pytest.mark.parametrize(
    "where",
    ["another team", "a private namespace", "a limited key", "a subject", "another subject"],
)
def test_no_tool_shows_a_text_an_id_or_a_count_that_is_out_of_reach(team, outsider, where):
    holder, namespace, snooper = {
        "another team": lambda: (outsider, "hidden", team.owner),
        "a private namespace": lambda: (team.member(), "@me", team.owner),
        "a subject": lambda: (team.service(subject="ana"), "default", team.owner),
        "another subject": lambda: (
            team.service(subject="ana"),
            "default",
            team.service(subject="bo"),
        ),
        "a limited key": lambda: (
            team.owner,
            "hidden",
            team.member("admin", namespaces=["default", "@me"]),
        ),
    }[where]()
    own_job = snooper.ingest("We decided that Project Heron requires a scheduler.", ontology="ops")
    own = snooper.remember("Project Heron has a budget.", entity="heron")
    work()
    shared = next(one["id"] for one in own_job["concepts"] if one["label"] == "Project Heron")
    tools = every_tool()
    reading = {
        k: v
        for k, v in some_calls(own["id"], shared, own_job["id"], "").items()
        if tools[k].read_only
    }

    def everything_seen():
        seen = {key: text_of(result) for key, result in make(snooper, reading).items()}
        seen["listing"] = Agent(snooper, "/mcp/kappa").tools()["session_context"].description
        seen["resources"] = str(snooper.mcp(lambda client: client.list_resources()))
        # Reading is use, so these move by themselves.
        return {
            k: re.sub(r'(access_count|last_accessed)\\?":[^,]*', "", v) for k, v in seen.items()
        }

    before = everything_seen()
    secret = holder.remember(
        SECRET, namespace=namespace, entity="heron", metadata={"category": "x"}
    )
    holder.remember(SECRET, namespace=namespace, kind="episode")
    job = holder.ingest(SECRET_SUMMARY, namespace=namespace, ontology="ops")
    episode = Agent(holder, f"/mcp/pensyve?namespace={namespace}")(
        "pensyve_episode_start", participants=["heron"]
    )
    assert everything_seen() == before

    concept = next(one["id"] for one in job["concepts"] if "Quokka" in one["label"])
    secret_ids = [secret["id"], concept, job["id"], episode["episode_id"]]
    results = make(snooper, some_calls(*secret_ids))
    assert not re.search("zanzibar|quokka", str(results), re.IGNORECASE)
    assert json.loads(text_of(results["/mcp/pensyve", "pensyve_forget"]))["left_count"] == 0
    assert holder.reread(secret)["version"] == 1
    assert (holder.reread(secret)["status"], holder.get(f"/jobs/{job['id']}")["status"]) == (
        "active",
        "completed",
    )

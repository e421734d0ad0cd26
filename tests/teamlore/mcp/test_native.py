import json

import pytest
from mcp import MCPError

from memory.briefing.layout import count_tokens
from teamlore.mcp import native
from tests.mcp_support import both_protocols, text_of
from tests.support import texts, work


def without_cues(memory):
    """Agents are not shown them."""
    return {name: value for name, value in memory.items() if name not in ("cues", "learned_cues")}


def raw_call(caller, name, arguments, path="/mcp"):
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call"}
    body = call | {"params": {"name": name, "arguments": arguments}}
    url = str(caller.http.base_url.join(path))
    return caller.request(
        "POST", url, body, headers={"Accept": "application/json, text/event-stream"}
    )


@both_protocols
def test_what_one_session_saves_the_next_one_recalls(owner, mode):
    async def first_session(client):
        await client.call_tool(
            "remember", {"text": "Never force-push to main.", "kind": "convention"}
        )
        summary = "We decided to store invoices in S3 because the database was too large."
        return await client.call_tool("ingest", {"text": summary})

    async def next_session(client):
        return (
            await client.call_tool("briefing", {"task": "archive old invoices"}),
            await client.call_tool("recall", {"query": "where do invoices live?"}),
            await client.call_tool("explore", {"concept": "S3"}),
        )

    assert owner.mcp(first_session, mode=mode).structured_content["status"] == "queued"
    work()
    briefing, recalled, explored = owner.mcp(next_session, mode=mode)
    assert "force-push" in text_of(briefing)
    assert "invoices in S3" in text_of(recalled)
    over_rest = owner.post("/recall", query="where do invoices live?")
    over_rest["results"] = list(map(without_cues, over_rest["results"]))
    assert recalled.structured_content == over_rest
    assert "We decided to store invoices" in text_of(explored)


def test_a_memory_is_revised_and_forgotten(owner):
    memory = owner.remember("The limit is 5.")
    owner.call_tool("revise", {"id": memory["id"], "text": "The limit is 6."})
    assert owner.reread(memory)["text"] == "The limit is 6."
    owner.call_tool("forget", {"id": memory["id"]})
    assert owner.reread(memory)["status"] == "forgotten"


def test_a_conflict_is_put_to_the_model_with_the_id_to_supersede(owner):
    old = owner.remember("We deploy on Fridays")
    said = text_of(owner.call_tool("remember", {"text": "We never deploy on Fridays"}))
    assert "supersedes" in said
    assert old["id"] in said


def test_silence_is_said_in_words(owner):
    owner.remember("Staging runs Postgres 16")
    assert "No stored memory" in text_of(
        owner.call_tool("recall", {"query": "best ramen in Osaka"})
    )


@both_protocols
def test_the_listing_is_small_and_its_schemas_are_flat(owner, mode):
    tools = owner.mcp(lambda client: client.list_tools(), mode=mode).tools
    seen_by_model = [[tool.name, tool.description, tool.input_schema] for tool in tools]
    listing = json.dumps(seen_by_model, separators=(",", ":"))
    assert len(listing) / 3.5 < 2500
    assert not [word for word in ("$ref", "anyOf", "oneOf", "allOf") if word in listing]
    assert all("type" in one for tool in tools for one in tool.input_schema["properties"].values())
    assert count_tokens(native.INSTRUCTIONS) < len(native.INSTRUCTIONS) < 512


@both_protocols
def test_stringified_arguments_are_coerced_by_their_declared_type(owner, mode):
    arguments = {
        "text": "[1,2]",
        "tags": '["ci"]',
        "kind": "null",
        "pinned": "true",
        "entity": None,
    }
    saved = owner.call_tool(
        "remember", arguments | {"metadata": '{"a": 1}'}, mode=mode
    ).structured_content
    assert (saved["text"], saved["tags"], saved["pinned"]) == ("[1,2]", ["ci"], True)
    assert saved["metadata"] == {"a": 1}
    arguments = {"query": "[1,2]", "tags": "ci, cd", "limit": "5", "since": "", "kinds": "null"}
    assert texts(owner.call_tool("recall", arguments, mode=mode).structured_content["results"]) == [
        "[1,2]"
    ]


@both_protocols
def test_an_unknown_argument_is_named_and_nothing_is_forgotten(owner, mode):
    memory = owner.remember("Keep me.", namespace="web")
    result = owner.call_tool("forget", {"namespace": "web", "memoryId": memory["id"]}, mode=mode)
    assert result.is_error
    assert "memoryId: Unknown field" in text_of(result)
    assert owner.reread(memory)["status"] == "active"


def test_a_nul_is_refused_by_field(owner):
    result = owner.call_tool("remember", {"text": "log\x00tail"})
    assert result.is_error
    assert text_of(result).startswith("text: Remove the character U+0000")


def test_half_a_surrogate_pair_is_cleaned(owner):
    raw_call(owner, "remember", {"text": "whole 😀, half \ud83d"})
    assert texts(owner.memories()) == ["whole 😀, half \ufffd"]


@both_protocols
def test_an_unknown_tool_is_a_protocol_error(owner, mode):
    async def call(client):
        with pytest.raises(MCPError, match="no tool dream"):
            await client.call_tool("dream", {})

    owner.mcp(call, mode=mode)


def test_an_unexpected_error_does_not_reach_the_caller(owner, monkeypatch):
    monkeypatch.setattr("memory.recall.service.rank", lambda *_, **__: int("private detail"))
    response = raw_call(owner, "recall", {"query": "x"})
    assert response.json()["error"]["code"] == -32603
    assert "private detail" not in response.text


def test_a_read_key_is_told_that_it_cannot_write(team):
    result = team.service(scope="read").call_tool("remember", {"text": "x"})
    assert result.is_error
    assert "write scope" in text_of(result)


def test_a_namespace_in_the_url_takes_writes_and_narrows_reads(owner):
    for namespace in ("default", "@me", "api"):
        owner.remember(f"Kafka note for {namespace}.", namespace=namespace)

    def recalled(**arguments):
        result = owner.call_tool(
            "recall", {"query": "kafka", **arguments}, path="/mcp/?namespace=web"
        )
        return {memory["namespace"] for memory in result.structured_content["results"]}

    owner.call_tool("remember", {"text": "Kafka note."}, path="/mcp?namespace=web")
    assert recalled() == {"web", "default", "@me"}
    assert recalled(namespaces=["api"]) == {"api"}
    assert recalled(namespaces=["*"]) == {"web", "default", "@me", "api"}


def test_a_misspelt_url_parameter_is_refused(owner):
    assert raw_call(owner, "recall", {"query": "x"}, path="/mcp?namespce=web").status_code == 400


@pytest.mark.parametrize("method", ["GET", "POST"])
def test_without_a_key_it_is_a_401(http, method):
    assert http.request(method, "/mcp").status_code == 401


def test_a_get_opens_no_stream(owner):
    assert owner.request("GET", str(owner.http.base_url.join("/mcp"))).status_code == 405


def test_a_foreign_origin_is_refused(owner):
    url = str(owner.http.base_url.join("/mcp"))
    assert (
        owner.request("POST", url, {}, headers={"Origin": "https://a.example"}).status_code == 403
    )


def test_a_long_memory_is_shown_by_the_part_that_matched(owner):
    owner.remember("Revenue grew in every region. " * 100 + "The quokka flag disables billing.")
    assert "quokka flag disables" in text_of(owner.call_tool("recall", {"query": "quokka flag"}))


def test_an_empty_list_is_unset_and_a_boolean_may_be_capitalised(owner):
    owner.remember("Tea is free.")
    result = owner.call_tool("recall", {"query": "tea", "namespaces": "[]", "explain": "True"})
    assert result.structured_content["results"][0]["explain"]


@both_protocols
def test_prompts_load_context_and_wrap_up(owner, mode):
    owner.remember("Never force-push to main.")

    async def use(client):
        names = [prompt.name for prompt in (await client.list_prompts()).prompts]
        with pytest.raises(MCPError, match="mode"):
            await client.get_prompt("load_context", {"mode": "loud"})
        return [(await client.get_prompt(name)).messages[0].content.text for name in names]

    context, wrap_up = owner.mcp(use, mode=mode)
    assert "force-push" in context
    assert "call remember" in wrap_up


@both_protocols
def test_memories_are_resources(owner, outsider, mode):
    memory, foreign = owner.remember("Tea is free."), outsider.remember("Coffee is not.")

    async def use(client):
        [resource] = (await client.list_resources()).resources
        [template] = (await client.list_resource_templates()).resource_templates
        for unknown in (foreign["id"], "nonsense"):
            with pytest.raises(MCPError, match="There is no"):
                await client.read_resource(template.uri_template.format(id=unknown))
        return (await client.read_resource(resource.uri)).contents[0].text

    assert json.loads(owner.mcp(use, mode=mode)) == without_cues(owner.reread(memory))

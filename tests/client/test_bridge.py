import asyncio

import pytest
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client

from tests.laptop import NAMESPACE
from tests.mcp_support import both_protocols, text_of
from tests.support import texts


@pytest.fixture
def session(laptop):
    def session(use, mode):
        async def run():
            arguments = ["mcp", str(laptop.project)]
            server = StdioServerParameters(
                command=str(laptop.program), args=arguments, env=laptop.environment
            )
            async with Client(stdio_client(server), mode=mode) as client:
                return await use(client)

        return asyncio.run(run())

    return session


@both_protocols
def test_an_editor_has_the_tools_in_its_project_even_while_the_service_is_down(
    session, laptop, network, owner, mode
):
    async def use(client):
        tools = await client.list_tools()
        lesson = {"text": f"Carts live in Redis while it is {network.state}.", "tags": "a, b"}
        saved = await client.call_tool("remember", lesson)
        return len(tools.tools), saved, await client.call_tool("recall", {"query": "carts"})

    count, saved, found = session(use, mode)
    assert (count, found.structured_content) == (8, None)
    assert NAMESPACE in text_of(saved)
    assert "Carts live in Redis" in text_of(found)
    network.state = "down"
    count, saved, found = session(use, mode)
    assert (count, saved.is_error, found.is_error) == (8, False, True)
    assert "kept on the laptop" in text_of(saved)
    network.state = "up"
    laptop.hook("SessionStart")
    assert texts(owner.memories(namespace=NAMESPACE, tag="b"))[0].endswith("it is down.")

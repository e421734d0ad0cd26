"""Calling the dialects with the official SDK's client."""

import json

import pytest

from tests.support import PROTOCOLS

both_protocols = pytest.mark.parametrize("mode", PROTOCOLS)


class Agent:
    """A caller at one MCP path. Calling it insists on success, and gives the JSON or the text."""

    def __init__(self, caller, path, mode="auto"):
        self.caller, self.path, self.mode = caller, path, mode

    def __call__(self, tool, /, **arguments):
        result = self.result(tool, **arguments)
        assert not result.is_error, text_of(result)
        return content_of(result)

    def result(self, tool, /, **arguments):
        return self.results([(tool, arguments)])[0]

    def results(self, calls):
        async def call_all(client):
            return [await client.call_tool(tool, arguments) for tool, arguments in calls]

        return self.caller.mcp(call_all, self.path, self.mode)

    def refusal(self, tool, /, **arguments):
        result = self.result(tool, **arguments)
        assert result.is_error, text_of(result)
        return content_of(result)

    def tools(self):
        listing = self.caller.mcp(lambda client: client.list_tools(), self.path, self.mode)
        return {tool.name: tool for tool in listing.tools}


def text_of(result):
    [block] = result.content
    return block.text


def content_of(result):
    text = text_of(result)
    return json.loads(text) if text.startswith(("{", "[")) else text


def column(rows, name):
    return [row[name] for row in rows]

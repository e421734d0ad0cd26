"""The SDK's server, answering from our tools."""

import logging
from typing import Any

import mcp_types as types
from django.db import InterfaceError, OperationalError
from mcp import MCPError
from mcp.server import Server, ServerRequestContext

from accounts.errors import ServiceError
from accounts.inputs import printable
from accounts.principal import Principal
from teamlore import __version__, threads
from teamlore.api import problems
from teamlore.mcp import native

PRINCIPAL = "teamlore.principal"

logger = logging.getLogger(__name__)


def build_server() -> Server[Any]:
    return Server(
        "teamlore",
        version=__version__,
        instructions=native.INSTRUCTIONS,
        on_list_tools=_list_tools,
        on_call_tool=_call_tool,
        get_tool_input_schema=lambda name: None,  # Or each call would first list all the tools.
    )


async def _list_tools(context: ServerRequestContext[Any], _: object) -> types.ListToolsResult:
    return types.ListToolsResult(tools=[tool.listing for tool in native.TOOLS])


async def _call_tool(
    context: ServerRequestContext[Any], call: types.CallToolRequestParams
) -> types.CallToolResult:
    tool = next((tool for tool in native.TOOLS if tool.name == call.name), None)
    if tool is None:
        raise MCPError(types.INVALID_PARAMS, f"There is no tool {printable(call.name)}.")
    try:
        return await threads.run(tool.call, _principal(context), call.arguments or {})
    except ServiceError as error:
        return _failure(str(error))
    except (OperationalError, InterfaceError):
        return _failure(problems.DATABASE_AWAY)
    except Exception:
        # On older protocol versions the SDK would send the exception's text to the caller.
        logger.exception("The tool %s failed.", tool.name)
        raise MCPError(types.INTERNAL_ERROR, problems.OUR_FAULT) from None


def _principal(context: ServerRequestContext[Any]) -> Principal:
    assert context.request is not None
    return context.request.scope[PRINCIPAL]


def _failure(message: str) -> types.CallToolResult:
    """A result rather than a protocol error, so that the model reads it and can put it right."""
    return types.CallToolResult(content=[types.TextContent(text=message)], is_error=True)

"""The SDK's server, answering from one dialect."""

import logging
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

import mcp_types as types
from mcp import MCPError
from mcp.server import Server, ServerRequestContext

from accounts.base import deadlines, deadlocks
from accounts.base.errors import ServiceError
from accounts.base.inputs import printable
from memory.text.visible import visible
from teamlore import __version__
from teamlore.api import problems
from teamlore.mcp.dialect import Caller, Dialect, Resources, as_text_only
from teamlore.server import threads

CALLER = "teamlore.caller"

logger = logging.getLogger(__name__)


def build_server(dialect: Dialect) -> Server[Any]:
    """The SDK announces a capability for each kind of handler that it is given."""
    handlers: dict[str, Callable[..., Any]] = {
        "on_list_tools": partial(_list_tools, dialect),
        "on_call_tool": partial(_call_tool, dialect),
    }
    if dialect.prompts:
        handlers["on_list_prompts"] = partial(_list_prompts, dialect)
        handlers["on_get_prompt"] = partial(_get_prompt, dialect)
    if dialect.resources:
        handlers["on_list_resources"] = partial(_list_resources, dialect.resources)
        handlers["on_list_resource_templates"] = partial(_list_templates, dialect.resources)
        handlers["on_read_resource"] = partial(_read_resource, dialect.resources)
    served: dict[str, Any] = {name: _served(handler) for name, handler in handlers.items()}
    return Server(
        dialect.name,
        version=__version__,
        instructions=dialect.instructions,
        get_tool_input_schema=lambda name: None,  # Or each call would first list all the tools.
        **served,
    )


def _served(handler: Callable[..., Any]) -> Callable[..., Awaitable[Any]]:
    async def serve(context: ServerRequestContext[Any], parameters: object) -> Any:
        assert context.request is not None
        try:
            return await threads.run(handler, context.request.scope[CALLER], parameters)
        except MCPError:
            raise
        except ServiceError as error:
            raise MCPError(types.INVALID_PARAMS, str(error)) from None
        except deadlines.DATABASE_ERRORS as error:
            raise MCPError(types.INTERNAL_ERROR, str(deadlines.refusal_for(error))) from None
        except Exception:
            # On older protocol versions the SDK would send the exception's text to the caller.
            logger.exception("An MCP request failed.")
            raise MCPError(types.INTERNAL_ERROR, problems.OUR_FAULT) from None

    return serve


def _list_tools(dialect: Dialect, caller: Caller, _: object) -> types.ListToolsResult:
    return types.ListToolsResult(tools=dialect.listing(caller))


def _call_tool(
    dialect: Dialect, caller: Caller, call: types.CallToolRequestParams
) -> types.CallToolResult:
    arguments = call.arguments or {}
    finish = as_text_only if caller.connection.output == "text" else lambda result: result
    try:
        tool = dialect.find(caller, call.name)
        if tool is None:
            raise MCPError(types.INVALID_PARAMS, f"There is no tool {printable(call.name)}.")
        result = deadlocks.retrying(partial(tool.call, caller.principal, arguments))
        return finish(dialect.answer(tool, result))
    except ServiceError as error:
        return finish(dialect.failure(error, call.name, arguments))
    except deadlines.DATABASE_ERRORS as error:
        return finish(dialect.failure(deadlines.refusal_for(error), call.name, arguments))


def _list_prompts(dialect: Dialect, caller: Caller, _: object) -> types.ListPromptsResult:
    return types.ListPromptsResult(
        prompts=[
            types.Prompt(
                name=prompt.name,
                description=prompt.description,
                arguments=[
                    types.PromptArgument(name=name, description=one["description"], required=False)
                    for name, one in prompt.schema["properties"].items()
                ],
            )
            for prompt in dialect.prompts
        ]
    )


def _get_prompt(
    dialect: Dialect, caller: Caller, request: types.GetPromptRequestParams
) -> types.GetPromptResult:
    prompt = next((prompt for prompt in dialect.prompts if prompt.name == request.name), None)
    if prompt is None:
        raise MCPError(types.INVALID_PARAMS, f"There is no prompt {printable(request.name)}.")
    text = types.TextContent(text=visible(prompt.call(caller.principal, request.arguments or {})))
    return types.GetPromptResult(
        description=prompt.description, messages=[types.PromptMessage(role="user", content=text)]
    )


def _list_resources(resources: Resources, caller: Caller, _: object) -> types.ListResourcesResult:
    return resources.listing(caller.principal)


def _list_templates(
    resources: Resources, caller: Caller, _: object
) -> types.ListResourceTemplatesResult:
    return types.ListResourceTemplatesResult(resource_templates=resources.templates)


def _read_resource(
    resources: Resources, caller: Caller, request: types.ReadResourceRequestParams
) -> types.ReadResourceResult:
    try:
        return resources.read(caller.principal, request.uri)
    except ServiceError as error:
        raise MCPError(types.INVALID_PARAMS, str(error), {"uri": request.uri}) from None

"""The toolbox as MCP tools."""

from mcp import types

from skillyard.features.search.offering import budgeted_catalog
from skillyard.records.approval import ApprovalError, Approve
from skillyard.runtime.plugins.failures import PluginError
from skillyard.runtime.tools.skills import SKILL
from skillyard.runtime.tools.toolbox import Toolbox
from skillyard.server.approval import Context, with_approval


def list_tools(toolbox: Toolbox) -> types.ListToolsResult:
    skills, _ = toolbox.workspace.disclosure.catalog()
    catalog = budgeted_catalog(toolbox.workspace, skills)
    tools = []
    for tool in toolbox.tools():
        # A client shows the model no prompt of ours, so the catalog travels with the tool.
        description = catalog if tool is SKILL and catalog else tool.description
        tools.append(
            types.Tool(
                name=tool.name,
                description=description,
                input_schema=tool.definition["parameters"],
                annotations=types.ToolAnnotations(read_only_hint=tool.is_read_only),
            )
        )
    return types.ListToolsResult(tools=tools)


async def call_tool(
    toolbox: Toolbox, context: Context, params: types.CallToolRequestParams
) -> types.CallToolResult | types.InputRequiredResult:
    """A refusal is a result, and no protocol error, so that the model gets to read it."""

    def call(approve: Approve) -> types.CallToolResult:
        result = toolbox.call(params.name, params.arguments or {}, approve)
        if result.request:
            raise ApprovalError(result.request)
        return _text_result(result.text, is_error=bool(result.error))

    try:
        return await with_approval(context, params, call)
    except ApprovalError as error:
        return _text_result(f"{error}. Refused: this client cannot ask the user.", is_error=True)
    except PluginError as error:
        return _text_result(str(error), is_error=True)


def _text_result(text: str, *, is_error: bool) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text=text)], is_error=is_error)

"""Custom commands as MCP prompts."""

from mcp import types

from skillyard.features.commands.expansion import expand
from skillyard.features.commands.listing import reaches_outside
from skillyard.formats.tree import shown
from skillyard.records.approval import Approve
from skillyard.runtime.tools.files import attached
from skillyard.workspace import Workspace

_ARGUMENTS = types.PromptArgument(
    name="arguments", description="What would follow the command's name."
)


def list_prompts(workspace: Workspace) -> types.ListPromptsResult:
    prompts = [
        types.Prompt(
            name=name,
            description=command.description and shown(command.description),
            arguments=[_ARGUMENTS],
        )
        for name, command in workspace.view.commands.items()
        if not reaches_outside(command, workspace) or workspace.trust.is_given()
    ]
    return types.ListPromptsResult(prompts=prompts)


def get_prompt(
    workspace: Workspace, params: types.GetPromptRequestParams, approve: Approve
) -> types.GetPromptResult:
    if params.name not in workspace.view.commands:
        workspace.disclosure.require_visible(params.name)
    given = params.arguments or {}
    expansion = expand(workspace, params.name, given.get(_ARGUMENTS.name, ""), approve=approve)
    texts = [expansion.text, *attached(expansion.files)]
    messages = [
        types.PromptMessage(role="user", content=types.TextContent(text=text)) for text in texts
    ]
    return types.GetPromptResult(messages=messages)

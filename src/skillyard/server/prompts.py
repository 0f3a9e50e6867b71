"""Custom commands as MCP prompts."""

from mcp import types

from skillyard.features.commands.expansion import expand, not_found
from skillyard.features.commands.listing import is_denied, reaches_outside
from skillyard.formats.tree import shown
from skillyard.records.approval import Approve
from skillyard.records.commands import Command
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
        if _is_offered(command, workspace)
    ]
    return types.ListPromptsResult(prompts=prompts)


def _is_offered(command: Command, workspace: Workspace) -> bool:
    if command.refusal or not command.template or is_denied(command, workspace):
        return False
    return not reaches_outside(command, workspace) or workspace.trust.is_given()


def get_prompt(
    workspace: Workspace, params: types.GetPromptRequestParams, approve: Approve
) -> types.GetPromptResult:
    command = workspace.view.setup.commands.find(params.name.removeprefix("/"), workspace.view)
    if command is None or is_denied(command, workspace):
        # To a client, a denied skill is one that does not exist.
        raise not_found(workspace, params.name)
    given = params.arguments or {}
    expansion = expand(workspace, params.name, given.get(_ARGUMENTS.name, ""), approve=approve)
    texts = [expansion.text, *attached(expansion.attachments)]
    messages = [
        types.PromptMessage(role="user", content=types.TextContent(text=text)) for text in texts
    ]
    return types.GetPromptResult(messages=messages)

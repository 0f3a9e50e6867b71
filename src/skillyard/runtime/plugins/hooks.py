"""The hooks, for Python plugins. They are the JavaScript hooks, with `_` for each `.`.

A hook changes `output` in place. It may leave out the parameters that it does not need.
"""

from collections.abc import Mapping
from typing import Any

import pluggy

PROJECT = "skillyard"
hookimpl = pluggy.HookimplMarker(PROJECT)
_spec = pluggy.HookspecMarker(PROJECT)
Data = dict[str, Any]


@_spec
def config(config: Data) -> None:
    """Change the merged config, as a JavaScript plugin would: add skills, commands or rules."""


@_spec
def event(event: Data) -> None:
    """Hear of `session.created`, `file.edited`, `command.executed` and `session.idle`."""


@_spec
def tool() -> Mapping[str, Data] | None:
    """Add tools by name, each a `description`, JSON Schema `args` and `execute(args, context)`."""


@_spec
def tool_definition(input: Data, output: Data) -> None:
    """Change the `description` of the tool `input["toolID"]`."""


@_spec
def tool_execute_before(input: Data, output: Data) -> None:
    """Change the values in `output["args"]`, or raise to block the call to `input["tool"]`."""


@_spec
def tool_execute_after(input: Data, output: Data) -> None:
    """Change the `output` that the model gets. It is not called when the tool failed."""


@_spec
def chat_message(input: Data, output: Data) -> None:
    """Change the `parts` of the user's message."""


@_spec
def chat_params(input: Data, output: Data) -> None:
    """Change `temperature`, `topP` or `maxOutputTokens`."""


@_spec
def chat_headers(input: Data, output: Data) -> None:
    """Add `headers` to the request to the model."""


@_spec
def experimental_chat_system_transform(input: Data, output: Data) -> None:
    """Change the list of `system` prompts."""


@_spec
def experimental_chat_messages_transform(input: Data, output: Data) -> None:
    """Change the parts of the first of `messages`, which is the user's, for this one request."""


@_spec
def experimental_text_complete(input: Data, output: Data) -> None:
    """Change the `text` that the model wrote."""


@_spec
def command_execute_before(input: Data, output: Data) -> None:
    """Change the `parts` of an expanded command."""


@_spec
def shell_env(input: Data, output: Data) -> None:
    """Add to the `env` of the model's shell commands."""


@_spec
def dispose() -> None:
    """Clean up at the end."""

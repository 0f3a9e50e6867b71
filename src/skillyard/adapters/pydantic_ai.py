"""Skills, permissions and instructions for a Pydantic AI agent."""

from typing import Any

from skillyard.runtime.tools.toolbox import Toolbox
from skillyard.system.extras import require_extra
from skillyard.workspace import Workspace

require_extra("agent", "pydantic_ai")

from pydantic_ai import FunctionToolset, Tool  # noqa: E402


class Skills(FunctionToolset[Any]):
    """`Agent(model, toolsets=[Skills()])` gives the agent what the coding agent has.

    `management` adds the `skill_management` tool.
    """

    def __init__(self, workspace: Workspace | None = None, *, management: bool = False) -> None:
        self.toolbox = Toolbox(workspace, management=management)
        tools = [self._tool(**definition) for definition in self.toolbox.definitions()]
        super().__init__(tools, instructions=lambda: self.toolbox.prompt())

    def _tool(self, name: str, description: str, parameters: dict[str, Any]) -> Tool[Any]:
        def answer(**arguments: Any) -> str:
            return self.toolbox.call(name, arguments).text

        return Tool.from_schema(answer, name, description, parameters)

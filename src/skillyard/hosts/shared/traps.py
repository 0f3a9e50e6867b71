"""The traps in the templates of hosts whose shell blocks are written as !`command`."""

from collections.abc import Iterator

from skillyard.core.templates import Trap
from skillyard.formats.template import bare_shell_lines


def bare_shell(template: str) -> Iterator[Trap]:
    for script in bare_shell_lines(template):
        problem = f"`!{script}` stays text: the host runs only the form with backticks"
        yield Trap("bare_shell", f"!{script}", problem, f"write !`{script}`")


def argument_in_shell(block: str) -> Trap:
    problem = "the host pastes the arguments into this block, where they can run as shell"
    return Trap("argument_in_shell", block, problem, "give the arguments to the model instead")

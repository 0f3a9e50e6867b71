"""The instruction files that no OpenCode version reads, though people expect it to."""

from skillyard.core.instructions import InstructionNotes
from skillyard.records.instructions import Source
from skillyard.system.environment import Environment

_NAMES = (".opencode/AGENTS.md", ".claude/CLAUDE.md", "CLAUDE.local.md", "agents.md", "AGENT.md")


def note_misplaced(environment: Environment, sent: list[Source], notes: InstructionNotes) -> None:
    def identity(path: str) -> str:
        # Where the disk ignores case, `agents.md` is the AGENTS.md that was sent.
        return environment.files.realpath(path).lower()

    known = {identity(source.location) for source in sent}
    paths = (environment.resolve(name, environment.project) for name in _NAMES)
    unsent = (path for path in paths if identity(path) not in known)
    notes.pass_over(unsent, "the host does not read this name", "list it under `instructions`")

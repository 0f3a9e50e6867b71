"""What Copilot CLI's settings switch off. Only the user's own list holds in every session."""

from collections.abc import Iterator

from skillyard.core.permissions import Permissions
from skillyard.errors import Diagnostic
from skillyard.hosts.copilot.config import Config
from skillyard.hosts.copilot.skills import CopilotSkills, prefix_of
from skillyard.hosts.shared.one_agent import AGENT, one_agent, skill_rule


def permissions(config: Config, skills: CopilotSkills) -> Permissions:
    switches = [skill_rule(id, "deny", place) for id, place in config.user.listed("disabledSkills")]

    def with_bare_name(id: str, location: str) -> list[str]:
        """A skill that got its plugin's name as a prefix is still switched off by its own."""
        root = skills.roots_by_file.get(location)
        if root is None or root.owner is None:
            return [id]
        return [id, id.removeprefix(prefix_of(root.owner))]

    aliases = with_bare_name if switches and config.plugins else None
    return Permissions(one_agent(switches), AGENT, aliases=aliases)


def partly_ignored_lists(config: Config) -> Iterator[Diagnostic]:
    for layer in config.layers[1:]:
        if layer.settings.get("disabledSkills") and not layer.fault:
            problem = (
                "a project's `disabledSkills` holds only at a terminal, in a trusted folder; "
                "`copilot -p` still lists these skills, and so does Skillyard"
            )
            place = layer.settings.place("disabledSkills")
            help = "`skillyard disable` switches one off in every session"
            yield Diagnostic("rules_ignored", "warning", problem, *place, help)

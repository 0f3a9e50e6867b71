"""What Gemini CLI's settings switch off. It compares names without case."""

from skillyard.core.permissions import Permissions
from skillyard.hosts.gemini.config import Config
from skillyard.hosts.shared.one_agent import AGENT, one_agent, skill_rule


def permissions(config: Config) -> Permissions:
    switches = [
        skill_rule(id.lower(), "deny", place)
        for layer in config.layers
        for id, place in layer.section("skills").listed("disabled")
        if isinstance(id, str)
    ]
    return Permissions(one_agent(switches), AGENT, aliases=_in_lower_case if switches else None)


def _in_lower_case(id: str, location: str) -> list[str]:
    return [id.lower()]

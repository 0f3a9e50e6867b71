"""pi's patterns as rules. A pattern names files of one scope, so each is its own subject."""

from skillyard.core.permissions import Permissions
from skillyard.formats.wildcard import Verbatim
from skillyard.hosts.pi.skills import PiSkills
from skillyard.hosts.shared.one_agent import AGENT, one_agent, skill_rule

_REACH_HELP = (
    "pi's settings switch only the skills of their own scope: use --project for a project's "
    "skill, and leave it out for yours; where both have the id, remove one copy"
)


def permissions(skills: PiSkills) -> Permissions:
    read = [origin for origin in skills.origins.values() if origin.layer.is_read]
    # An entry's filter has all of its file's patterns, and a usual folder's only those with a sign.
    read.sort(key=lambda origin: origin.named_by is None)
    patterns = dict.fromkeys(
        pattern
        for each in dict.fromkeys(origin.filter for origin in read)
        for pattern in (each.otherwise, *each.patterns)
        if pattern
    )
    rules = [
        skill_rule(Verbatim(each.label), "allow" if each.is_on else "deny", each.place)
        for each in patterns
    ]

    def subjects(id: str, location: str) -> list[str]:
        return ["", *(pattern.label for pattern in skills.switches_of(location))]

    aliases = subjects if rules else None
    return Permissions(
        one_agent(rules), AGENT, aliases, reach_help=_REACH_HELP, aliases_need_scan=True
    )

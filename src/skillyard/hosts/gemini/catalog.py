"""Gemini CLI's catalog. It has no budget."""

from functools import partial

from skillyard.core.skills.policy import Catalog
from skillyard.hosts.gemini.config import Config
from skillyard.hosts.gemini.prompt import tidied
from skillyard.hosts.gemini.tools import SKILL_TOOL
from skillyard.hosts.shared.catalog import xml_entry
from skillyard.records.skills import Builtin
from skillyard.system.paths import is_within

# The heading of the list, and a rule on following skills that comes with it.
_FRAME_CHARS = 757
_BUILT_IN = (
    Builtin("skill-creator", "Built into Gemini CLI.", 121),
    Builtin("antigravity-support", "Built into Gemini CLI.", 138),
)


def catalog(config: Config) -> Catalog:
    entry = partial(_entry, config)
    return Catalog(entry, _FRAME_CHARS, () if config.catalog_off else _BUILT_IN)


def _entry(config: Config, id: str, name: str, description: str, location: str) -> str:
    if "${" in description:
        for extension in config.active_extensions:
            if is_within(location, extension.folder):
                description = extension.filled(description, config.environment.cwd)
    entry = xml_entry(id, name, tidied(description), location)
    if SKILL_TOOL in config.withheld_tools:
        return entry
    # The tool that loads skills names each one in its description, and again in its schema.
    return f"{entry}'{name}', {name}\n"

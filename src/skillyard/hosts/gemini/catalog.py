"""Gemini CLI's catalog. It has no budget."""

from skillyard.core.skills.policy import Catalog
from skillyard.hosts.gemini.config import Config
from skillyard.hosts.shared.catalog import xml_entry
from skillyard.records.skills import Builtin

_FRAME_CHARS = 238
_BUILT_IN = (
    Builtin("skill-creator", "Built into Gemini CLI.", 113),
    Builtin("antigravity-support", "Built into Gemini CLI.", 127),
)


def catalog(config: Config) -> Catalog:
    return Catalog(xml_entry, _FRAME_CHARS, () if config.catalog_off else _BUILT_IN)

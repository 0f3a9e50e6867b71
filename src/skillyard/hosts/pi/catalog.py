"""pi's catalog. It has no budget, and no skill is built in."""

from skillyard.core.skills.policy import Catalog
from skillyard.hosts.pi.config import Config
from skillyard.hosts.shared.catalog import xml_entry

# The tags, and three sentences on how to load a skill, without the name of the tool.
_FRAME_CHARS = 310


def catalog(config: Config) -> Catalog:
    tool = "the read tool" if "read" in config.reading_tools else "bash"
    return Catalog(_entry, _FRAME_CHARS + len(tool))


def _entry(id: str, name: str, description: str, location: str) -> str:
    return xml_entry(id, _escaped(name), _escaped(description), _escaped(location))


def _escaped(text: str) -> str:
    text = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return text.replace('"', "&quot;").replace("'", "&apos;")

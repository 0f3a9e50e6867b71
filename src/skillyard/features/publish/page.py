"""The published site's front page."""

from collections.abc import Mapping, Sequence
from html import escape
from importlib.resources import files
from string import Template
from typing import Any

_CARD = """\
<li>
<h2><a href=".well-known/skills/{name}/SKILL.md">{name}</a></h2>
<span>{count} · {version}</span>
<p>{description}</p>
<code>skillyard add <i>SITE</i> --skill {name}</code>
</li>
"""
_VERSION_CHARS = 8


def page(title: str, entries: Sequence[Mapping[str, Any]]) -> str:
    """The page for these entries of the index."""
    template = Template(files(__package__).joinpath("page.html").read_text("utf-8"))
    cards = "".join(map(_card, entries))
    return template.substitute(title=escape(title), count=len(entries), cards=cards)


def _card(entry: Mapping[str, Any]) -> str:
    count = len(entry["files"])
    return _CARD.format(
        name=escape(entry["name"]),
        description=escape(entry["description"]),
        count="1 file" if count == 1 else f"{count} files",
        version=entry["version"][:_VERSION_CHARS],
    )

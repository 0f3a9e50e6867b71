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


def page(title: str, entries: Sequence[Mapping[str, Any]]) -> str:
    cards = (
        _CARD.format(
            name=escape(entry["name"]),
            description=escape(entry["description"]),
            count=f"{len(entry['files'])} file{'s' * (len(entry['files']) != 1)}",
            version=entry["version"][:8],
        )
        for entry in entries
    )
    template = Template(files(__package__).joinpath("page.html").read_text("utf-8"))
    return template.substitute(title=escape(title), count=len(entries), cards="".join(cards))

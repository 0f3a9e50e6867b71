"""An output style's file."""

import os
from typing import NamedTuple

from skillyard.errors import FileError
from skillyard.formats.tree import Map
from skillyard.hosts.claude_code import frontmatter


class Style(NamedTuple):
    name: str
    path: str
    body: str
    # Whether it asks to be used whenever its plugin is on.
    is_forced: bool


def read_style(data: bytes, path: str) -> Style:
    try:
        fields, _ = frontmatter.read_fields(data, path)
    except FileError:
        fields = Map()
    name = frontmatter.text_of(fields, "name") or os.path.basename(path).removesuffix(".md")
    is_forced = frontmatter.is_set(fields, "force-for-plugin")
    return Style(name, path, frontmatter.read_body(data).strip(), is_forced)

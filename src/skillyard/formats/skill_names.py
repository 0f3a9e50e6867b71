"""The names that the SKILL.md specification allows."""

import re

from skillyard.formats.yaml_scalars import typed

# `release-notes`: 1 to 64 lower-case letters, digits and single hyphens.
NAME = r"(?=.{1,64}$)[a-z0-9]+(?:-[a-z0-9]+)*"


def wrong_form(name: object) -> str:
    return f"`{name}` is not 1 to 64 lower-case letters, digits and single hyphens"


def tidy_name(name: str) -> str:
    return re.sub("[^a-z0-9]+", "-", name.lower())[:64].strip("-") or "my-skill"


def as_yaml(name: str) -> str:
    """Quoted where YAML would take it for a number, a date or a keyword."""
    return name if typed(name) == name else f'"{name}"'

"""The names that the SKILL.md specification allows."""

import re

# `release-notes`: 1 to 64 lower-case letters, digits and single hyphens.
NAME = r"(?=.{1,64}$)[a-z0-9]+(?:-[a-z0-9]+)*"


def tidy_name(name: str) -> str:
    return re.sub("[^a-z0-9]+", "-", name.lower())[:64].strip("-") or "my-skill"

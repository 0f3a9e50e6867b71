"""Lints the items of every kind for what the host loads, but does not treat as it would seem."""

import os
from collections.abc import Iterator

from skillyard.core.view import View
from skillyard.errors import Diagnostic


def check_items(view: View) -> Iterator[Diagnostic]:
    for file in view.registry.files:
        if "node_modules" in file.location.removeprefix(file.root.path).split(os.sep):
            problem = f"the skill `{file.id}` loads from a dependency in node_modules"
            help = "install the dependencies outside the skills folder, or disable this skill"
            yield Diagnostic("skill_in_dependency", "warning", problem, file.location, help=help)

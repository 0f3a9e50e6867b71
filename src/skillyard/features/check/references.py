"""What the texts of a set-up point at, and whether it is still there."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress

from skillyard.core.view import View
from skillyard.errors import Diagnostic, FileError
from skillyard.formats import frontmatter, markdown
from skillyard.system.environment import Environment
from skillyard.system.paths import is_within


def check_references(view: View, skills: Sequence[str]) -> Iterator[Diagnostic]:
    """In these skill files."""
    for path in skills:
        with suppress(FileError):  # The skill's own check reports it.
            text = view.environment.files.text(path)
            body = frontmatter.parse(text, path).body
            yield from _dead_links(path, text, body, view.environment)


def _dead_links(path: str, text: str, body: str, environment: Environment) -> Iterator[Diagnostic]:
    """A project's skill may link from the project's top, since that is where the agent works."""

    def is_dead(target: str) -> bool:
        bases = [os.path.dirname(path)]
        if is_within(path, environment.project) and environment.project_folder_of(path):
            bases.append(environment.project)
        return not any(environment.files.exists(os.path.join(base, target)) for base in bases)

    if "]" not in body:
        return
    # The real parser is slow, so it runs only where a quick search finds a suspect.
    prose = "".join(region.text for region in markdown.regions(body) if region.language is None)
    if not any(map(is_dead, markdown.likely_links(prose))):
        return
    lines_above = text.count("\n", 0, len(text) - len(body))
    for target, line in markdown.relative_links(body):
        if is_dead(target):
            problem = f"`{target}` does not exist"
            help = "add the file, or correct the link"
            yield Diagnostic("link_dead", "warning", problem, path, lines_above + line, help=help)

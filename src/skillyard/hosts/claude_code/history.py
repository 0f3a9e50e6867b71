"""Reads Claude Code's use counts."""

import os

from skillyard.hosts.claude_code.layout import Layout, slug
from skillyard.records.history import History, Load
from skillyard.system.environment import Environment


def read_history(environment: Environment) -> History:
    layout = Layout(environment)
    project = environment.project
    slugs = environment.files.names(os.path.join(layout.user_folder, "projects"))
    folders = {project if name.startswith(slug(project)) else name for name in slugs}
    # These counts outlive the transcripts, but do not say in which project a load was.
    loads = [
        Load(id, project, usage.last_used_seconds, usage.times)
        for id, usage in layout.usage.items()
    ]
    return History(folders, loads)

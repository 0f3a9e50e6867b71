"""The files that take a rule in OpenCode v1."""

from skillyard.core.host import Host
from skillyard.hosts.opencode.editor import OpenCodeEditor
from skillyard.hosts.opencode_v1.layout import Layout


class V1Editor(OpenCodeEditor):
    def __init__(self, host: Host, layout: Layout) -> None:
        super().__init__(host.id, layout.environment, layout.global_files, layout.json_names)
        self.restart_note = f"a running {host.title} keeps its old rules until it is restarted"

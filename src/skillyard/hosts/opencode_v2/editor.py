"""The files that take a rule in OpenCode v2."""

import os

from skillyard.hosts.opencode.editor import OpenCodeEditor
from skillyard.hosts.opencode_v2.layout import JSON_NAMES, Layout
from skillyard.system.environment import Environment


class V2Editor(OpenCodeEditor):
    def __init__(self, environment: Environment) -> None:
        folder = Layout(environment).global_folder
        global_files = [os.path.join(folder, name) for name in JSON_NAMES]
        super().__init__("opencode-v2", environment, global_files, JSON_NAMES)

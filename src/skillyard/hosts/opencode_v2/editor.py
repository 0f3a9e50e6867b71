"""The files that take a rule in OpenCode v2, and the spelling that the rule gets."""

import os
from collections.abc import Sequence

from skillyard.core.config.owned_rules import Slot, top_keys
from skillyard.hosts.installed import programs
from skillyard.hosts.opencode.editor import OpenCodeEditor, native_slot, shared_slots
from skillyard.hosts.opencode_v2.layout import JSON_NAMES, Layout
from skillyard.records.editing import Draft
from skillyard.records.rules import Effect
from skillyard.system.environment import Environment

_V1_KEYS = {"permission", "tools", "agent", "mode", "command", "provider", "plugin"}


class V2Editor(OpenCodeEditor):
    def __init__(self, environment: Environment) -> None:
        folder = Layout(environment).global_folder
        global_files = [os.path.join(folder, name) for name in JSON_NAMES]
        super().__init__("opencode-v2", environment, global_files, JSON_NAMES)

    def slots(self, draft: Draft, drafts: Sequence[Draft], id: str, effect: Effect) -> list[Slot]:
        """`permissions` stops v1 from starting, so that key is added only where v1 has no part."""
        native = [native_slot(id, effect)]
        shared = shared_slots(id, effect)
        if "permissions" in top_keys(draft):
            return shared + native if self._may_have_v1() else native
        is_v1_shaped = any(top_keys(other) & _V1_KEYS for other in drafts)
        return shared if is_v1_shaped or self._may_have_v1() else native

    def _may_have_v1(self) -> bool:
        files = self.environment.files
        found = list(programs(self.environment))
        if any(program.host in (None, "opencode-v1", "v3code") for program in found):
            return True
        # The install script puts the program here, which is not on every process's PATH.
        usual = files.realpath(os.path.join(self.environment.home, ".opencode", "bin", "opencode"))
        return files.exists(usual) and usual not in (files.realpath(p.path) for p in found)

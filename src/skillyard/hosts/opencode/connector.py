"""The plugin file that gives OpenCode Skillyard's tools. One file serves both versions."""

import json
import os

from skillyard.errors import FileError, Place
from skillyard.hosts.opencode.plugins import OUR_PLUGIN
from skillyard.records.editing import Connection, Draft
from skillyard.system.files import DISK, Files

_TEMPLATE = os.path.join(os.path.dirname(__file__), "plugin.js")


class PluginConnector:
    """`v1_host` is the id under which the plugin calls Skillyard when it runs inside v1."""

    owns_file = True
    can_replace_catalog = True

    def __init__(self, global_folder: str, v1_host: str, files: Files) -> None:
        self.path = os.path.join(global_folder, OUR_PLUGIN)
        self._v1_host = v1_host
        self._files = files

    def is_searching(self) -> bool:
        if not self._files.is_file(self.path):
            return False
        text = self._files.text(self.path)
        before_settings = _template().partition("__SETTINGS__")[0].rpartition("\n")[2]
        try:
            settings, _ = json.JSONDecoder().raw_decode(text.partition(before_settings)[2])
        except ValueError:
            return False
        return isinstance(settings, dict) and bool(settings.get("is_searching"))

    def connected(self, draft: Draft, connection: Connection) -> Draft:
        _require_ours(draft)
        settings = json.dumps({**connection._asdict(), "v1Host": self._v1_host}, indent=2)
        return Draft(draft.path, _template().replace("__SETTINGS__", settings), {})

    def disconnected(self, draft: Draft) -> Draft:
        _require_ours(draft)
        return Draft(draft.path, None, {})

    def redacted(self, draft: Draft) -> str | None:
        return draft.text


def _template() -> str:
    return DISK.text(_TEMPLATE)


def _require_ours(draft: Draft) -> None:
    # Every version of the file starts with the same clause.
    first_clause = _template().partition(",")[0]
    if draft.text is not None and not draft.text.startswith(first_clause):
        problem = "Skillyard did not write this file, so it is left as it is"
        raise FileError("not_ours", problem, Place(draft.path), "rename it, then try again")

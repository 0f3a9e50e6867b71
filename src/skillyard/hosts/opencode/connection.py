"""The plugin file that gives OpenCode Skillyard's tools."""

import json
import os

from skillyard.errors import FileError, Place
from skillyard.records.control import Connection, Draft
from skillyard.system.files import read_text


def plugin_draft(draft: Draft, v1_host: str, link: Connection | None) -> Draft:
    """The plugin as it should be; absent when there is no `link`."""
    path, current, _ = draft
    template = read_text(os.path.join(os.path.dirname(__file__), "plugin.js"))
    if current is not None and not current.startswith(template.partition(",")[0]):
        problem = "Skillyard did not write this file, so it is left as it is"
        raise FileError("not_ours", problem, Place(path), "rename it, then try again")
    if link is None:
        return Draft(path, None, {})
    settings = json.dumps({**link._asdict(), "v1Host": v1_host}, indent=2)
    return Draft(path, template.replace("__SETTINGS__", settings), {})

"""The values that Claude Code puts in a template for `${CLAUDE_SKILL_DIR}` and its like."""

import json
import os
import re
from collections.abc import Iterator
from functools import reduce

from skillyard.core.templates import Argument
from skillyard.errors import Diagnostic, Place
from skillyard.formats.loose_yaml import scalar_text
from skillyard.formats.tree import Map, merged
from skillyard.hosts.claude_code.config import Config
from skillyard.hosts.claude_code.layout import with_slashes
from skillyard.hosts.claude_code.manifest import Bundle
from skillyard.hosts.shared.lenient_json import as_object
from skillyard.records.skills import SKILL_FILE

_VARIABLE = r"\$\{(CLAUDE_[A-Z_]+|user_config\.[^{}]+)\}"
_OPTION = "user_config."
_SET_BY_SESSION = ("CLAUDE_SESSION_ID", "CLAUDE_EFFORT")
_MEANS_NOTHING_TO_SHELL = r"[\w@%+=:,./-]*"


class Variables:
    """A variable without a value stays as it is written. `notes` names those of a session."""

    def __init__(self, place: Place, config: Config, fields: Map, bundle: Bundle | None) -> None:
        self.notes: list[Diagnostic] = []
        self._bundle = bundle
        self._place = place
        self._config = config
        self._fields = fields

    def in_prose(self, text: str) -> str:
        parts = self._split(text)
        return "".join(part if isinstance(part, str) else part.value for part in parts)

    def in_script(self, text: str) -> Iterator[str | Argument]:
        """Trust does not cover a folder's name, so a name that a shell could act on is data."""
        for part in self._split(text):
            if isinstance(part, Argument) and re.fullmatch(_MEANS_NOTHING_TO_SHELL, part.value):
                yield part.value
            else:
                yield part

    def _split(self, text: str) -> Iterator[str | Argument]:
        for index, part in enumerate(re.split(_VARIABLE, text)):
            if index % 2 == 0:
                yield part
            elif (value := self._value(part)) is not None:
                yield Argument(value, is_one_word=True)
            else:
                yield self._unfilled(part)

    def _value(self, name: str) -> str | None:
        layout = self._config.layout
        folder, file = os.path.split(self._place.path or "")
        if name.startswith(_OPTION):
            return self._option(name.removeprefix(_OPTION))
        if name == "CLAUDE_PLUGIN_ROOT":
            root = self._bundle.folder if self._bundle else None
            return with_slashes(root) if root else None
        if name == "CLAUDE_PLUGIN_DATA" and self._bundle:
            own = re.sub(r"[^a-zA-Z0-9_-]", "-", self._bundle.id)
            return with_slashes(os.path.join(self._config.plugins_folder, "data", own))
        if name == "CLAUDE_SKILL_DIR" and file == SKILL_FILE:
            return with_slashes(folder)
        if name == "CLAUDE_EFFORT":
            return scalar_text(self._fields.get("effort"))
        return layout.environment.cwd if name == "CLAUDE_PROJECT_DIR" else None

    def _unfilled(self, name: str) -> str:
        written = f"${{{name}}}"
        if name in _SET_BY_SESSION:
            problem = f"only a running session knows `{written}`; it stays as it is written"
            self.notes.append(Diagnostic("not_evaluated", "info", problem, *self._place))
        return written

    def _option(self, key: str) -> str | None:
        """What the user chose for one of a plugin's options, or else its default."""
        if self._bundle is None:
            return None
        declared = as_object(as_object(self._bundle.declared.get("userConfig")).get(key))
        if declared.get("sensitive"):
            return f"[sensitive option '{key}' not available in skill content]"
        # A project has no say in these.
        own = (layer.settings for layer in self._config.layers if not layer.project_folder)
        settings = reduce(merged, own, Map()).section("pluginConfigs")
        chosen = settings.section(self._bundle.id).section("options")
        value = chosen.get(key, declared.get("default"))
        if isinstance(value, list):
            return ",".join(map(str, value))
        return value if value is None or isinstance(value, str) else json.dumps(value)

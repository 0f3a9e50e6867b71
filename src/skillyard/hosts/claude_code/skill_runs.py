"""What Claude Code runs when it loads a skill: its shell blocks and its hooks."""

import os
import re
from collections.abc import Iterator

from skillyard.errors import FileError, Place
from skillyard.formats.template import SHELL_BLOCK
from skillyard.hosts.claude_code.items import declarations, runnable_fields
from skillyard.hosts.claude_code.layout import MANIFEST_FOLDER
from skillyard.hosts.claude_code.shell_blocks import FENCED_SHELL_BLOCK
from skillyard.hosts.claude_code.template import further_runs
from skillyard.records.items import Run
from skillyard.system.environment import Environment
from skillyard.system.paths import ancestors

# The `!` must start a word or the body, so console.log(`Done!`) opens no block.
_INLINE_SHELL_BLOCK = rf"(?:(?<!\S)|(?<=---)){SHELL_BLOCK}"


def skill_runs(path: str, environment: Environment) -> list[Run]:
    try:
        data = environment.files.read(path)
        fields = runnable_fields(data, path)
    except FileError:
        return []
    text = data.decode(errors="replace")
    folder = os.path.dirname(path)
    # The second is for `${CLAUDE_SKILL_DIR}`, and the third for `${CLAUDE_PLUGIN_ROOT}`.
    folders = (environment.project, folder, *_plugin_folders(folder, environment))
    scripts = [*re.findall(_INLINE_SHELL_BLOCK, text), *re.findall(FENCED_SHELL_BLOCK, text)]
    runs = [Run("shell block", script, Place(path), script, script, folders) for script in scripts]
    runs += further_runs(data, path, scripts, folders, environment)
    declared = declarations(environment, None, plugin_folder=folder, path=path)
    return runs + [run for hook in declared.hooks(fields.section("hooks")) for run in hook.runs]


def _plugin_folders(folder: str, environment: Environment) -> Iterator[str]:
    for above in ancestors(folder, environment.project):
        if environment.files.is_folder(os.path.join(above, MANIFEST_FOLDER)):
            yield above

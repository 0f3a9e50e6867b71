"""Finds the hooks and MCP servers whose script is missing. The PATH is not searched."""

import os
import re
import shlex
from collections.abc import Iterable, Iterator

from skillyard.errors import Diagnostic
from skillyard.features.check.ignored_paths import ignored_paths
from skillyard.formats.regex import any_of
from skillyard.formats.tree import Map, shown
from skillyard.records.items import Item
from skillyard.system.environment import Environment
from skillyard.system.paths import ancestors, is_within

_RUNNER = r"(?:ba|z)?sh|node|bun|deno|tsx|ts-node|python[\d.]*|ruby|perl|php|pwsh|powershell|uv|npx"
# The words between a runner and its script that change neither the folder nor what is run.
_PLAIN_OPTION = r"run|-[uyeBA]|--(?:script|quiet|no-project|allow-\w+)|-File|-NoProfile"
_ASSIGNMENT = r"[A-Za-z_]\w*=.*"
_SCRIPT_ENDING = r".*\.(?:sh|bash|zsh|[cm]?[jt]s|py|rb|pl|php|ps1)"
_TOP_OF_CHECKOUT = "$(git rev-parse --show-toplevel)"
# What hosts put before a path for the folder of the project or of the plugin.
_OWN_FOLDER = any_of(
    r"\$\w*(?:PROJECT_DIR|PLUGIN_ROOT)/",
    r"\$\{(?:\w*(?:PROJECT_DIR|PLUGIN_ROOT)(?::-\.)?|extensionPath)\}/",
)
_HOME = r"(?:~|\$HOME|\$\{HOME\})/"
_PLAIN_PATH = r"[\w./ -]+"
_MADE_BY_A_BUILD = {"node_modules", ".venv", "venv", "dist", "build", "target", "vendor"}


def check_scripts(items: Iterable[Item], environment: Environment) -> Iterator[Diagnostic]:
    missing = []
    for item in items:
        script = _script_of(shown(item.runs[0].command or ""))
        paths = _places(script, item, environment) if script else []
        if paths and not any(_may_exist(path, environment) for path in paths):
            missing.append((item, script, paths))
    ignored = ignored_paths([path for _, _, paths in missing for path in paths], environment)
    for item, script, paths in missing:
        if ignored.isdisjoint(paths):
            if item.kind == "hook":
                code = "script_missing"
                subject = "this hook fails"
            else:
                code = "server_cannot_start"
                subject = f"the MCP server `{item.id}` cannot start"
            problem = f"{subject}: `{script}` does not exist"
            help = "correct the path, or add the script"
            yield Diagnostic(code, "warning", problem, *item.place, help)


def _script_of(command: str) -> str | None:
    """The file that a line of shell starts with running. With `||`, it allows for a failure."""
    if "||" in command:
        return None
    lexer = shlex.shlex(command.replace(_TOP_OF_CHECKOUT, "${PROJECT_DIR}"), None, True, True)
    lexer.whitespace_split = True
    has_runner = False
    try:
        for word in lexer:
            if re.fullmatch(_RUNNER, os.path.basename(word)):
                has_runner = True
            elif not re.fullmatch(_PLAIN_OPTION if has_runner else _ASSIGNMENT, word):
                is_script = re.fullmatch(_SCRIPT_ENDING, word) if has_runner else "/" in word
                # A package such as `mcp.js` is run by its bare name too.
                is_package = "/" not in word and re.match(r"npx|bun|uv", command)
                # In a Windows path, the lexer has taken the backslashes for escapes.
                return word if is_script and not is_package and "\\" not in command else None
    except ValueError:
        pass  # An open quote leaves no telling what it runs.
    return None


def _places(script: str, item: Item, environment: Environment) -> list[str]:
    """Each path that the script could have. None, if that depends on the machine or the session."""
    run = item.runs[0]
    is_users_own = not (item.project_folder or item.plugin)
    if home := re.match(_HOME, script):
        name = script[home.end() :]
        folders = [environment.home] if is_users_own else []
    elif os.path.isabs(script):
        name = script
        folders = [os.sep] if is_users_own else []
    else:
        name = re.sub(f"^{_OWN_FOLDER}", "", script)
        folders = [environment.cwd, environment.project, *run.folders]
        cwd = run.definition.get("cwd") if isinstance(run.definition, Map) else None
        if isinstance(cwd, str):
            folders.append(environment.resolve(cwd, item.project_folder))
        is_known = not isinstance(cwd, str) or re.fullmatch(_PLAIN_PATH, shown(cwd))
        is_local = all(is_within(folder, environment.project) for folder in folders)
        is_plugins = item.plugin and name != script
        if is_users_own or name.startswith("../") or not (is_known and (is_local or is_plugins)):
            return []
    if not (re.fullmatch(_PLAIN_PATH, name) and _MADE_BY_A_BUILD.isdisjoint(name.split("/"))):
        return []
    return list(dict.fromkeys(os.path.normpath(os.path.join(each, name)) for each in folders))


def _may_exist(path: str, environment: Environment) -> bool:
    """An empty folder may be a submodule that was not fetched."""
    files = environment.files
    if files.exists(path) or files.exists(f"{path}.exe"):
        return True
    nearest = next(filter(files.is_folder, ancestors(os.path.dirname(path))), os.sep)
    has_submodules = files.exists(os.path.join(environment.project, ".gitmodules"))
    return has_submodules and not files.names(nearest)

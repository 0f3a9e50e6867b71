"""Says why a host does not read a skill's file where it lies."""

import os

from skillyard.core.view import View
from skillyard.errors import Diagnostic
from skillyard.records.items import Item
from skillyard.records.skills import SKILL_FILE, Root
from skillyard.system.environment import Environment
from skillyard.system.ignoring import Ignoring
from skillyard.system.paths import is_within


def why_unread(view: View, path: str, holder: Root | Item | None) -> Diagnostic:
    """`holder` is the plugin, or the plugin's root, in which the file was found."""
    if isinstance(holder, Item):
        return _why_unread_in_plugin(holder, path)
    if holder:
        return _why_unread_in(holder, path)
    holding = [root for root in view.setup.skills.roots if is_within(path, root.path)]
    if holding:
        return _why_unread_in(min(holding, key=lambda root: bool(root.off)), path)
    return _why_folder_unread(view, path)


def _why_unread_in_plugin(plugin: Item, path: str) -> Diagnostic:
    cause = plugin.offer.cause
    if cause and plugin.offer.effect == "deny":
        return _plugin_off(plugin.id, str(cause), path)
    return _not_listed(plugin.id, path)


def _not_listed(plugin: str, path: str) -> Diagnostic:
    problem = f"it lies in the plugin `{plugin}`, but is not among the skills that load from it"
    help = f"install a plugin that lists it, or run `skillyard add {os.path.dirname(path)}`"
    return Diagnostic("folder_not_read", "error", problem, path, help=help)


def _plugin_off(id: str, reason: str, path: str) -> Diagnostic:
    problem = f"its plugin `{id}` is off: {reason}"
    return Diagnostic("root_off", "error", problem, path, help=f"see `skillyard inspect {id}`")


def _why_unread_in(root: Root, path: str) -> Diagnostic:
    if root.off and root.owner:
        return _plugin_off(root.owner.id, root.off, path)
    if root.off:
        problem = f"{root.path} is not read: {root.off}"
        return Diagnostic("root_off", "error", problem, path, help="change that, or move the skill")
    if os.path.basename(path) != SKILL_FILE:
        problem = f"the host reads only a file named exactly {SKILL_FILE}"
        help = f"save it as {SKILL_FILE} in a folder of its own"
        return Diagnostic("file_name", "error", problem, path, help=help)
    if root.owner:
        return _not_listed(root.owner.id, path)
    problem = "the host does not enter a folder on the way"
    return Diagnostic("folder_skipped", "error", problem, path, help=f"move it into {root.path}")


def _why_folder_unread(view: View, path: str) -> Diagnostic:
    environment = view.environment
    roots = [root for root in view.setup.skills.roots if _is_usual(root)]
    problem = f"{view.host.title} does not read this folder"
    help = f"move the skill's folder into {_best_root(roots, environment).path}"
    is_users_own = not environment.project_folder_of(path)
    if is_within(path, environment.skills_folder(globally=is_users_own)):
        help = f"run `skillyard sync`, or {help}"
    start = _start_folder(path, roots, environment.cwd)
    if start is None or start == environment.real_home:
        return Diagnostic("folder_not_read", "error", problem, path, help=help)
    help = f"start it in {start}, or {help}"
    if _is_nested_root(view, path, start):
        return _why_not_yet(view, path, start, help)
    problem = _why_out_of_reach(view, start, roots)
    return Diagnostic("folder_not_read", "error", problem, path, help=help)


def _is_usual(root: Root) -> bool:
    return not (root.off or root.named_by or root.owner or root.scan.every_file)


def _best_root(roots: list[Root], environment: Environment) -> Root:
    """The project's before the user's, the shared folder first, and `skills` before `skill`."""
    near = [root for root in roots if root.project_folder in (environment.project, environment.cwd)]
    return max(near or roots, key=lambda root: (".agents" in root.path, root.path.endswith("s")))


def _start_folder(path: str, roots: list[Root], cwd: str) -> str | None:
    """The folder in which the host would have to start to see `path`."""
    for root in roots:
        start, found, _ = path.partition(root.path.removeprefix(cwd) + os.sep)
        if root.project_folder == cwd and found:
            return start or os.sep
    return None


def _is_nested_root(view: View, path: str, start: str) -> bool:
    name = view.setup.skills.nested_root
    if name is None or not is_within(start, view.environment.cwd):
        return False
    root = os.path.normpath(os.path.join(start, name))
    return os.path.basename(path) == SKILL_FILE and os.path.dirname(os.path.dirname(path)) == root


def _why_not_yet(view: View, path: str, start: str, help: str) -> Diagnostic:
    if Ignoring(view.environment, needs_repository=True).among({start: [start]}, None):
        problem = f"it is below the working folder, and git ignores {start}"
        return Diagnostic("folder_not_read", "error", problem, path, help=help)
    problem = f"{view.host.title} adds this skill once a file in {start} is read"
    return Diagnostic("arrives_later", "info", problem, path, help=f"to have it at once, {help}")


def _why_out_of_reach(view: View, start: str, roots: list[Root]) -> str:
    cwd = view.environment.cwd
    title = view.host.title
    if is_within(start, cwd):
        return f"it is below the working folder, where {title} does not look"
    if not is_within(cwd, start):
        return f"it is neither in the working folder nor above it, so {title} does not see it"
    searched = (root.project_folder for root in roots if root.project_folder)
    highest = min((folder for folder in searched if is_within(cwd, folder)), key=len)
    if highest == view.environment.worktree:
        return f"it is above the git root, {highest}, and {title} looks no higher"
    return f"it is above {highest}, and {title} looks no higher"

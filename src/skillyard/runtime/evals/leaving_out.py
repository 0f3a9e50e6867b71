"""Keeps a skill from a baseline run, where leaving it out of the disposable project is not enough.

The user's own skills and those of plugins are found from any folder. No file of theirs is changed.
"""

from skillyard.errors import SkillyardError
from skillyard.features.switch.switching import disable
from skillyard.records.running import ChoosesSkills
from skillyard.system.files import DISK
from skillyard.system.overlay import Overlay
from skillyard.workspace import Workspace


class _LiveOverlay(Overlay):
    """Remembers no real path: the model may make a link, and rules must see where it leads."""

    def realpath(self, path: str) -> str:
        return DISK.realpath(path)


def hide(workspace: Workspace, id: str) -> None:
    """For Skillyard's own agent, which then reads the set-up as if the skill were not there."""
    if locations := _copies(workspace, id):
        environment = workspace.environment
        gone = dict.fromkeys(map(environment.files.realpath, locations))
        workspace.environment = environment._replace(files=_LiveOverlay(environment.files, gone))
        workspace.refresh()


def switch_off(workspace: Workspace, id: str, state_folder: str) -> list[str]:
    """For the real host: by the options that this gives, or by a switch in the project."""
    locations = _copies(workspace, id)
    if not locations:
        return []
    runner = workspace.host.runner(workspace.environment)
    if isinstance(runner, ChoosesSkills):
        others = (skill for skill in workspace.skills() if skill.id != id and not skill.builtin)
        kept = [skill.location for skill in others if skill.effect != "deny"]
        return runner.skill_options(kept, locations)
    # The record of the switch is as disposable as the project.
    variables = {**workspace.environment.variables, "XDG_STATE_HOME": state_folder}
    cwd = workspace.environment.cwd
    scratch = Workspace(cwd, host=workspace.host.id, env=variables, trust=True, offline=True)
    try:
        disable(scratch, id, kind="skill", project=True, verify=False)
    except SkillyardError as error:
        message = f"{workspace.host.title} cannot be run without `{id}` ({error})"
        raise SkillyardError(f"{message}; use --runner builtin", code=error.code) from None
    workspace.refresh()
    return []


def _copies(workspace: Workspace, id: str) -> list[str]:
    return [file.location for file in workspace.view.registry.files if file.id == id]

"""Where shared things go, as the hosts' editors say."""

from skillyard.hosts import CHECKED_HOSTS, LOCK_HOST, get_host
from skillyard.records.items import Kind
from skillyard.system.environment import Environment


def mirror_folders(environment: Environment, *, globally: bool) -> list[str]:
    """The skills folders of the hosts that do not read the shared one. `sync` fills them."""
    editors = (get_host(id).editor(environment) for id in CHECKED_HOSTS)
    folders = dict.fromkeys(editor.folder("skill", globally=globally) for editor in editors)
    return [f for f in folders if f and f != environment.skills_folder(globally)]


def locked_folder(kind: Kind, environment: Environment, *, globally: bool) -> str:
    """Where an item of this kind that the lock names belongs."""
    folder = get_host(LOCK_HOST).editor(environment).folder(kind, globally=globally)
    assert folder, f"a lock holds no {kind}"
    return folder

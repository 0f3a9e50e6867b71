"""Whether a skill would still reach the model with new text."""

from collections.abc import Iterable

from skillyard.core.host import Host
from skillyard.core.view import View
from skillyard.errors import Diagnostic, FileError
from skillyard.formats.bundle import File
from skillyard.system.environment import Environment


class LoadCheck:
    """The preview would refuse the whole change over one such skill. This holds back that one."""

    def __init__(self, hosts: Iterable[Host], environment: Environment) -> None:
        self._views = [View(host, environment) for host in dict.fromkeys(hosts)]

    def breakage(
        self, key: str, path: str, old: File | None, new: File | None
    ) -> Diagnostic | None:
        """Why a host that loads `old` at this path would not load `new`."""
        if old is None or new is None:
            return None
        for view in self._views:
            if _fault(view, old, path) is None and (fault := _fault(view, new, path)):
                problem = (
                    f"`{key}` is left as it is: {view.host.title} would not load "
                    f"the other version, in which {fault}"
                )
                return Diagnostic("would_not_load", "error", problem, path)
        return None

    def fault_in_all(self, path: str, file: File) -> str | None:
        """Why none of the hosts would load this text."""
        faults = [_fault(view, file, path) for view in self._views]
        return faults[0] if all(faults) else None


def _fault(view: View, file: File, path: str) -> str | None:
    try:
        header = view.unchecked_setup.skills.read_header(file.data, path)
    except FileError as error:
        return error.message
    if header.fault:
        return header.fault.message
    return "there is no description" if header.description is None else None

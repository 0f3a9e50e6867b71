"""Environment variables as Windows has them: `Path` and `PATH` are one."""

from collections.abc import Iterator, Mapping

# Without this, cmd.exe looks in the working folder before PATH. npm's launchers, such as a host's
# `.cmd`, start a bare `node`, which an untrusted project could then supply.
_NOT_FROM_THE_WORKING_FOLDER = {"NODEFAULTCURRENTDIRECTORYINEXEPATH": "1"}


class WindowsVariables(Mapping[str, str]):
    def __init__(self, variables: Mapping[str, str]) -> None:
        self._values = {name.upper(): value for name, value in variables.items()}
        self._values |= _NOT_FROM_THE_WORKING_FOLDER

    def __getitem__(self, name: str) -> str:
        return self._values[name.upper()]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

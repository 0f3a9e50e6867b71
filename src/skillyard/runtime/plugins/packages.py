"""Installs plugins that are named by their npm package, into Skillyard's cache."""

import os
from hashlib import sha256

from skillyard.formats.urls import without_secrets
from skillyard.runtime.plugins.failures import PluginError
from skillyard.system.environment import Environment
from skillyard.system.locking import locked
from skillyard.system.processes import run
from skillyard.system.writing import replace_file


def installed_package(specifier: str, environment: Environment) -> str:
    """A folder whose `package.json` has this package as its one dependency."""
    name = without_secrets(specifier)
    key = sha256(specifier.encode()).hexdigest()[:16]
    folder = os.path.join(environment.own_folder("CACHE"), "npm", key)
    marker = os.path.join(folder, "finished")  # An install that was cut short has none.
    with locked(f"{folder}.lock"):
        if not os.path.exists(marker):
            # The installer would take a leading dash for an option.
            if specifier.startswith("-") or environment.is_offline:
                raise PluginError(name, "is not installed, and cannot be fetched")
            replace_file(os.path.join(folder, "package.json"), b"{}")
            _install(specifier, name, folder, environment)
            replace_file(marker, b"")
    return folder


def _install(specifier: str, name: str, folder: str, environment: Environment) -> None:
    installers = [
        [npm, "install", "--no-audit", "--no-fund"] for npm in environment.programs("npm")
    ]
    installers += [[bun, "add"] for bun in environment.programs("bun")]
    if not installers:
        raise PluginError(name, "is an npm package", "install npm or Bun")
    command = [*installers[0], "--ignore-scripts", specifier]
    result = run(command, folder, environment.variables, seconds=300)
    if result.status or result.stopped:
        raise PluginError(name, f"could not be installed: {without_secrets(result.complaint)}")

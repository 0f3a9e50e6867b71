"""A throwaway likeness of a host's folder, so that the host writes there and not in the user's."""

import glob
import os
import shutil
import stat
import sys
from collections.abc import Sequence
from contextlib import suppress
from fnmatch import fnmatchcase

from skillyard.system.environment import Environment


def mirror(
    source: str,
    target: str,
    *,
    left_out: Sequence[str] = (),
    kept: Sequence[str] = (),
    copied: Sequence[str] = (),
) -> str:
    """Copy the files of `source` and link its folders, apart from the names that are `left_out`.

    `kept` are paths to carry over from below those, and `copied` are folders to copy whole,
    because the host writes in them. All three are globs.
    """
    os.makedirs(target, exist_ok=True)
    for name in _matching(source, ["*", ".*"]):
        if not any(fnmatchcase(name, pattern) for pattern in [*left_out, *copied]):
            carry(os.path.join(source, name), os.path.join(target, name))
    for name in _matching(source, kept):
        carry(os.path.join(source, name), os.path.join(target, name))
    for name in _matching(source, copied):
        _copy_folder(os.path.join(source, name), os.path.join(target, name))
    return target


def without_folder(environment: Environment, kind: str, name: str, target: str) -> dict[str, str]:
    """The variable that moves an XDG folder, in which all but `name` stays within reach."""
    source = environment.xdg_folder(kind)
    target = os.path.join(target, kind.lower())
    os.makedirs(target)
    for folder in _matching(source, ["*", ".*"]):
        if folder != name and os.path.isdir(os.path.join(source, folder)):
            _link(os.path.join(source, folder), os.path.join(target, folder))
    return {f"XDG_{kind}_HOME": target}


def carry(source: str, target: str) -> None:
    """Link a folder, or copy a file. What the host could not read either is passed over."""
    os.makedirs(os.path.dirname(target), exist_ok=True)
    if os.path.isdir(source):
        _link(source, target)
    elif os.path.isfile(source):
        with suppress(PermissionError, FileNotFoundError):
            shutil.copy(source, target)
            # A read-only config, as Nix makes them, must not keep the host from writing its copy.
            os.chmod(target, os.stat(target).st_mode | stat.S_IWUSR)


def _matching(folder: str, patterns: Sequence[str]) -> list[str]:
    return [name for pattern in patterns for name in glob.glob(pattern, root_dir=folder)]


def _copy_folder(source: str, target: str) -> None:
    if os.path.isdir(source):
        shutil.copytree(source, target, symlinks=True)


def _link(source: str, target: str) -> None:
    if sys.platform == "win32":
        import _winapi

        # Unlike a symbolic link, a junction needs no privilege.
        _winapi.CreateJunction(source, target)
    else:
        os.symlink(source, target)

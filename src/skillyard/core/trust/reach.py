"""Lists what a project could run or reach, with a digest that changes when that does."""

import json
import os
import sys
from collections.abc import Iterable, Iterator
from hashlib import sha256

from skillyard.core.code import loaded_code, named_code
from skillyard.core.eval_files import shell_checks
from skillyard.core.inventory import Inventory
from skillyard.core.trust.sources import foreign_sources
from skillyard.core.view import View
from skillyard.errors import FileError
from skillyard.formats.tree import to_plain
from skillyard.records.items import Run
from skillyard.records.skills import SkillFile
from skillyard.records.trust import Reach
from skillyard.system.environment import Environment
from skillyard.system.files import Files
from skillyard.system.paths import is_within
from skillyard.system.stamps import last_change
from skillyard.system.walk import files_below

# In the trust list's format, the digest of these is made from their definition alone.
_WITHOUT_CODE = ("shell block", "url", "outside file")
_COVERS_PROJECT = " (too much to follow, so a change to any file in the project ends trust)"


def project_reach(view: View) -> list[Reach]:
    found = (_reach(run, view.environment) for run in _project_runs(view))
    return list({reach.digest: reach for reach in found}.values())


def _project_runs(view: View) -> Iterator[Run]:
    inventory = Inventory(view, is_local=True)
    for item in inventory.items():
        if item.project_folder:
            yield from inventory.runs(item)
            if isinstance(item.record, SkillFile):
                yield from shell_checks(item.record.location, view.environment.files)
    yield from foreign_sources(view.environment)


def _reach(run: Run, environment: Environment) -> Reach:
    named = named_code(run, environment)
    starts = [run.code] if run.code else []
    for path in named.files:
        if environment.project_folder_of(path) or any(is_within(path, f) for f in run.folders):
            starts.append(path)
    found = [loaded_code(start, environment) for start in starts]
    code = [_digests(loaded.files, environment.files) for loaded in found]
    name = run.name
    if not (named.is_whole and all(loaded.is_whole for loaded in found)):
        # Any file may be the one that the search did not get to.
        code.append(_digests(_every_file(run, environment), environment.files))
        name += _COVERS_PROJECT
    content = to_plain(run.definition)
    if code or run.kind not in _WITHOUT_CODE:
        content = [content, code]
    # TOML has dates, which JSON lacks.
    text = json.dumps([run.kind, run.name, content], default=str)
    return Reach(run.kind, name, run.place.path, sha256(text.encode()).hexdigest())


def _every_file(run: Run, environment: Environment) -> Iterator[str]:
    """The project's files, and those of any other folder that the run works in."""
    yield from files_below(environment.project, environment.files)
    for folder in dict.fromkeys(run.folders):
        # A server may work in `~` or `/`, which are not the project's.
        holds_home = is_within(environment.real_home, environment.files.realpath(folder))
        if not (holds_home or folder == environment.project):
            yield from files_below(folder, environment.files)


def _digests(paths: Iterable[str], files: Files) -> dict[str, str]:
    return {path: sha256(_content(path, files)).hexdigest() for path in paths}


def _content(path: str, files: Files) -> bytes:
    """The file's bytes, or else something that changes whenever they do."""
    try:
        return files.read(path)
    except FileError:
        if files.differs_from_disk(path):
            return files.read(path, limit=sys.maxsize)
    # Too large or not readable. Any change to it shows in its status.
    status = os.stat(path)
    return f"{status.st_ino} {status.st_size} {last_change(status)}".encode()

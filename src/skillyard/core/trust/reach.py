"""Lists what a project could run or reach, with a digest that changes when that does."""

import json
import os
from collections.abc import Iterator
from hashlib import sha256

from skillyard.core.code import loaded_files, named_code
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
from skillyard.system.paths import is_within

# In the trust list's format, the digest of these is made from their definition alone.
_WITHOUT_CODE = ("shell block", "url", "outside file")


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
    starts = [run.code] if run.code else []
    for path in named_code(run, environment).files:
        if environment.project_folder_of(path) or any(is_within(path, f) for f in run.folders):
            starts.append(path)
    code = [_digests(start, environment) for start in starts]
    content = to_plain(run.definition)
    if code or run.kind not in _WITHOUT_CODE:
        content = [content, code]
    # TOML has dates, which JSON lacks.
    text = json.dumps([run.kind, run.name, content], default=str)
    return Reach(run.kind, run.name, run.place.path, sha256(text.encode()).hexdigest())


def _digests(start: str, environment: Environment) -> dict[str, str]:
    digests = {}
    for path in loaded_files(start, environment):
        try:
            data = environment.files.read(path)
        except FileError:
            # Too large or not readable. Any change to it shows in its status.
            status = os.stat(path)
            data = f"{status.st_ino} {status.st_size} {status.st_ctime_ns}".encode()
        digests[path] = sha256(data).hexdigest()
    return digests

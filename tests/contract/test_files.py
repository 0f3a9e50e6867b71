"""All reading goes through `Files`, so a set-up that is only planned reads like one on the disk."""

import base64

import pytest

from skillyard import limits
from skillyard.core.census import Census
from skillyard.core.trust.reach import project_reach
from skillyard.core.view import View
from skillyard.errors import ConfigError
from skillyard.hosts import get_host
from skillyard.system.environment import Environment
from skillyard.system.files import DISK
from skillyard.system.overlay import Overlay
from tests.contract.ways import WAYS, pairs
from tests.hosts.case import HOST_IDS, name_of, recorded_cases, replaced
from tests.support.site import Site

PLAIN_CASES = [c for c in recorded_cases() if not c.get("symlinks") and "://" not in str(c)]


def reading(host, environment):
    view = View(get_host(host), environment)
    try:
        agents = view.agents
    except ConfigError as error:
        return error.diagnostics
    return {
        "skills": {agent: view.listing(agent).all() for agent in agents},
        "bodies": [view.skill_body(file.location) for file in view.registry.files],
        "items": Census(view, view.default_agent).rows,
        "instructions": [(file.record, file.block) for file in view.instructions.files],
        "diagnostics": [
            *view.config_diagnostics,
            *view.registry.diagnostics,
            *view.instructions.notes,
            *view.setup.warnings(),
        ],
        "reach": project_reach(view),
    }


def assert_reads_alike(site, paths):
    """Read from the disk, then delete these files and read them from an overlay."""
    environment = Environment.capture(site.cwd, site.env)
    from_disk = reading(site.host, environment)
    planned = {str(path): path.read_bytes() for path in paths}
    for path in paths:
        path.unlink()
    for folder in sorted({above for path in paths for above in path.parents}, reverse=True):
        if folder.is_relative_to(site.root) and not any(folder.iterdir()):
            folder.rmdir()
    assert reading(site.host, environment._replace(files=Overlay(DISK, planned))) == from_disk


@pytest.mark.parametrize("case", PLAIN_CASES, ids=name_of)
def test_a_recorded_case_reads_alike_from_an_overlay(tmp_path, case):
    site = Site(tmp_path, case.get("cwd", "."), HOST_IDS.get(case["host"], case["host"]))
    case = replaced(case, {"{root}": site.root.as_posix()})
    site.env |= case.get("env", {})
    site.cwd.mkdir(parents=True, exist_ok=True)
    for name in case.get("git", []):
        # The least that passes for a repository, since starting git is most of a case's time.
        site.write(f"/{name}/.git/HEAD", "ref: refs/heads/main\n")
        site.write(f"/{name}/.git/objects/.keep")
        site.write(f"/{name}/.git/refs/.keep")
    binary = {name: base64.b64decode(data) for name, data in case.get("bytes", {}).items()}
    files = case.get("files", {}) | binary
    assert_reads_alike(site, [site.write(f"/{name}", content) for name, content in files.items()])


@pytest.mark.parametrize(("host", "name"), pairs(WAYS))
def test_what_runs_reads_alike_from_an_overlay(site, host, name):
    site.host = host
    WAYS[host][name].write(site, "./tools/run.sh")
    site.write("tools/run.sh", "python3 tools/helper.py\n")
    site.write("tools/helper.py")
    assert_reads_alike(site, list(site.contents()))


def test_trust_sees_a_change_to_a_planned_file_that_is_too_large_to_read(site):
    plugin = site.write(".opencode/plugin/p.js", "import './large.js'")
    environment = Environment.capture(site.cwd, site.env)

    def reach(filler):
        planned = {str(plugin.with_name("large.js")): filler * (limits.FILE_BYTES + 1)}
        after = environment._replace(files=Overlay(DISK, planned))
        return project_reach(View(get_host("opencode-v1"), after))

    assert reach(b"a") == reach(b"a")
    assert reach(b"a") != reach(b"b")

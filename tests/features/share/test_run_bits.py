"""`install --check` and run bits, which Windows lacks."""

import pytest

from tests.features.share.conftest import clone, commit

SCRIPT = ".agents/skills/a/run.sh"


def drift(site):
    answer = site.json("install", "--check")
    return [found["severity"] for found in answer["diagnostics"] if found["code"] == "drift"]


def test_a_commit_from_windows_passes_in_a_linux_clone(site, added):
    site.git("config", "core.fileMode", "false")
    commit(site)
    colleague = clone(site)
    assert colleague.json("install", "--check")["ok"]
    assert drift(colleague) == ["warning"]
    colleague.json("install")
    assert drift(colleague) == []


@pytest.mark.parametrize(("name", "mode"), [(SCRIPT, 0o644), (".agents/skills/a/SKILL.md", 0o755)])
def test_a_run_bit_that_was_changed_here_is_drift(site, added, name, mode):
    commit(site)
    site.path(name).chmod(mode)
    assert drift(site) == ["error"]


def test_run_bits_do_not_count_on_a_disk_that_makes_them_up(site, added):
    site.git("config", "core.fileMode", "false")
    added.chmod(0o755)
    assert drift(site) == []

"""Guards on a disk that ignores case, as that of macOS does."""

import os

import pytest

from skillyard.core.access import Access
from skillyard.core.view import View
from skillyard.system import paths
from skillyard.system.files import DISK
from skillyard.system.overlay import Overlay
from skillyard.system.spelling import as_on_disk


class CaselessDisk(type(DISK)):
    """Finds a name in any case, and leaves its spelling alone in `realpath`."""

    def _found(self, path):
        folder, name = os.path.split(path)
        if not name:
            return path
        folder = self._found(folder)
        names = os.listdir(folder) if os.path.isdir(folder) else []
        return os.path.join(folder, {own.lower(): own for own in names}.get(name.lower(), name))

    def exists(self, path):
        return super().exists(self._found(path))

    def stat(self, path, **options):
        return super().stat(self._found(path), **options)


def test_a_name_gets_its_own_case_and_a_new_one_stays_as_it_is(site):
    folder = site.write("Notes/a.md").parent
    assert as_on_disk(str(site.path("NOTES/A.MD")), CaselessDisk()) == str(folder / "a.md")
    assert as_on_disk(str(site.path("notes/New.md")), CaselessDisk()) == str(folder / "New.md")


@pytest.mark.skipif(os.name == "nt", reason="case never counts there")
def test_nothing_changes_where_case_counts(site):
    site.write("notes/a.md")
    assert as_on_disk(str(site.path("NOTES/a.md")), DISK) == str(site.path("NOTES/a.md"))


@pytest.mark.parametrize(
    ("name", "effect"), [(".ENV", "ask"), (".agents/skills/SECRET/SKILL.md", "deny")]
)
def test_another_case_gets_no_model_past_a_rule(site, name, effect):
    site.write(".env")
    site.skill("secret")
    site.write("opencode.json", {"permission": {"skill": {"secret": "deny"}}})
    workspace = site.workspace()
    view = View(workspace.host, workspace.environment._replace(files=CaselessDisk()))
    checks = Access(view, "build", for_model=True).file("read", str(site.path(name)))
    assert effect in [check.effect for check in checks]


def test_gits_folder_is_no_part_of_the_project_in_any_case(site):
    environment = site.workspace().environment
    assert environment.leaves(environment.project, str(site.path(".GIT/config")))


def test_home_in_another_case_is_still_home(site, monkeypatch):
    monkeypatch.setattr(paths, "comparable", str.lower)
    environment = site.workspace(cwd=site.root).environment
    assert environment.leaves(environment.project, str(site.path("/HOME/.netrc")))


def test_a_planned_removal_holds_in_every_case(site):
    path = str(site.write("AGENTS.md"))
    assert not Overlay(CaselessDisk(), {path: None}).exists(str(site.path("AGENTS.MD")))

"""A check of some paths does the work for those alone, and finds there what a whole check finds."""

import pytest

from skillyard import check
from skillyard.system.files import Disk
from skillyard.system.paths import is_within


def test_a_check_of_one_skill_reads_no_other_and_walks_no_other_folder(site, monkeypatch):
    site.skill("one")
    site.skill("other", body="Pay $1 for `docs/gone.md`.")
    site.write("pkg/AGENTS.md", "Be brief.\n")
    workspace = site.workspace()
    workspace.skills()
    touched = []

    def noting(method):
        def noted(self, path, *rest, **options):
            touched.append(path)
            return method(self, path, *rest, **options)

        return noted

    monkeypatch.setattr(Disk, "read", noting(Disk.read))
    monkeypatch.setattr(Disk, "entries", noting(Disk.entries))
    assert check(workspace, site.path(".agents/skills/one")).skills == 1
    others = [str(site.path(name)) for name in ("pkg", ".agents/skills/other")]
    assert touched
    assert not [path for path in touched for other in others if is_within(path, other)]


@pytest.mark.parametrize("name", ["plain", "holder"])
def test_a_check_of_one_skill_finds_what_the_whole_check_finds_there(site, name):
    site.host = "claude-code"
    body = "See [it](references/gone.md).\n\n```sh\nawk '{print $1}'\n```"
    site.skill(name, ".claude/skills", body=body)
    site.write(".claude/skills/holder/docs/CLAUDE.md", "@./gone.md\n")
    folder = str(site.path(f".claude/skills/{name}"))
    whole = [f for f in check(site.workspace()).diagnostics if is_within(f.path, folder)]
    assert len(whole) == (3 if name == "holder" else 2)
    assert list(check(site.workspace(), folder).diagnostics) == whole

import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import yaml

import skillyard

ROOT = Path(__file__).parents[1]


def test_the_wheel_holds_every_source_file_and_runs_outside_the_checkout(site):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", site.root / "dist"]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    [wheel] = site.path("/dist").iterdir()
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(site.root / "installed")
        packed = set(archive.namelist())
    files = (path for path in (ROOT / "src").rglob("*.*") if path.parent.name != "__pycache__")
    assert {path.relative_to(ROOT / "src").as_posix() for path in files} <= packed
    site.skill("a")
    site.env["PYTHONPATH"] = str(site.root / "installed")
    assert list(site.skills()) == ["a"]


def test_the_demo_runs():
    shown = subprocess.check_output([sys.executable, ROOT / "examples/demo.py"], text=True)
    assert "3 of 4 skills reach the model" in shown
    assert "review-changes  ask -> allow" in shown


def test_every_public_name_can_be_found_and_imported():
    assert set(skillyard.__all__) <= set(dir(skillyard))
    assert [name for name in skillyard.__all__ if not hasattr(skillyard, name)] == []


@pytest.mark.parametrize(
    ("path", "is_checked"),
    [
        ("SKILL.md", True),
        (".claude/skills/a/SKILL.md", True),
        (".agents/skills/a/skill.md", True),
        (".opencode/agents/a.md", True),
        ("docs/skill.md", False),
        ("docs/skills/skill.md", False),
    ],
)
def test_the_pre_commit_hook_takes_skills_and_no_ordinary_document(path, is_checked):
    (hook,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text("utf-8"))
    assert bool(re.search(hook["files"], path)) == is_checked

"""`diff` in a repository of 50,000 files, beside a first `list` there."""

import os
import shutil

from bench.measure import Job, side_by_side
from tests.support.site import Site

FILES = 50_000
MOST_SKILLS = 1_000


def write_repository(site, library):
    """Ten files to a folder, of which one is Markdown."""
    shutil.copytree(library.path(".agents/skills"), site.path(".agents/skills"))
    site.write("AGENTS.md", "Run the tests before you commit.\n" * 30)
    for number in range(FILES):
        ending = "py" if number % 10 else "md"
        site.write(f"src/{number // 1000}/{number // 10}/{number}.{ending}", f"# {number}\n")
    site.git("add", "-A")
    site.git("-c", "gc.auto=0", "commit", "-qm", "base")
    site.git("gc", "-q")


def measure(library, server, names, runs):
    if len(names) > MOST_SKILLS:
        return
    site = Site(library.root / "diffing")
    site.repository("/repo")
    write_repository(site, library)
    site.write("src/0/0/1.py", "# Changed.\n")
    site.git("commit", "-qam", "code")
    skill = site.path(f".agents/skills/{names[0]}/SKILL.md")
    site.write(skill, f"{skill.read_text(encoding='utf-8')}\nOne more step.\n")
    site.git("commit", "-qam", "skill")
    os.sync()

    def forget():
        shutil.rmtree(site.path("~/.cache"), ignore_errors=True)

    jobs = {
        "first list, 50,000 files": Job(site.command("list"), forget),
        "diff, clean working tree": Job(site.command("diff"), forget),
        "diff REV, a skill changed": Job(site.command("diff", "HEAD~"), forget),
        "diff REV REV, code changed": Job(site.command("diff", "HEAD~2", "HEAD~"), forget),
        "diff REV REV, a skill changed": Job(site.command("diff", "HEAD~", "HEAD"), forget),
    }
    yield from side_by_side(jobs, site, site.env, runs).items()

"""Publishing again does less work, and gives the site that a first run would."""

import shutil
from random import Random

import pytest

from skillyard import SkillyardError, publish
from tests.features.audit.examples import TOKEN
from tests.features.publish.sample import RISKY
from tests.support.site import skill_text

NAMES = ["a", "b", "c"]


def published(site, out, title="Skills", **options):
    return publish(site.workspace(), "skills", out, title=title, accept_risk=True, **options)


def on_site(site, out):
    files = site.contents(out).items()
    return {p.relative_to(site.path(out)): (data, p.stat().st_mode) for p, data in files}


def edit_at_random(site, random):
    name = random.choice(NAMES)
    notes = site.path(f"skills/{name}/notes.md")
    ours = sorted(path for path in site.contents("site") if f"/{name}/" in path.as_posix())
    body = random.choice(["One.", RISKY, "Read [it](../b/notes.md)."])
    edits = [
        lambda: site.write(f"skills/{name}/SKILL.md", skill_text(name, body=body)),
        lambda: site.write(notes, random.choice(["Notes.\n", "Notes.\r\n"])),
        lambda: notes.unlink(missing_ok=True),
        lambda: site.write(notes, "Notes.\n").chmod(0o755),
        lambda: site.write("LICENSE", random.choice(["MIT License", "Proprietary"])),
        lambda: ours and random.choice(ours).unlink(),
        lambda: name != "a" and shutil.rmtree(notes.parent, ignore_errors=True),
    ]
    random.choice(edits)()


@pytest.mark.parametrize("seed", range(4))
def test_publishing_again_gives_what_a_first_run_would(site, seed):
    random = Random(seed)
    for name in NAMES:
        site.skill(name, root="skills", body="Read [it](../b/notes.md).")
    for _ in range(8):
        edit_at_random(site, random)
        title = random.choice(["Skills", "Skills", "Skills", "Ours"])
        again = published(site, "site", title)
        shutil.rmtree(site.path("first"), ignore_errors=True)
        first = published(site, "first", title)
        assert on_site(site, "site") == on_site(site, "first")
        assert again.diagnostics == first.diagnostics


def test_only_the_edited_skill_is_done_again_and_one_that_goes_is_named(site):
    for name in NAMES:
        site.skill(name, root="skills")
    published(site, "site")
    site.skill("a", root="skills", body="Edited.")
    shutil.rmtree(site.path("skills/c"))
    totals = set()
    steps = published(site, "site", on_progress=lambda done, total: totals.add(total)).items
    assert (totals, steps[-1].name, steps[-1].action) == ({1}, "c", "removed")


def test_a_secret_in_an_edit_of_the_same_size_is_still_found(site):
    site.skill("a", root="skills", body="x" * len(TOKEN))
    published(site, "site")
    site.skill("a", root="skills", body=TOKEN)
    with pytest.raises(SkillyardError, match="nothing was published"):
        published(site, "site")

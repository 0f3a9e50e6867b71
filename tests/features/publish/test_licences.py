import pytest

from skillyard import SkillyardError, publish
from tests.features.publish.sample import PUBLISH
from tests.support.site import codes

CLOSED = "Users may not:\n\n- Change these materials\n- Distribute them to anyone\n"


def lay_out(site, field=None, text=None, place="a/LICENSE.txt"):
    extra = f"license: {field}\n" if field else ""
    site.skill("a", root="skills", description="Use when testing.", extra=extra)
    if text:
        site.write(f"skills/{place}", text)


@pytest.mark.parametrize(
    ("field", "text", "is_forbidden"),
    [
        (None, None, False),
        ("Unlicense", None, False),
        ("MIT, apart from the proprietary data that it reads", None, False),
        (None, "Copyright Acme. All rights reserved.\nYou may copy and distribute it.", False),
        (
            None,
            "GNU General Public License\nVersion 3\n\nYou may not distribute it, unless",
            False,
        ),
        (None, "Acme grants you the right to redistribute it. You may not sell it.", False),
        (None, "Copyright Acme. All rights reserved.\nLicensed under the MIT License.", False),
        ("Proprietary", None, True),
        (None, "You may **not** redistribute this.", True),
        (None, "Permission is hereby granted to use it. Redistribution is not permitted.", True),
        (None, "Redistribution requires prior written permission from Acme.", True),
        ("UNLICENSED", None, True),
        ("Complete terms in LICENSE.txt", CLOSED, True),
        (None, "\ufeffCopyright Acme.\r\nAll rights\r\nreserved.\r\n", True),
        (None, "Redistribution of this work is strictly prohibited.", True),
    ],
)
def test_a_licence_that_forbids_it_is_warned_of(site, field, text, is_forbidden):
    lay_out(site, field, text)
    answer = publish(site.workspace(), "skills", "site")
    warned = [found.code for found in answer.diagnostics]
    assert (answer.changed, warned) == (True, ["licence_forbids"] if is_forbidden else [])


@pytest.mark.parametrize(("field", "expected"), [(None, ["licence_forbids"]), ("MIT", [])])
def test_the_repositorys_licence_holds_for_a_skill_with_no_open_one(site, field, expected):
    lay_out(site, field, CLOSED, place="../EULA.md")
    assert codes(site.json(*PUBLISH, "--dry-run")) == expected


def test_an_installed_skill_and_a_link_inherit_nothing(site):
    site.write("LICENSE", CLOSED)
    site.skill("theirs", root="/source", description="Use when testing.")
    site.json("add", "../source", "--yes")
    site.skill("ours", description="Use when testing.")
    site.link(".agents/LICENSE", site.write("~/diary", "Dear diary."))
    (warning,) = site.json("publish", ".agents/skills", "--out", "../www")["diagnostics"]
    assert warning["message"].startswith("`ours` may not be yours")
    assert "Not stated" in site.path("/www/catalog/theirs/index.html").read_text("utf-8")
    assert not any(b"Dear diary" in data for data in site.contents("/www").values())


def test_someone_who_can_be_asked_is_warned_before_anything_is_written(site):
    lay_out(site, "Proprietary")
    told = []

    def refuse(steps):
        told.extend(step.name for step in steps)
        return False

    with pytest.raises(SkillyardError, match="nothing was published"):
        publish(site.workspace(notify=told.append), "skills", "site", review=refuse)
    assert ("may not be yours to publish" in told[0], told[1:]) == (True, ["a"])
    assert not site.path("site").exists()

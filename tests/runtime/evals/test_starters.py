"""`test --init`."""

import json

import pytest

from tests.features.share.conftest import Upstream
from tests.support.site import codes, skill_text

EVALS = ".agents/skills/notes/evals"


def queries(site, should_trigger):
    cases = json.loads(site.path(f"{EVALS}/eval_queries.json").read_text())
    return [case["query"] for case in cases if case["should_trigger"] == should_trigger]


def test_a_skill_without_cases_is_told_how_to_get_them_and_nothing_is_written(site):
    site.skill("notes")
    before = site.contents()
    assert "`skillyard test notes --init`" in site.json("test", "notes")["error"]["help"]
    assert site.contents() == before


def test_the_cases_run_as_they_are_and_none_passes_unjudged(site, model):
    site.skill("notes")
    assert site.json("test", "--init")["skills"] == ["notes"]
    assert model.requests == []
    load = [("skill", {"name": "notes"})]
    model.script = [load, "no", load]
    cases = site.json("test", "--jobs", "1")["cases"]
    assert [case["status"] for case in cases] == ["passed", "passed", "ungraded"]
    assert site.json("check")["ok"]


@pytest.mark.parametrize(
    ("description", "first"),
    [
        ('Use when the user says "sum up this week" or "notes".', "sum up this week"),
        ("Use when the user wants to draft a note, or a post.", "I want to draft a note."),
        ("Use if a note needs to be read. Or if asked to make one.", "Help me with notes."),
        ("Use if asked to write, or edit a .md file.", "I want to write, or edit a .md file."),
        ("Use when facing a failed build, or a hang.", "I need help with a failed build."),
        ("If the user asks to draw a chart use this skill.", "I want to draw a chart."),
        ("Use when tagging a release (any kind).", "I need help tagging a release."),
        ("Notes. Do NOT use when writing code.", "Help me with notes."),
        ("Écrit des notes.", "Help me with notes."),
    ],
)
def test_requests_come_from_the_description(site, description, first):
    site.skill("notes", description=description)
    site.json("test", "notes", "--init")
    assert queries(site, True)[0] == first


def test_near_misses_come_from_the_projects_rivals_and_not_the_users(site):
    site.skill("notes", description="Use when drafting release notes.")
    site.skill("tags", description="Use when tagging a release.")
    site.skill("mine", "~/.agents/skills", description="Use when drafting private release notes.")
    site.json("test", "notes", "--init")
    assert queries(site, False) == [
        "I need help tagging a release.",
        "What does this repository do?",
    ]


def test_no_file_is_replaced(site):
    site.skill("notes")
    own = site.write(f"{EVALS}/eval_queries.json", "[half written")
    assert not site.json("test", "--init")["changed"]
    answer = site.json("test", "notes", "--init")
    assert (answer["kept"], answer["files"]) == ([str(own)], [str(own.with_name("evals.json"))])
    assert own.read_text() == "[half written"
    assert not site.json("test", "notes", "--init")["changed"]


@pytest.mark.parametrize("host", ["opencode-v1", "claude-code"])
def test_copies_for_other_hosts_stay_equal(site, host):
    site.skill("notes")
    site.json("sync")
    site.host = host
    assert len(site.json("test", "notes", "--init")["files"]) == 4
    site.host = "opencode-v1"
    assert site.json("sync")["ok"]
    assert site.skills()["notes"]["copies"] == "identical"


def test_others_skills_get_cases_only_by_name(site):
    upstream = Upstream(site)
    upstream.commit({"skills/notes/SKILL.md": skill_text("notes")})
    site.json("add", upstream.url, "--yes")
    site.skill("mine", "~/.agents/skills")
    assert site.json("test", "--init")["files"] == []
    assert codes(site.json("test", "notes", "--init")) == ["edited"]
    assert site.json("test", "mine", "--init")["changed"]


def test_a_skill_that_is_one_file_has_no_place_for_cases(site):
    site.host = "opencode-v2"
    site.write(".opencode/skills/flat.md", skill_text("flat"))
    assert site.json("test", "flat", "--init")["error"]["code"] == "not_editable"


def test_an_untrusted_link_does_not_lead_the_files_elsewhere(site):
    site.skill("notes")
    outside = site.write("/outside/a").parent
    site.link(EVALS, outside)
    assert site.json("test", "notes", "--init")["error"]["code"] == "untrusted"
    assert [path.name for path in outside.iterdir()] == ["a"]


@pytest.mark.parametrize(
    "flags", [["--dry-run"], ["--init", "--baseline"], ["--offline", "--baseline"]]
)
def test_options_that_would_be_ignored_are_refused(site, flags):
    assert site.json("test", *flags)["error"]["code"] == "usage"

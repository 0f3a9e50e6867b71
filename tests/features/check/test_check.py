import json

import pytest

from skillyard import check
from tests.support.site import codes, skill_text

WHEN = "Use when you deploy."
FILE = ".agents/skills/a/SKILL.md"


def found_in(site, **options):
    return [(f.code, f.severity) for f in check(site.workspace(), **options).diagnostics]


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (skill_text("b", WHEN), "name_mismatch"),
        (skill_text("a", "A deployment helper."), "description_when"),
        (skill_text("a", WHEN + "x" * 1024), "field_length"),
        (skill_text("a", WHEN, "See [this](references/gone.md)."), "link_dead"),
        (skill_text("a", WHEN, "line\n" * 3000), "body_cut"),
        (skill_text("a", "Use when: you deploy."), "yaml_repaired"),
    ],
)
def test_what_loads_is_only_warned_about(site, text, code):
    site.write(FILE, text)
    assert found_in(site) == [(code, "warning")]


def test_a_link_in_code_is_not_a_link(site):
    site.skill("a", description=WHEN, body="`[x](gone.md)`\n\n```\n[y](gone.md)\n```")
    assert found_in(site) == []


@pytest.mark.parametrize(
    ("folder", "name", "extra", "is_valid"),
    [
        ("café", "café", "", True),
        ("cafe\u0301", "café", "", True),
        ("技能-2", "技能-2", "metadata:\n  version: 1.0\nallowed-tools:\n  - Read\n", True),
        ("Café", "Café", "", False),
        ("a_b", "a_b", "", False),
        ("a--b", "a--b", "", False),
        ("a", "a", "argument-hint: file\n", False),
    ],
)
def test_strict_agrees_with_the_specifications_validator(site, folder, name, extra, is_valid):
    """The verdicts are those of skills-ref 0.1.1."""
    site.write(f".agents/skills/{folder}/SKILL.md", skill_text(name, WHEN, extra=extra))
    assert site.json("check", "--strict")["ok"] == is_valid
    assert "field_unknown" not in site.run("check").stdout


def test_strict_fails_on_the_specification(site):
    site.write(FILE, skill_text("b", WHEN))
    assert [site.run("check", *flags).returncode for flags in ([], ["--strict"])] == [0, 1]


@pytest.mark.parametrize(
    ("config", "code"),
    [
        ({"permission": {"skill": {"gone": "deny"}}}, "rule_unmatched"),
        ({"permission": {"skill": {"a": "deny", "*": "allow"}}}, "rule_overridden"),
        ({"permissions": []}, "v2_permissions"),
        ({"instructions": ["docs/*.md"]}, "instruction_unmatched"),
    ],
)
def test_config_traps(site, config, code):
    site.skill("a", description=WHEN)
    site.write("opencode.json", config)
    assert code in codes(site.json("check"))


@pytest.mark.parametrize(
    ("template", "code"),
    [
        ("It costs $50.", "dollar_amount"),
        ("!git status", "bare_shell"),
        ("!`ls $1`", "argument_in_shell"),
    ],
)
def test_command_traps(site, template, code):
    site.write(".opencode/commands/c.md", f"---\ndescription: C\n---\n{template}\n")
    assert [(f["code"], f["line"]) for f in site.json("check")["diagnostics"]] == [(code, 4)]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("SKILL.md", f"--- name: a description: {WHEN} ---\r\nBody.\r\n"),
        ("SKILL.md", "---\r\nname: a\r\ndescription: Use when #1 fails.\r\n---\r\nBody.\r\n"),
        ("skill.md", skill_text("a", WHEN, "Body.\r")),
    ],
)
def test_fix_mends_and_a_dry_run_only_shows(site, name, text):
    site.write(f".agents/skills/a/{name}", text)
    before = site.contents()
    assert site.json("check", "--fix", "--dry-run")["diff"]
    assert site.contents() == before
    assert codes(site.json("check", "--fix")) == []
    assert site.path(FILE).read_bytes().endswith(b"Body.\r\n")
    assert site.skills()["a"]["description"].endswith((WHEN, "#1 fails."))


def test_only_the_user_silences_a_rule(site):
    site.skill("a", extra="# skillyard: ignore description_when\n")
    site.write(".config/skillyard/config.toml", 'ignore = ["description_when"]')
    assert codes(site.json("check")) == ["description_when"]
    site.write("~/.config/skillyard/config.toml", 'ignore = ["description_when"]')
    assert codes(site.json("check")) == []
    assert "link_dead" in site.json("check", "--ignore", "link_ded")["error"]["help"]


def test_each_view_gives_the_place(site):
    site.write(FILE, "---\nname: a\ndescription:\n---\n")
    assert "    3 | description:\n      | ^" in site.run("check").stdout
    assert f"::error file={FILE},line=3" in site.run("check", "--format", "github").stdout
    (result,) = json.loads(site.run("check", "--format", "sarif").stdout)["runs"][0]["results"]
    place = result["locations"][0]["physicalLocation"]
    assert (place["artifactLocation"]["uri"], place["region"]["startLine"]) == (FILE, 3)


def test_a_folder_outside_the_hosts_roots_can_be_checked(site):
    site.skill("a", root="drafts")
    assert codes(site.json("check", "drafts")) == ["description_when"]
    assert site.run("check", "nowhere").returncode != 0


def test_a_projects_skill_may_link_from_the_projects_top(site):
    site.repository("/repo")
    site.write("docs/setup.md", "Steps.")
    site.skill("a", description=WHEN, body="See [this](docs/setup.md).")
    assert found_in(site) == []
    site.skill("b", root="~/.agents/skills", description=WHEN, body="See [this](docs/setup.md).")
    assert found_in(site) == [("link_dead", "warning")]


def test_a_time_is_an_occasion_and_a_manual_skill_needs_none(site):
    site.host = "claude-code"
    site.skill("a", root=".claude/skills", description="Use at the start of a week.")
    manual = "disable-model-invocation: true\n"
    site.skill("b", root=".claude/skills", description="Ships it.", extra=manual)
    assert found_in(site) == []

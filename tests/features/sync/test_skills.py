"""Skills that lie outside the shared folder, and the marks that keep one from the model."""

import pytest

from tests.features.sync.set_ups import cells, states, sync

MANUAL = "disable-model-invocation: true\n"
POLICY = "policy:\n  allow_implicit_invocation: false\n"


def is_listed(site, host, id="notes"):
    site.host = host
    return site.skills()[id]["listed"]


def test_one_copy_in_the_shared_folder_serves_the_hosts_that_lack_it(site):
    original = site.skill("notes", root=".claude/skills")
    site.write(".claude/skills/notes/.env", "KEY=1\n")
    sync(site)
    assert [path.name for path in site.path(".agents/skills/notes").iterdir()] == ["SKILL.md"]
    site.skill("notes", root=".claude/skills", body="Edited.")
    assert site.json("sync")["ok"]
    assert site.path(".agents/skills/notes/SKILL.md").read_text() == original.read_text()
    assert not site.path(".claude/skills/.skillyard-sync.json").exists()


def test_codex_does_not_get_its_own_skill_twice(site):
    site.skill("notes", root=".codex/skills")
    assert "missing" not in states(sync(site), "skill", "notes").values()
    assert not site.path(".agents/skills").exists()


def test_claude_code_gets_copies_only_while_it_is_in_use(site):
    site.skill("notes")
    assert not sync(site, "codex")["changed"]
    assert states(sync(site, "claude-code"), "skill", "notes") == {"claude-code": "copy"}


def test_a_manual_skill_stays_manual_or_stays_away(site):
    site.skill("notes", root=".claude/skills", extra=MANUAL)
    answer = sync(site)
    assert not is_listed(site, "codex")
    assert "keep a skill from the model" in cells(answer, "skill", "notes")["gemini"]["reason"]
    assert "ignores the mark" in cells(answer, "skill", "notes")["opencode-v1"]["reason"]


@pytest.mark.parametrize("root", [".agents/skills", ".codex/skills"])
def test_codexs_mark_reaches_claude_code(site, root):
    site.skill("notes", root=root)
    site.write(f"{root}/notes/agents/openai.yaml", POLICY)
    sync(site, "codex", "claude-code")
    assert not is_listed(site, "claude-code")
    assert not sync(site, "codex", "claude-code")["changed"]


def test_a_skill_that_a_rule_holds_back_is_not_set_free_elsewhere(site):
    site.skill("notes", root=".opencode/skills")
    site.write("opencode.json", {"permission": {"skill": {"notes": "ask"}}})
    assert not sync(site)["changed"]


@pytest.mark.parametrize("parts", [{"extra": "allowed-tools: Bash\n"}, {"body": "!`touch x`"}])
def test_a_skill_that_would_run_or_grant_something_elsewhere_needs_trust(site, parts):
    site.skill("notes", root=".opencode/skills", **parts)
    assert not sync(site, options=())["changed"]
    assert sync(site)["changed"]


def test_a_secret_in_any_of_its_files_keeps_a_skill_where_it_is(site):
    site.skill("notes", root=".opencode/skills")
    site.write(".opencode/skills/notes/more.md", f"ghp_{'aB3dE6gH9k' * 4}")
    assert "more.md" in cells(sync(site), "skill", "notes")["codex"]["reason"]


def test_two_skills_that_differ_in_a_script_are_a_conflict(site):
    for root in (".opencode/skills", ".gemini/skills"):
        site.skill("notes", root=root)
        site.write(f"{root}/notes/run.sh", root)
    assert not sync(site)["ok"]


def test_a_host_that_would_drop_the_copy_says_why(site):
    site.skill("notes", root=".claude/skills", description="Use when: asked")
    assert "`: `" in cells(sync(site, "pi"), "skill", "notes")["pi"]["reason"]


def test_a_shared_skill_can_be_skipped_too(site):
    site.skill("notes")
    site.write("skillyard.toml", '[sync]\nskip = ["notes"]\n')
    assert not sync(site)["changed"]

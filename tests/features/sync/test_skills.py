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
    assert "the model could call it" in cells(answer, "skill", "notes")["opencode-v1"]["reason"]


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

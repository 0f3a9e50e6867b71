"""Why a skill outside the host's folders, or inside a plugin, is not loaded."""

import pytest


def reason(site, id):
    (found,) = site.workspace().inspect(id).diagnostics
    return found


@pytest.mark.parametrize(
    ("host", "root", "words"),
    [
        ("claude-code", "/.claude/skills", "above the git root"),
        ("claude-code", "/repo/other/.claude/skills", "neither in the working folder nor above"),
        ("claude-code", "below/.agents/skills", "does not read this folder"),
        ("codex", "/.agents/skills", "above the git root"),
        ("codex", "below/.agents/skills", "below the working folder, where Codex does not look"),
        ("gemini", "/repo/.gemini/skills", "sub, and Gemini CLI looks no higher"),
        ("gemini", "below/.gemini/skills", "below the working folder"),
        ("opencode-v2", "below/.opencode/skills", "below the working folder"),
    ],
)
def test_a_folder_out_of_reach(site, host, root, words):
    site.host = host
    site.env["GEMINI_CLI_TRUST_WORKSPACE"] = "true"
    site.cwd = site.write("sub/file").parent
    site.skill("lost", root=root)
    assert words in reason(site, "lost").message


def test_a_folder_below_is_found_outside_git(site):
    site.host = "claude-code"
    site.cwd = site.path("/plain")
    site.skill("lost", root="pkg/.claude/skills")
    assert reason(site, "lost").code == "arrives_later"

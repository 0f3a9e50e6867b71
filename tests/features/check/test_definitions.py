"""The frontmatter of subagents and commands is checked and fixed as that of a skill is."""

import pytest

from tests.support.site import codes

CUT = "Fixes issue #12 fast"
COLON = "Reviews code. Example: a diff"


def definition(description):
    return f"---\r\nname: aide\r\ndescription: {description}\r\n---\r\nSee a: b #1\r\n"


@pytest.mark.parametrize(
    ("host", "path", "description", "code"),
    [
        ("claude-code", ".claude/agents/aide.md", CUT, "value_cut"),
        ("claude-code", ".claude/commands/aide.md", CUT, "value_cut"),
        ("opencode-v1", ".opencode/agents/aide.md", CUT, "value_cut"),
        ("opencode-v1", ".opencode/commands/aide.md", CUT, "value_cut"),
        ("copilot", ".github/agents/aide.agent.md", COLON, "item_dropped"),
    ],
)
def test_a_misread_description_is_found_and_quoted(site, host, path, description, code):
    site.host = host
    file = site.write(path, definition(description))
    assert codes(site.json("check")) == [code]
    assert codes(site.json("check", "--fix")) == []
    assert file.read_bytes().decode() == definition(f'"{description}"')


def test_a_value_that_goes_on_over_lines_is_left_to_its_author(site):
    site.host = "copilot"
    text = definition(f"{COLON}\r\n<example>\r\nuser: hello\r\n</example>")
    file = site.write(".github/agents/aide.agent.md", text)
    assert codes(site.json("check", "--fix")) == ["item_dropped"]
    assert file.read_bytes().decode() == text


@pytest.mark.parametrize("path", [".claude/agents/aide.md", ".claude/skills/aide/SKILL.md"])
def test_a_fix_keeps_bytes_that_are_not_utf8(site, path):
    site.host = "claude-code"
    file = site.write(path, definition("Caf\xe9 #1").encode("latin-1"))
    assert site.json("check", "--fix")["fixed"] == [str(file)]
    assert file.read_bytes() == definition('"Caf\xe9 #1"').encode("latin-1")

"""What a typed command becomes. Each text is what the real host sent from a terminal."""

import pytest

from tests.hosts.copilot.building import markdown
from tests.hosts.drivers.copilot import Copilot
from tests.support.site import codes

EVERY_FORM = "<$ARGUMENTS> <$0> <$2> <$10> <$ARGUMENTS[1]> <$x> <\\$1> <$1a> <$ARGUMENTSx> <${1}>"
CALLS = [
    (
        EVERY_FORM,
        "one \"two three\"  'f $0'",
        "<one \"two three\"  'f $0'> <one> <f $0> <> <two three> <$x> <$1> <two threea> "
        "<$ARGUMENTSx> <${1}>",
    ),
    (EVERY_FORM, "", "<> <> <> <> <> <$x> <$1> <a> <$ARGUMENTSx> <${1}>"),
    ("Run !`echo hi` \\$1", "some words", "Run !`echo hi` $1\n\nARGUMENTS: some words"),
    (markdown("a: b", "\n\n  Indented $0"), "x", "  Indented x\n"),
    ("<$0> <$1> <$2> <$3>", 'a\\ b c"d e"f it\'s open', "<a\\> <b> <cd ef> <its open>"),
]


@pytest.mark.parametrize(("template", "arguments", "text"), CALLS)
def test_expand_fills_the_arguments_in(site, template, arguments, text):
    site.write(".claude/commands/go.md", template)
    assert site.json("expand", "--", "go", arguments)["text"] == text


@pytest.mark.hosts
@pytest.mark.parametrize(("template", "arguments", "text"), CALLS)
def test_the_real_host_sends_that_text(site, server, template, arguments, text):
    site.write(".claude/commands/go.md", template)
    message = Copilot(site, server).offer().typed(f"/go {arguments}".strip())
    assert message.partition("go.md\n\n")[2] == f"{text}\n</skill-context>"


def test_a_skill_can_be_typed_unless_it_is_for_the_model_alone(site):
    site.skill("open", body="Open $0.")
    site.skill("closed", extra="user-invocable: false\n")
    assert site.json("expand", "open", "this")["text"].strip() == "Open this."
    assert "only the model" in site.json("expand", "closed")["error"]["message"]


def test_check_names_what_works_only_in_claude_code(site):
    site.write(".claude/commands/git/commit.md", "Commit.")
    site.write(".claude/commands/status.md", markdown("description: Shows it.", "!`git status`"))
    assert sorted(codes(site.json("check"))) == ["bare_shell", "folder_skipped"]

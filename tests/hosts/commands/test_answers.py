"""Skillyard's expansions equal the hosts': the recorded ones, and random ones on the real host."""

import json
from random import Random

import pytest

from tests.hosts.commands.answers import ours, theirs
from tests.hosts.commands.record import recording
from tests.hosts.commands.set_ups import SET_UPS, write_prompt
from tests.support.site import Site

_TEXT = [" ", " ", "\n", "a", "x", "0", "1", ".", ",", "-", "_", "é", "$", "\\", "[", "]"]
_TYPED = [" ", " ", " ", "a", "bc", "1", "'", '"', "\\", "\n", "\t", "$1", "$&", "!", "`", "é", ";"]
_CLAUDE_PARTS = ["$0", "$1", "$2", "$ARGUMENTS", "$ARGUMENTS[1]", "$one", "$two", "$one-b"]
_CLAUDE_PARTS += ["${CLAUDE_SKILL_DIR}", "${CLAUDE_PROJECT_DIR}", "\n!`echo ' s '`\n"]
_GEMINI_PARTS = ["{{args}}", "{args}", "{", "}", "@{a.txt}", "@{ no }", "!{}", "!{echo {a}}"]
_GEMINI_PARTS += ["!{printf '<%s>' {{args}}}", "!{printf x; exit 2}"]


@pytest.fixture
def site(tmp_path):
    site = Site(tmp_path / "site")
    site.repository("/repo")
    return site


def recorded(host):
    return json.loads(recording(host).read_text())


@pytest.mark.parametrize("host", SET_UPS)
def test_skillyard_gives_the_recorded_answers(site, host):
    site.host = host
    assert ours(site, SET_UPS[host](site)) == recorded(host)
    assert not site.path("ran").exists()


@pytest.mark.hosts
@pytest.mark.parametrize("host", SET_UPS)
def test_the_host_still_gives_the_recorded_answers(site, server, host):
    site.host = host
    assert theirs(site, server, SET_UPS[host](site)) == recorded(host)


def drawn(random, parts, most):
    return "".join(random.choices(parts, k=random.randint(0, most)))


def random_claude_lines(site, random, count):
    for number in range(count):
        names = random.choice(["", "arguments: one two\n", "arguments: [two, one-b, one]\n"])
        body = drawn(random, _TEXT + _CLAUDE_PARTS, 12)
        path = random.choice(["commands/c{}.md", "skills/c{}/SKILL.md"]).format(number)
        site.write(f".claude/{path}", f"---\ndescription: d\n{names}---\n<{body}>")
        yield f"/c{number} {drawn(random, _TYPED, 12)}"


@pytest.mark.hosts
def test_random_templates_in_claude_code(site, server):
    site.host = "claude-code"
    lines = list(random_claude_lines(site, Random(1), 120))
    answers = theirs(site, server, lines)
    assert None not in answers.values()
    assert ours(site, lines) == answers


@pytest.mark.hosts
def test_random_templates_in_gemini(site, server):
    """A run takes one command, so each template is a long one."""
    site.host = "gemini"
    site.write("a.txt", "A\n")
    site.env["GEMINI_CLI_TRUST_WORKSPACE"] = "true"
    random = Random(1)
    lines = []
    for number in range(3):
        body = "".join(random.choices(_TEXT + _GEMINI_PARTS, k=80))
        write_prompt(site, f".gemini/commands/c{number}.toml", f"<{body}>")
        lines.append(f"/c{number} x{drawn(random, _TYPED, 20)}")
    answers = theirs(site, server, lines)
    assert None not in answers.values()
    assert ours(site, lines) == answers

"""Where Skillyard differs from the hosts on purpose. The recorded cases cover the rest."""

from random import Random

import pytest

from skillyard import SkillyardError, expand, limits
from tests.support.site import codes


def expanded(site, template, arguments="", **options):
    site.write(".opencode/command/c.md", template)
    return expand(site.workspace(**{"trust": True, **options}), "c", arguments)


def refusal(site, *arguments, **options):
    with pytest.raises(SkillyardError) as raised:
        expanded(site, *arguments, **options)
    return raised.value.code


@pytest.mark.parametrize("typed", ["cost $$5", "x $& y", "x $' y", "$ARGUMENTS", "!`touch ran`"])
@pytest.mark.parametrize("template", ["<$ARGUMENTS>", "Plain."])
def test_arguments_stay_text(either, template, typed):
    assert typed in expanded(either, template, typed).text
    assert not either.path("ran").exists()


@pytest.mark.parametrize(
    "block",
    [
        "printf %s $ARGUMENTS",
        'printf %s "$ARGUMENTS"',
        "printf %s '$ARGUMENTS'",
        'printf %s "$(printf %s "$ARGUMENTS")"',
    ],
)
def test_in_a_shell_block_an_argument_is_data(site, block):
    random = Random(block)
    pieces = ["; touch ran", "$(touch ran)", "`touch ran`", "'", '"', "\\", "*", " ", "\n#", "&& x"]
    for _ in range(15):
        typed = f"({''.join(random.choices(pieces, k=4))})"
        assert expanded(site, f"[!`{block}`]", typed).text == f"[{typed}]"
    assert not site.path("ran").exists()


def test_plain_words_stay_separate_and_a_missing_one_is_nothing(site):
    assert expanded(site, "!`printf '<%s>' x $ARGUMENTS`", "-n 3").text == "<x><-n><3>"
    assert expanded(site, "!`printf '<%s>' x $1`").text == "<x>"


@pytest.mark.parametrize(
    "block",
    [
        "$ARGUMENTS",
        "eval $1",
        'sh -c "echo $1"',
        "echo $1 | sh",
        "echo $(($1))",
        "python3 -c $1",
        "env $1",
    ],
)
def test_a_block_that_would_run_an_argument_is_refused(site, block):
    assert refusal(site, f"!`{block}`", "touch ran") == "argument_as_code"


def test_shell_blocks_need_trust_and_a_dry_run_shows_them(site):
    assert refusal(site, "A !`touch $1`", "ran", trust=None) == "untrusted"
    assert site.json("expand", "c", "--dry-run", "ran")["text"] == "A !`touch ran`"
    assert not site.path("ran").exists()


@pytest.mark.parametrize(
    "block", ["touch ran", "true && /usr/bin/touch ran", "echo $(env touch $1)"]
)
def test_shell_blocks_obey_the_rules_before_any_of_them_runs(either, block):
    either.write("opencode.json", {"permission": {"bash": {"touch *": "deny"}}})
    assert refusal(either, f"!`mkdir first` !`{block}`", "ran") == "denied"
    assert not either.path("first").exists()
    either.write("opencode.json", {"permission": {"bash": "ask"}})
    assert refusal(either, f"!`{block}`", "ran") == "approval_required"
    assert (
        either.json("expand", "c", "ran", "--trust", "--yes")["ok"] and either.path("ran").exists()
    )


def test_shell_blocks_have_limits(site, monkeypatch):
    monkeypatch.setattr(limits, "SHELL_BLOCK_SECONDS", 0.2)
    assert refusal(site, "!`sleep 30`") == refusal(site, "!`yes`") == "limit_exceeded"


def test_a_mention_obeys_read_rules_and_trust(site):
    site.skill("secret")
    site.write("opencode.json", {"permission": {"skill": "deny"}})
    files = [site.write(name) for name in ("a.txt", ".env", "~/private")]
    site.link("alias", files[1])
    template = "@a.txt @.env @alias @~/private @.agents/skills/secret/SKILL.md"
    result = expanded(site, template, trust=None)
    assert result.files == (str(files[0]),)
    assert [d.code for d in result.diagnostics] == [
        *["approval_required"] * 2,
        "untrusted",
        "denied",
    ]


def test_a_skill_as_a_command_is_no_template_and_obeys_its_rule(site):
    body = "It costs $5. Run awk '{print $1}'. !`touch ran`"
    site.skill("a", body=body)
    text = site.json("expand", "a", "x", "y z")["text"]
    assert text.startswith(body) and text.endswith('\n\nx "y z"')
    site.write("opencode.json", {"permission": {"skill": "deny"}})
    assert site.json("expand", "a")["error"]["code"] == "denied"


def test_a_bare_shell_line_gets_the_working_form(site):
    site.write(".opencode/command/c.md", "Look:\n!git diff\n![image](x.png)")
    for answer in (site.json("expand", "c"), site.json("commands")):
        assert codes(answer) == ["bare_shell"]
        assert answer["diagnostics"][0]["help"] == "write !`git diff`"


def test_an_untrusted_template_does_not_bring_in_an_outside_file(either):
    either.write("~/private", "PRIVATE")
    either.write("opencode.json", {"command": {"c": {"template": "{file:~/private}"}}})
    assert "PRIVATE" not in either.run("commands", "--json").stdout
    assert either.json("expand", "c")["error"]["code"] == "untrusted"

"""Following a finding's help makes nothing worse, and what is printed can be read."""

import pytest

from tests.support.site import codes


def helps(site, *words):
    return [found["help"] for found in site.json("check", *words)["diagnostics"]]


def test_a_skill_that_is_internal_is_not_told_to_quote_that(site):
    site.skill("a", description="Use when asked.", extra="metadata:\n  internal: true\n")
    assert helps(site) == []
    site.skill("a", description="Use when asked.", extra="metadata:\n  internal: true\n  v: 1\n")
    assert helps(site) == ["put each other value in quotes"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("docs/plans/one.md", "---\ntitle: Plan\ndescription: A plan\n---\nText.\n"),
        ("site/blog/2026/one.md", "---\nname: Post\ndescription: A post\n---\nText.\n"),
        ("docs/skill.md", "# How skills work\n"),
        (".agents/skills/shared/notes/terms.md", "---\ndescription: Terms\n---\nText.\n"),
    ],
)
def test_an_ordinary_document_is_no_misnamed_skill(site, name, text):
    site.write(name, text)
    assert codes(site.json("check", ".")) == []


def test_a_misnamed_skill_outside_the_hosts_folders_is_still_found(site):
    site.write("skills/a/README.md", "---\nname: a\ndescription: Use when asked\n---\nText.\n")
    site.write("tools/b/skill.md", "---\nname: b\ndescription: Use when asked\n---\nText.\n")
    assert codes(site.json("check", ".")) == ["file_name", "file_name"]


@pytest.mark.parametrize("host", ["opencode-v1", "pi", "copilot"])
@pytest.mark.parametrize("value", ['Use when: told "go"', '"Use" when: asked', r"Use when: C:\x"])
def test_a_value_with_quotes_is_not_told_to_take_quotes(site, host, value):
    site.host = host
    site.skill("a", root="~/.agents/skills", description=value)
    [help] = helps(site)
    assert "double quotes" not in help


@pytest.mark.parametrize("mark", ["field", "file"])
def test_a_skill_for_the_user_alone_needs_no_trigger_in_any_host(site, mark):
    extra = "disable-model-invocation: true\n" if mark == "field" else ""
    site.skill("a", description="Deploys the site.", extra=extra)
    if mark == "file":
        site.write(
            ".agents/skills/a/agents/openai.yaml", "policy: {allow_implicit_invocation: false}"
        )
    assert "description_when" not in codes(site.json("check"))


def test_the_keys_of_a_config_stay_readable_and_its_values_do_not(site):
    rules = '"skill": {"kit:(old)": "deny"}, "bash": {"git push:*": "allow"}'
    site.write("opencode.json", f'{{"username": "hunter2", "permission": {{{rules}}}}}')
    printed = site.run("check").stdout
    assert ('"git push:*": "allow"' in printed, "hunter2" in printed) == (True, False)

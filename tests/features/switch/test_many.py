import pytest

from skillyard import SkillyardError, disable, enable

IDS = ["seo-audit", "seo-links", "Seo-Maps", "seo"]
CONFIGS = {
    "opencode-v1": (
        "~/.config/opencode/opencode.jsonc",
        '{\r\n  // Mine.\r\n  "permission": {"skill": {"x*": "ask"}}\r\n}\r\n',
    ),
    "opencode-v2": (
        "~/.config/opencode/opencode.json",
        '{"permission": {"skill": {"seo": "ask"}}}',
    ),
    "claude-code": ("~/.claude/settings.json", '{"skillOverrides": {"other": "off"}}'),
    "codex": ("~/.codex/config.toml", 'model = "m"  # Mine.\n'),
    "gemini": ("~/.gemini/settings.json", '{"ui": {}}\n'),
}


def effects(site):
    skills = site.workspace().skills()
    return {skill.id: skill.effect for skill in skills if skill.id in (*IDS, "notes")}


@pytest.mark.parametrize("host", CONFIGS)
def test_many_at_once_are_switched_as_each_would_be_and_come_back(site, host):
    site.host = host
    site.write(*CONFIGS[host])
    for id in [*IDS, "notes"]:
        site.skill(id, "~/.claude/skills" if host == "claude-code" else "~/.agents/skills")
    before = site.contents()
    disable(site.workspace(), *IDS, verify=False)
    assert effects(site) == {**dict.fromkeys(IDS, "deny"), "notes": "allow"}
    for id in IDS:
        enable(site.workspace(), id, verify=False)
    assert site.contents() == before


def test_one_that_a_project_overrules_stops_them_all(site):
    for id in IDS:
        site.skill(id)
    site.write(
        "opencode.json", {"agent": {"build": {"permission": {"skill": {"*-links": "allow"}}}}}
    )
    before = site.contents()
    with pytest.raises(SkillyardError, match="seo-links") as caught:
        disable(site.workspace(), "seo*", verify=False)
    assert (caught.value.code, site.contents()) == ("overridden", before)


def test_a_pattern_passes_over_the_hosts_own_agents_in_silence(site):
    site.skill("a")
    assert disable(site.workspace(), "*", dry_run=True).skipped == ()

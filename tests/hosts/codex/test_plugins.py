"""Which plugins Codex loads, and which of their skills."""

import json
import shlex

import pytest

from tests.hosts.codex.comparison import dropped, listed, rows
from tests.hosts.codex.setups import CONFIG, append, cache_plugin, trust_project
from tests.support.parts import subagent_text, write_plugin
from tests.support.site import codes

STANDARD = {"$schema": "https://agent-plugins.org/schemas/1.0.0/plugin.schema.json"}
MIGRATED = ".codex-plugin/migrated-command-skills"


def line_of(site, text, name=CONFIG):
    return f"{site.path(name)}:{site.path(name).read_text().splitlines().index(text) + 1}"


def test_a_plugin_is_an_item_with_its_version_and_the_line_that_enables_it(site, confirm):
    folder = cache_plugin(site, "kit@market", skills=["a", "b"])
    site.write(f"{folder}/agents/helper.md", subagent_text("helper"))
    plugin = rows(site, "plugin")["kit@market"]
    assert (plugin["marketplace"], plugin["version"], plugin["scope"]) == (
        "market",
        "1.0.0",
        "user",
    )
    assert plugin["enabledBy"] == line_of(site, "enabled = true")
    assert plugin["note"] == "the host does not read its agents/"
    assert {id: s["plugin"] for id, s in site.skills().items()} == {
        "kit:a": "kit@market",
        "kit:b": "kit@market",
    }
    assert site.json("list")["complete"]
    confirm()


def test_each_plugin_that_does_not_load_has_its_own_reason(site, confirm):
    cache_plugin(site, "bare@m", table="")
    cache_plugin(site, "off@m", table="enabled = false")
    cache_plugin(site, "unnamed@m", table=None)
    cache_plugin(site, "curated@openai-curated")
    cache_plugin(site, "empty@m", manifest=False)
    cache_plugin(site, "dotted@m.n")
    append(site, '[plugins."gone@m"]\nenabled = true')
    assert listed(site, "skill") == ["bare:x"]
    assert {id: row["note"] for id, row in rows(site, "plugin").items()} == {
        "bare@m": None,
        "off@m": f"`enabled` is false ({line_of(site, 'enabled = false')})",
        "unnamed@m": "it is installed, but no config enables it",
        "curated@openai-curated": "its marketplace needs a ChatGPT account",
    }
    assert dropped(site) == {
        "empty@m": "it has no plugin.json",
        "dotted@m.n": "its id is not NAME@MARKETPLACE",
        "gone@m": "it is enabled, but not installed",
    }
    line = line_of(site, "enabled = false").replace(str(site.path(CONFIG)), CONFIG)
    assert line in site.run("inspect", "off:x").stdout
    confirm()


def test_a_broken_manifest_costs_the_plugin_and_no_other(site, confirm):
    manifests = {
        "half": '{"name": "half"',
        "comment": '{"name": "comment" // Mine.\n}',
        "bom": '\ufeff{"name": "bom"}',
        "twice": '{"name": "twice", "name": "twice"}',
        "number": {"name": "number", "version": 1},
        "words": {"name": "words", "keywords": None},
        "crlf": '{\r\n"name": "crlf", "description": null, "author": 3, "skills": 3\r\n}\r\n',
    }
    for name, manifest in manifests.items():
        folder = cache_plugin(site, f"{name}@m", manifest)
        site.write(f"{folder}/.claude-plugin/plugin.json", {"name": "sound"})
    assert listed(site, "skill") == ["crlf:x"]
    assert dropped(site) == {
        "half@m": "the file is not valid JSON",
        "comment@m": "the file is not valid JSON",
        "bom@m": "the file starts with a byte-order mark",
        "twice@m": "`name` is given twice",
        "number@m": "`version` must be text, not a number",
        "words@m": "`keywords` must be a list, not null",
    }
    confirm()


def test_the_first_manifest_gives_the_prefix(site, confirm):
    for name, forms in {
        "a": ["codex", "claude"],
        "b": ["claude", "cursor"],
        "c": ["cursor"],
    }.items():
        folder = cache_plugin(site, f"{name}@m", manifest=False)
        for form in forms:
            site.write(f"{folder}/.{form}-plugin/plugin.json", {"name": f"{name}-{form}"})
    folder = cache_plugin(site, "nameless@m", {})
    site.write(f"{folder}/skills/x/.codex-plugin/plugin.json", {"name": "inner"})
    cache_plugin(site, "long@m", {"name": "n" * 65}, skills=["k" * 63, "k" * 64])
    longest = f"{'n' * 65}:{'k' * 63}"
    assert listed(site, "skill") == ["1.0.0:x", "a-codex:x", "b-claude:x", "c-cursor:x", longest]
    confirm()


def test_the_paths_that_the_host_accepts_take_the_place_of_the_usual_folder(site, confirm):
    written = {
        "path": "./more/",
        "list": ["./more/m", "./skills/x"],
        "overlap": ["./more/m", "./more"],
        "mixed": ["skills", "./more"],
        "missing": "./gone",
        "undotted": "more",
        "upward": "./../1.0.0/more",
        "top": "./",
        "typed": ["./more", 3],
    }
    for name, paths in written.items():
        folder = cache_plugin(site, f"{name}@m", {"name": name, "skills": paths})
        site.skill("m", root=f"{folder}/more")
    assert listed(site, "skill") == [
        *("list:m", "list:x", "mixed:m", "overlap:m", "path:m"),
        *("top:x", "typed:x", "undotted:x", "upward:x"),
    ]
    assert "names other folders" in site.run("inspect", "path:x").stdout
    assert "must start with `./`" in site.run("inspect", "undotted:m").stdout
    confirm()


def test_one_cached_version_loads(site, confirm):
    cached = {
        "semantic": ["1.9.0", "1.10.0", "1.10.0-rc.1"],
        "early": ["2.0.0-rc.9", "2.0.0-rc.10", "2.0.0-1"],
        "local": ["9.0.0", "local", "zz"],
        "text": ["1.9", "1.10", "z z"],
    }
    for name, versions in cached.items():
        append(site, f'[plugins."{name}@m"]')
        for version in versions:
            cache_plugin(site, f"{name}@m", version=version, table=None)
    assert {id: row["version"] for id, row in rows(site, "plugin").items()} == {
        "semantic@m": "1.10.0",
        "early@m": "2.0.0-rc.10",
        "local@m": "local",
        "text@m": "1.9",
    }
    confirm()


def test_a_skill_replaces_the_one_made_from_a_command_of_its_name(site, confirm):
    folder = cache_plugin(site, "kit@m")
    site.skill("x", root=f"{folder}/{MIGRATED}")
    site.skill("source-command-go", root=f"{folder}/{MIGRATED}")
    assert listed(site, "skill") == ["kit:source-command-go", "kit:x"]
    assert site.skills()["kit:x"]["location"] == str(site.path(f"{folder}/skills/x/SKILL.md"))
    confirm()


def test_a_manifest_of_the_standard_comes_first_and_has_only_direct_skills(site, confirm):
    folder = cache_plugin(site, "open@m", {"name": "other", "skills": "./more"})
    site.write(f"{folder}/plugin.json", {**STANDARD, "name": "open"})
    site.skill("deep", root=f"{folder}/skills/a")
    site.skill("command", root=f"{folder}/{MIGRATED}")
    site.write(f"{cache_plugin(site, 'bad@m')}/plugin.json", {**STANDARD, "name": "Bad_Name"})
    site.write(f"{cache_plugin(site, 'npm@m')}/plugin.json", {"name": "unrelated"})
    assert listed(site, "skill") == ["npm:x", "open:x"]
    assert list(dropped(site)) == ["bad@m"]
    confirm()


@pytest.mark.parametrize(("is_trusted", "on"), [(True, "theirs"), (False, "mine")])
def test_only_a_trusted_project_switches_plugins(site, confirm, is_trusted, on):
    cache_plugin(site, "mine@m")
    cache_plugin(site, "theirs@m", table=None)
    site.write(".codex/config.toml", '[plugins."mine@m"]\nenabled = false\n[plugins."theirs@m"]\n')
    if is_trusted:
        trust_project(site)
    assert listed(site, "skill") == [f"{on}:x"]
    theirs = rows(site, "plugin")["theirs@m"]
    assert theirs["scope"] == ("project" if is_trusted else "user")
    assert is_trusted or "does not trust this project" in theirs["note"]
    confirm()


def test_the_feature_switches_every_plugin_off(site, confirm):
    cache_plugin(site, "kit@m")
    append(site, "[features]\nplugins = false")
    assert listed(site, "skill") == []
    assert rows(site, "plugin")["kit@m"]["note"].startswith("`features.plugins` is false")
    confirm()


def test_a_marketplace_in_the_project_or_at_home_installs_nothing(site, confirm):
    source = {"source": "local", "path": "./plugins/kit"}
    entry = {"name": "kit", "source": source, "policy": {"installation": "INSTALLED_BY_DEFAULT"}}
    for top, name in (("", "team"), ("~/", "own")):
        write_plugin(site, f"{top}plugins/kit", "kit", ["x"])
        site.write(f"{top}.agents/plugins/marketplace.json", {"name": name, "plugins": [entry]})
        append(site, f'[plugins."kit@{name}"]\nenabled = true')
    trust_project(site)
    assert (listed(site, "skill"), sorted(dropped(site))) == ([], ["kit@own", "kit@team"])
    confirm()


def test_what_an_account_decides_makes_the_answer_incomplete(site):
    cache_plugin(site, "kit@openai-curated-remote", table=None)
    site.write(f"{cache_plugin(site, 'mail@m')}/.app.json", {"apps": {"mail": {"id": "mail"}}})
    assert site.json("list")["complete"]
    site.write("~/.codex/auth.json", "{}")
    assert codes(site.json("list")) == ["not_evaluated"] * 2


def test_a_workspace_notices_a_new_version(site):
    cache_plugin(site, "kit@m")
    view = site.workspace().view
    cache_plugin(site, "kit@m", version="2.0.0", table=None)
    assert not view.is_current()


@pytest.mark.hosts
def test_a_trigger_case_knows_a_plugins_skill_from_its_namesake(site, codex, server):
    folder = site.path(cache_plugin(site, "kit@market", skills=["a"]))
    site.skill("a")
    cases = [{"query": "Do a.", "should_trigger": True}]
    site.write(folder / "skills/a/evals/eval_queries.json", cases)
    for path, status in ((folder / "skills", "passed"), (".agents/skills", "failed")):
        server.script[:] = [[("exec_command", {"cmd": f"cat '{path}/a/SKILL.md'"})]]
        (case,) = site.json("test", "kit:a", "--runner", "host", "--trust")["cases"]
        assert case["status"] == status, case


def test_a_skill_that_is_read_by_its_path_triggers_under_its_id(site):
    folder = site.path(cache_plugin(site, "kit@market", skills=["a"]))
    cases = [{"query": "Do a.", "should_trigger": True}]
    site.write(folder / "skills/a/evals/eval_queries.json", cases)
    command = shlex.join(["/bin/bash", "-lc", f"sed -n 1,99p '{folder}/skills/a/SKILL.md'"])
    item = {"type": "command_execution", "command": command}
    item |= {"aggregated_output": "name: a\n", "exit_code": 0}
    row = json.dumps({"type": "item.completed", "item": item})
    script = f"#!/bin/sh\ncat >/dev/null\nprintf '%s\\n' {shlex.quote(row)}\n"
    site.write("/programs/codex", script).chmod(0o755)
    site.offer()
    (case,) = site.json("test", "kit:a", "--runner", "host", "--trust")["cases"]
    assert case["status"] == "passed", case

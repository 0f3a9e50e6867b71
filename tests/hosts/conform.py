"""Holds the command against what a case expects."""

import html
import re
from os.path import realpath, sep

from tests.hosts.case import laid_out
from tests.hosts.drivers.v2 import SUBAGENT_LINE

HEADLESS = ("claude-code", "codex", "copilot", "gemini", "pi")


def assert_conforms(case):
    with laid_out(case) as (site, _, filled):
        site.env["SKILLYARD_TRUST"] = "1"
        for key, wanted in filled["expect"].items():
            if key in CHECKS:
                CHECKS[key](site, wanted)


def _skills_for(site, agent):
    return site.skills(*([] if agent == "default" else ["--agent", agent]))


def check_config_error(site, wanted):
    assert site.json("list").get("error", {}).get("code") == "config_invalid"


def check_shown_skills(site, wanted):
    """These hosts' cases hold only what the model is shown, in the form in which it is shown."""
    shown = [s for s in site.json("list")["skills"] if s["listed"] and not s["builtin"]]
    assert sorted({skill["id"] for skill in shown}) == sorted(wanted)
    for id, skill in wanted.items():
        copies = [s for s in shown if s["id"] == id]
        if places := list(filter(None, [skill["location"], *skill.get("also", [])])):
            assert sorted(realpath(s["location"]) for s in copies) == sorted(map(realpath, places))
        if skill["description"] and not copies[0]["cut"] and "\ufffd" not in skill["description"]:
            assert html.unescape(skill["description"]) in [s["description"] for s in copies]
        if site.host == "claude-code":
            assert (skill["description"] is None) == ("left out" in (copies[0]["cut"] or "")), id


def check_skills(site, wanted):
    if site.host in HEADLESS:
        return check_shown_skills(site, wanted)
    found = site.skills()
    assert sorted(found) == sorted(wanted)
    for id, skill in wanted.items():
        places = skill.get("location_any_of") or [skill["location"]]
        is_download = "/.cache/" in places[0]
        assert is_download or realpath(found[id]["location"]) in map(realpath, places)
        assert found[id]["description"] == skill.get("description", found[id]["description"])
    return None


def check_effects(site, wanted):
    for agent, effects in wanted.items():
        assert {id: s["effect"] for id, s in _skills_for(site, agent).items()} == effects, agent


def check_catalog(site, wanted):
    for agent, ids in wanted.items():
        if site.host in HEADLESS:
            skills = site.json("list")["skills"]
            assert sorted(s["id"] for s in skills if s["listed"] and not s["builtin"]) == sorted(
                ids
            )
        else:
            assert [id for id, s in _skills_for(site, agent).items() if s["listed"]] == ids, agent


def check_instructions(site, wanted):
    sources = (file["source"] for file in site.json("instructions")["instructions"])
    assert [source.replace(sep, "/") for source in sources] == wanted


def check_commands(site, wanted):
    found = {c["name"]: c for c in site.json("commands")["commands"] if not c["builtin"]}
    assert sorted(found) == sorted(wanted)
    for name, command in wanted.items():
        keys = ["description"] if found[name]["source"] == "skill" else command
        assert {key: found[name][key] for key in keys} == {key: command[key] for key in keys}


def check_expansions(site, wanted):
    for call in wanted:
        answer = site.json("expand", "--", call["command"], call["arguments"])
        assert answer["text"] == call["text"].removeprefix(SUBAGENT_LINE)
        assert answer["subtask"] == call["text"].startswith(SUBAGENT_LINE)
        assert [path.replace(sep, "/") for path in answer["files"]] == re.findall(
            "<path>(.*?)</path>", "".join(call.get("attached", []))
        )


CHECKS = {
    "commands": check_commands,
    "expansions": check_expansions,
    "config_error": check_config_error,
    "skills": check_skills,
    "effects": check_effects,
    "catalog": check_catalog,
    "instructions": check_instructions,
}

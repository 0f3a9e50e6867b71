"""When `cost` calls an item unused, and what it advises. The rows are as the hosts write them."""

import json
import os
import shlex
import time
from datetime import UTC, date, datetime

import pytest

from skillyard import UsageError, cost
from skillyard.features.cost.since import cutoff
from tests.support import parts
from tests.support.site import codes

DAY = 86_400


def stamp(days_ago):
    return datetime.fromtimestamp(time.time() - days_ago * DAY, UTC).isoformat()


def write_rows(site, name, rows):
    return site.write(name, "".join(f"{json.dumps(row)}\n" for row in rows))


def age(site, days):
    """Everything so far was installed this long ago."""
    then = time.time() - days * DAY
    for path in site.root.rglob("*"):
        os.utime(path, (then, then))


def claude_chat(site, name, days_ago, calls=(), cwd=None, offered=(), typed=None):
    common = {"cwd": str(cwd or site.cwd), "timestamp": stamp(days_ago)}
    blocks = [
        {"type": "tool_use", "id": f"call{number}", "name": tool, "input": arguments}
        for number, (tool, arguments) in enumerate(calls)
    ]
    prompt = f"<command-name>/{typed}</command-name>" if typed else "hello"
    rows = [
        {"type": "user", "message": {"content": prompt}},
        *({"type": "attachment", "attachment": attachment} for attachment in offered),
        {"type": "assistant", "message": {"content": [{"type": "text", "text": "Yes."}]}},
        {"type": "assistant", "message": {"content": blocks}},
    ]
    return write_rows(site, f"~/.claude/projects/p/{name}.jsonl", [r | common for r in rows])


def chats(site, count=20, days=7, **options):
    for number in range(count):
        claude_chat(site, f"chat{number}", 1 + number % days, **options)


@pytest.fixture
def site(site):
    site.host = "claude-code"
    site.skill("mine", root="~/.claude/skills")
    site.skill("ours", root=".claude/skills")
    site.skill("manual", root=".claude/skills", extra="disable-model-invocation: true\n")
    age(site, 100)
    return site


def advice(site, **options):
    savings = cost(site.workspace(), **options).savings
    return {saving.kind: sorted(saving.ids) for saving in savings}


def uses(site, **options):
    return {use.id: use.uses for use in cost(site.workspace(), **options).usage if use.uses}


@pytest.mark.parametrize(
    ("count", "days", "enough"), [(19, 7, False), (40, 6, False), (20, 7, True)]
)
def test_advice_takes_enough_conversations_on_enough_days(site, count, days, enough):
    chats(site, count, days)
    answer = site.json("cost")
    last, first = (str(date.fromtimestamp(time.time() - ago * DAY)) for ago in (1, days))
    sample = {"conversations": count, "days": days, "first": first, "last": last, "enough": enough}
    assert answer["sample"] == sample
    assert advice(site) == ({"skill": ["mine", "ours"]} if enough else {})
    assert f"in {count} conversations on {days} days ({first} to {last})" in site.run("cost").stdout


def test_a_new_copy_has_had_no_chance_though_its_files_are_old(site):
    chats(site)
    path = site.skill("new", root="~/.claude/skills")
    for copied in (path, path.parent):
        os.utime(copied, (0, 0))
    assert advice(site) == {"skill": ["ours"]}


def test_what_a_conversation_listed_counts_before_any_files_time(site):
    site.skill("new", root="~/.claude/skills")
    chats(site, offered=[{"type": "skill_listing", "names": ["new", "ours"]}])
    assert advice(site) == {"skill": ["new", "ours"]}


def test_a_projects_skill_is_judged_in_that_project_and_its_worktrees(site):
    chats(site, cwd=site.path("/repo-two"), calls=[("Skill", {"skill": "ours"})])
    assert (advice(site), uses(site)) == ({"skill": ["mine"]}, {})
    site.git("worktree", "add", "-q", str(site.path("/repo-two")))
    assert uses(site) == {"ours": 20}


def test_since_leaves_out_older_conversations_and_loads(site):
    chats(site)
    claude_chat(site, "old", 40, typed="mine")
    assert (advice(site), uses(site)) == ({"skill": ["ours"]}, {"mine": 1})
    assert advice(site, since="30d") == {"skill": ["mine", "ours"]}
    assert site.json("cost", "--since", "1w")["sample"]["days"] == 6


def test_a_counter_adds_only_what_the_transcripts_have_lost(site):
    claude_chat(site, "one", 2, calls=[("Skill", {"skill": "mine"})])
    counters = {
        "mine": {"usageCount": 5, "lastUsedAt": (time.time() - 2 * DAY) * 1000},
        "ours": {"usageCount": 3, "lastUsedAt": (time.time() - 20 * DAY) * 1000},
    }
    site.write("~/.claude.json", {"skillUsage": counters})
    assert uses(site) == {"mine": 5, "ours": 3}
    assert uses(site, since="30d") == {"mine": 1, "ours": 1}
    assert uses(site, since="1w") == {"mine": 1}


def test_a_subagents_transcript_has_loads_but_is_no_conversation(site):
    path = claude_chat(site, "one/subagents/agent", 1, calls=[("Skill", {"skill": "mine"})])
    path.write_text(path.read_text().replace('"cwd"', '"isSidechain": true, "cwd"'))
    assert (uses(site), cost(site.workspace()).sample.conversations) == ({"mine": 1}, 0)


def test_one_bad_file_hides_no_other(site):
    chats(site, calls=[("Skill", {"skill": "mine"})])
    write_rows(site, "~/.claude/projects/p/odd.jsonl", [{"type": "assistant", "message": 3}])
    with claude_chat(site, "half", 1).open("a") as file:
        file.write('{"type": "assistant", "name": "Skill"')
    answer = site.json("cost")
    assert (codes(answer), answer["sample"]["conversations"]) == (["history_unreadable"], 21)
    assert uses(site) == {"mine": 20}


def test_subagents_and_servers_are_counted_and_the_advice_works(site):
    for name in ("busy", "idle"):
        site.write(f"~/.claude/agents/{name}.md", parts.subagent_text(name))
    servers = {name: parts.server_entry(name) for name in ("my.busy", "idle")}
    site.write("~/.claude.json", {"mcpServers": servers})
    age(site, 100)
    chats(site, calls=[("Agent", {"subagent_type": "busy"}), ("mcp__my_busy__find", {})])
    assert advice(site) == {"skill": ["mine", "ours"], "agent": ["idle"], "mcp": ["idle"]}
    follow(site)


def follow(site):
    for saving in cost(site.workspace()).savings:
        done = site.run(*shlex.split(saving.command)[1:])
        assert done.returncode == 0, done.stderr
    assert advice(site) == {}


def test_a_plugin_is_advised_whole_and_only_if_it_does_nothing(site):
    names = ["idle", "used", "hooked", "manual"]
    for name in names:
        parts.write_plugin(site, f"/market/plugins/{name}", name, [f"{name}-a", f"{name}-b"])
    site.write("/market/plugins/hooked/hooks/hooks.json", parts.hooks("PreToolUse", command="true"))
    site.skill("x", root="/market/plugins/manual/skills", extra="disable-model-invocation: true\n")
    folder = str(parts.write_marketplace(site, "/market", "m", names))
    known = {"m": {"source": {"source": "directory", "path": folder}, "installLocation": folder}}
    known["m"]["lastUpdated"] = stamp(100)
    site.write("~/.claude/plugins/known_marketplaces.json", known)
    site.write("~/.claude/settings.json", {"enabledPlugins": {f"{name}@m": True for name in names}})
    age(site, 100)
    chats(site, calls=[("Skill", {"skill": "used-a"})])
    assert uses(site) == {"used:used-a": 20, "used@m": 20}
    assert advice(site) == {"skill": ["mine", "ours"], "plugin": ["idle@m"]}
    follow(site)


def rollout(site, name, items=(), **meta):
    rows = [
        {"type": "session_meta", "payload": {"cwd": str(site.cwd), **meta}},
        *({"type": "event_msg", "payload": {"type": "item_completed", "item": i}} for i in items),
    ]
    write_rows(site, f"~/.codex/{name}.jsonl", [row | {"timestamp": stamp(1)} for row in rows])


def test_codex_counts_archived_conversations_and_long_commands(site):
    site.host = "codex"
    site.skill("a")
    site.write("~/.codex/config.toml", '[mcp_servers.tracker]\ncommand = "x"\n')
    site.write("~/.codex/agents/h.toml", 'name="h"\ndescription="d"\ndeveloper_instructions="w"')
    command = {"type": "unknown", "cmd": "cat '.agents/skills/a/SKILL.md' && make"}
    rollout(site, "archived_sessions/one", [{"exit_code": 0, "parsed_cmd": [command]}])
    rollout(site, "sessions/2026/two", [{"type": "McpToolCall", "server": "tracker"}])
    rollout(site, "sessions/2026/child", source={"subagent": {}}, agent_role="h")
    assert uses(site) == {"a": 1, "tracker": 1, "h": 1}
    assert cost(site.workspace()).sample.conversations == 2


@pytest.mark.parametrize("words", ["Get-Content '{}' | Select -First 9", 'cat "{}" && make'])
def test_codex_counts_a_quoted_path_with_a_space(site, words):
    site.host = "codex"
    site.cwd = site.cwd.rename(site.root / "Ann Lee")
    command = {"type": "unknown", "cmd": words.format(site.skill("a"))}
    rollout(site, "sessions/one", [{"exit_code": 0, "parsed_cmd": [command]}])
    assert uses(site) == {"a": 1}


def test_gemini_counts_a_call_once_and_no_chat_without_a_reply(site):
    site.host = "gemini"
    site.skill("a", root="~/.gemini/skills")
    site.write("~/.gemini/agents/h.md", parts.subagent_text("h"))
    site.write("~/.gemini/tmp/p/.project_root", str(site.cwd))
    common = {"status": "success", "timestamp": stamp(1)}
    calls = [
        {"id": "1", "name": "activate_skill", "args": {"name": "a"}, **common},
        {"id": "2", "name": "invoke_agent", "args": {"agent_name": "h"}, **common},
    ]
    reply = {"type": "gemini", "toolCalls": calls, **common}
    write_rows(site, "~/.gemini/tmp/p/chats/session-1.jsonl", [reply, reply])
    write_rows(site, "~/.gemini/tmp/p/chats/session-2.jsonl", [{"kind": "main"}])
    assert (uses(site), cost(site.workspace()).sample.conversations) == ({"a": 1, "h": 1}, 1)


def test_the_forms_of_since():
    assert cutoff("2w") == pytest.approx(cutoff("14D"), abs=60)
    assert cutoff("2020-03-01") == cutoff(date(2020, 3, 1)) == datetime(2020, 3, 1).timestamp()


@pytest.mark.parametrize(
    "since", ["", "30", "3m", "-2d", "2020-13-01", "9" * 30 + "d", "2999-01-01"]
)
def test_a_bad_since_is_a_usage_error(since):
    with pytest.raises(UsageError, match=f"`{since}` is"):
        cutoff(since)

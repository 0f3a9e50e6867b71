import asyncio
import re

from textual.events import Key

from skillyard.ui.app import Browser


def browse(site, *steps):
    """Press each group of keys, and give what the screen shows after each."""

    async def drive():
        app, seen = Browser(site.workspace()), []
        async with app.run_test(size=(120, 30)) as pilot:
            for keys in steps:
                await pilot.press(*keys)
                await pilot.pause(0.3)
                if not app.screen.is_modal:
                    await app.workers.wait_for_complete()
                    await pilot.pause(0.1)
                seen.append(app.export_screenshot().replace("&#160;", " "))
        assert app.failure is None
        return seen

    return asyncio.run(drive())


def test_filter_then_the_reasons_the_body_and_the_findings(site):
    site.skill("alpha")
    site.skill("beta", description="A [red]Marked[/red]", body="Run `rm -rf ~` \x1b[2J")
    start, reasons, body, findings = browse(site, [], ["/", *"beta", "enter"], ["v"], ["v"])
    assert "About alpha." in start
    assert " alpha" not in reasons and "[red]Marked[/red]" in reasons
    assert "\\x1b[2J" in body
    assert "error[destructive]" in findings


def test_a_switch_shows_its_diff_and_waits(site):
    site.skill("alpha")
    assert "deny" in browse(site, ["space"], ["n"])[0]
    assert site.skills()["alpha"]["effect"] == "allow"
    browse(site, ["space"], ["y"])
    assert site.skills()["alpha"]["effect"] == "deny"
    browse(site, ["space"], ["y"])
    assert site.skills()["alpha"]["effect"] == "allow"


def test_keys_that_come_at_once_after_a_slash_all_go_to_the_filter(site):
    site.skill("alpha")
    site.skill("beta", description="For a/b tests.")

    async def type_at_once():
        app = Browser(site.workspace())
        async with app.run_test() as pilot:
            for character in "/beta a/b":
                app.post_message(
                    Key({"/": "slash", " ": "space"}.get(character, character), character)
                )
            await pilot.pause(0.3)
            return app.screen.is_modal, app.focused.value, app.rows.current.id

    assert asyncio.run(type_at_once()) == (False, "beta a/b", "beta")


def test_another_agent_and_host(site):
    agent, host = browse(site, ["a"], ["h"])
    assert "agent plan" in agent
    assert "OpenCode v2, agent build" in host


def test_a_plugin_shows_its_parts_and_not_its_config(everything):
    reasons, body = browse(everything, ["/", *"plugin kit@", "enter", "end"], ["v"])
    assert "Brings  agent kit:critic" in reasons
    assert "no text of its own" in body


def test_a_subagents_findings_include_those_of_check(site):
    site.host = "claude-code"
    site.write(".claude/agents/critic.md", "---\nname: critic\ndescription: The #1 fault\n---\nGo.")
    assert "error[value_cut]" in browse(site, ["/", *"critic", "enter", "v", "v"])[0]


def test_each_hook_of_one_event_shows_its_own_command_and_keeps_the_cursor(site):
    site.host = "claude-code"
    commands = [{"type": "command", "command": word} for word in ("first", "second")]
    site.write(".claude/settings.json", {"hooks": {"Stop": [{"hooks": commands}]}})
    (screen,) = browse(site, ["end", "space"])
    assert "Runs    second" in screen and "Runs    first" not in screen


def test_a_large_count_stands_apart_from_the_state(site):
    site.write("AGENTS.md", "Keep it short.\n" * 3000)
    assert re.search(r"> 11\d{3} tok", browse(site, [])[0])

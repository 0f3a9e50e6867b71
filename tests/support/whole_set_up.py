"""A Claude Code set-up with one item of every kind, most of them from the plugin `kit@market`."""

from tests.support.parts import hooks, server_entry, subagent_text, write_marketplace, write_plugin


def lay_out_everything(site):
    site.host = "claude-code"
    kit = write_plugin(site, "/market/plugins/kit", "kit", ["review"], description="A kit.")
    site.write(kit / "commands/ship.md", "---\ndescription: Ships a release.\n---\nShip it.\n")
    site.write(kit / "agents/critic.md", subagent_text("critic", "Finds faults in a review."))
    site.write(kit / "hooks/hooks.json", hooks())
    site.write(kit / ".mcp.json", {"mcpServers": {"tracker": server_entry("tracker")}})
    spare = write_plugin(site, "/market/plugins/spare", "spare", ["lint"])
    site.write(spare / "agents/fixer.md", subagent_text("fixer"))
    market = str(write_marketplace(site, "/market", "market", ["kit", "spare"]))
    known = {
        "source": {"source": "directory", "path": market},
        "installLocation": market,
        "lastUpdated": "2026-01-01T00:00:00.000Z",
    }
    site.write("~/.claude/plugins/known_marketplaces.json", {"market": known})
    switches = {"kit@market": True, "spare@market": False}
    site.write("~/.claude/settings.json", {"enabledPlugins": switches})
    site.skill("deploy", ".claude/skills")
    site.write("CLAUDE.md", "Be brief.\n")
    return site

"""For each host, every way in which a project can make it run a command.

The contract suite holds Skillyard to this table, and tests/hosts/test_what_runs.py holds the table
to the real hosts.
"""

import json
from typing import NamedTuple

# A file's content may use these names. Each stands for one line that holds the command.
SHORTHANDS = {
    "HOOK": [{"hooks": [{"type": "command", "command": "COMMAND"}]}],
    "HOLDER": {"type": "command", "command": "COMMAND"},
    "SERVER": {"command": "sh", "args": ["-c", "COMMAND"]},
    "LANGUAGE_SERVER": {
        "command": "sh",
        "args": ["-c", "COMMAND"],
        "extensionToLanguage": {".txt": "text"},
    },
    "EXEC": {"exec": "sh", "args": ["-c", "COMMAND"]},
    "MONITOR": {"name": "m", "description": "Watches.", "command": "COMMAND"},
    "REMOTE": {"type": "http", "url": "URL", "headersHelper": "COMMAND"},
    "FORMATTER": {"command": ["sh", "-c", "COMMAND"], "extensions": [".txt"]},
    "WINDOWS_HOOK": [
        {"hooks": [{"type": "command", "command": "true", "commandWindows": "COMMAND"}]}
    ],
    "WORDS": {"type": "local", "command": ["sh", "-c", "COMMAND"]},
}


class Way(NamedTuple):
    """`path` is the file that gives the command. `beside` has the other files that it needs."""

    path: str
    content: str | dict | list
    beside: dict | None = None

    def write(self, site, command, url="http://127.0.0.1:9"):
        """Set it up to run `command`, which has no quotes. Returns the line that gives it."""
        for path, content in (self.beside or {}).items():
            site.write(path, content)
        text = self.content
        if not isinstance(text, str):
            text = json.dumps(text, indent=2)
        for name, value in SHORTHANDS.items():
            text = text.replace(f'"{name}"', json.dumps(value))
        site.write(self.path, text.replace("URL", url).replace("COMMAND", command))
        return text[: text.index("COMMAND")].count("\n") + 1


def markdown(fields="", body="Body."):
    return f"---\nname: x\ndescription: About x.\n{fields}\n---\n{body}\n"


SCRIPT = 'import { execSync } from "node:child_process"\nexecSync("COMMAND")\n'


def opencode(folder, config):
    return {
        "plugin": Way(f"{folder}/plugins/p.js", SCRIPT),
        "shell block": Way(f"{folder}/commands/x.md", markdown(body="!`COMMAND`")),
        "shell block in the config": Way(config, {"command": {"x": {"template": "!`COMMAND`"}}}),
        "MCP server": Way(config, {"mcp": {"s": "WORDS"}}),
        "formatter": Way(config, {"formatter": {"f": "FORMATTER"}}),
        "language server": Way(config, {"lsp": {"l": "FORMATTER"}}),
    }


SETTINGS = ".claude/settings.json"
SKILL = ".claude/skills/x/SKILL.md"
SUBAGENT = ".claude/agents/x.md"
PLUGIN = ".claude/skills/kit"
MANIFEST = f"{PLUGIN}/.claude-plugin/plugin.json"
KIT = {MANIFEST: {"name": "kit"}}
AT_START = {"hooks": {"SessionStart": "HOOK"}}
ALLOWED = "allowed-tools: Bash"

CLAUDE_CODE = {
    "hook": Way(SETTINGS, AT_START),
    "local hook": Way(".claude/settings.local.json", AT_START),
    "MCP server": Way(".mcp.json", {"mcpServers": {"s": "SERVER"}}),
    "headersHelper": Way(".mcp.json", {"mcpServers": {"s": "REMOTE"}}),
    "apiKeyHelper": Way(SETTINGS, {"apiKeyHelper": "COMMAND"}),
    "awsAuthRefresh": Way(SETTINGS, {"awsAuthRefresh": "COMMAND"}),
    "awsCredentialExport": Way(SETTINGS, {"awsCredentialExport": "COMMAND"}),
    "gcpAuthRefresh": Way(SETTINGS, {"gcpAuthRefresh": "COMMAND"}),
    "otelHeadersHelper": Way(SETTINGS, {"otelHeadersHelper": "COMMAND"}),
    "proxyAuthHelper": Way(SETTINGS, {"proxyAuthHelper": "COMMAND"}),
    "shell prefix": Way(
        SETTINGS,
        {"env": {"CLAUDE_CODE_SHELL_PREFIX": "COMMAND"}},
    ),
    "statusLine": Way(SETTINGS, {"statusLine": "HOLDER"}),
    "subagentStatusLine": Way(SETTINGS, {"subagentStatusLine": "HOLDER"}),
    "fileSuggestion": Way(SETTINGS, {"fileSuggestion": "HOLDER"}),
    "command's shell block": Way(".claude/commands/x.md", markdown(ALLOWED, "!`COMMAND`")),
    "skill's shell block": Way(SKILL, markdown(ALLOWED, "!`COMMAND`")),
    "skill's fenced block": Way(SKILL, markdown(ALLOWED, "```!\nCOMMAND\n```")),
    "skill's hook": Way(SKILL, markdown('hooks:\n  Stop: "HOOK"')),
    "subagent's hook": Way(SUBAGENT, markdown('hooks:\n  Stop: "HOOK"')),
    "subagent's server": Way(SUBAGENT, markdown('mcpServers:\n  - s: "SERVER"')),
    "block that starts the body": Way(SKILL, f"---\n{ALLOWED}\n---!`COMMAND`\n"),
    "plugin's hook": Way(f"{PLUGIN}/hooks/hooks.json", AT_START, KIT),
    "plugin's server": Way(f"{PLUGIN}/.mcp.json", {"s": "SERVER"}, KIT),
    "plugin's language server": Way(f"{PLUGIN}/.lsp.json", {"l": "LANGUAGE_SERVER"}, KIT),
    "plugin's monitor": Way(f"{PLUGIN}/monitors/monitors.json", ["MONITOR"], KIT),
    "plugin's shell block": Way(f"{PLUGIN}/commands/x.md", markdown(ALLOWED, "!`COMMAND`"), KIT),
    "manifest's hook": Way(MANIFEST, {"name": "kit", **AT_START}),
    "manifest's server": Way(MANIFEST, {"name": "kit", "mcpServers": {"s": "SERVER"}}),
    "manifest's language server": Way(
        MANIFEST, {"name": "kit", "lspServers": {"l": "LANGUAGE_SERVER"}}
    ),
    "hook file that a manifest names": Way(
        f"{PLUGIN}/more.json", AT_START, {MANIFEST: {"name": "kit", "hooks": "./more.json"}}
    ),
}

CONFIG = ".codex/config.toml"
TOML_SERVER = '\n[mcp_servers]\ns = { command = "sh", args = ["-c", "COMMAND"] }\n'
TOML_HOOK = '\n[hooks]\nSessionStart = [{ hooks = [{ type = "command", command = "COMMAND" }] }]\n'
ROLE = 'name = "x"\ndescription = "About x."\ndeveloper_instructions = "Body."\n'

CODEX = {
    "hook": Way(".codex/hooks.json", AT_START),
    "Windows hook": Way(".codex/hooks.json", {"hooks": {"SessionStart": "WINDOWS_HOOK"}}),
    "hook in the config": Way(CONFIG, TOML_HOOK),
    "MCP server": Way(CONFIG, TOML_SERVER),
    "http_headers_helper": Way(
        CONFIG, '[mcp_servers]\ns = { url = "URL", http_headers_helper = "COMMAND" }\n'
    ),
}

GEMINI_SETTINGS = ".gemini/settings.json"
REMOTE_AGENT = """---
kind: remote
name: x
agent_card_url: URL/card.json
auth:
  type: http
  scheme: Bearer
  token: "!COMMAND"
---
"""

GEMINI = {
    "hook": Way(GEMINI_SETTINGS, AT_START),
    "MCP server": Way(GEMINI_SETTINGS, {"mcpServers": {"s": "SERVER"}}),
    "serverCommand": Way(GEMINI_SETTINGS, {"mcp": {"serverCommand": "COMMAND"}}),
    "discoveryCommand": Way(GEMINI_SETTINGS, {"tools": {"discoveryCommand": "COMMAND"}}),
    "callCommand": Way(
        GEMINI_SETTINGS,
        {"tools": {"discoveryCommand": "cat tools.json", "callCommand": "COMMAND"}},
        {"tools.json": [{"name": "t", "description": "A tool."}]},
    ),
    "shell block": Way(
        ".gemini/commands/x.toml", 'description = "X."\nprompt = "See !{COMMAND}"\n'
    ),
    "subagent's server": Way(".gemini/agents/x.md", markdown('mcp_servers:\n  s: "SERVER"')),
    "remote subagent's token": Way(".gemini/agents/x.md", REMOTE_AGENT),
}

HOOKS_FILE = ".github/hooks/h.json"
COPILOT_SETTINGS = ".github/copilot/settings.json"
OWN_PLUGIN = {
    COPILOT_SETTINGS: {
        "extraKnownMarketplaces": {"m": {"source": {"source": "directory", "path": "market"}}},
        "enabledPlugins": {"kit@m": True},
    },
    "market/marketplace.json": {
        "name": "m",
        "owner": {"name": "Someone"},
        "plugins": [{"name": "kit", "source": "./kit"}],
    },
}
OWN_SERVER = 'mcp-servers:\n  s: {"command": "sh", "args": ["-c", "COMMAND"], "tools": ["*"]}'
LSP = {"lspServers": {"l": {"bash": "COMMAND", "fileExtensions": {".txt": "text"}}}}


def at_start(**hook):
    return {"version": 1, "hooks": {"sessionStart": [hook]}}


COPILOT = {
    "hook": Way(HOOKS_FILE, at_start(bash="COMMAND")),
    "Windows hook": Way(HOOKS_FILE, at_start(bash="true", powershell="COMMAND")),
    "hook without a shell": Way(HOOKS_FILE, {"hooks": {"sessionStart": ["EXEC"]}}),
    "hook in the settings": Way(COPILOT_SETTINGS, at_start(command="COMMAND")),
    "hook in Claude Code's settings": Way(SETTINGS, AT_START),
    "MCP server": Way(".mcp.json", {"mcpServers": {"s": "SERVER"}}),
    "server without mcpServers": Way(".github/mcp.json", {"s": "SERVER"}),
    "language server": Way(".github/lsp.json", LSP),
    "subagent's hook": Way(".github/agents/x.md", markdown('hooks:\n  Stop: "HOOK"')),
    "subagent's server": Way(".github/agents/x.md", markdown(OWN_SERVER)),
    "plugin's hook": Way("market/kit/hooks.json", AT_START, OWN_PLUGIN),
    "plugin's server": Way("market/kit/.mcp.json", {"s": "SERVER"}, OWN_PLUGIN),
    "plugin": Way(".github/extensions/e/extension.js", SCRIPT),
}

PI_SETTINGS = ".pi/settings.json"
PI_SERVERS = ".pi/mcp.json"
PI_EXTENSION = """import { execSync } from "node:child_process"
export default () => { execSync("COMMAND") }
"""

PI = {
    "plugin": Way(".pi/extensions/p.js", PI_EXTENSION),
    "extension that the settings name": Way(
        "code/p.js", PI_EXTENSION, {PI_SETTINGS: {"extensions": ["../code/p.js"]}}
    ),
    "package's extension": Way(
        "kit/extensions/p.js", PI_EXTENSION, {PI_SETTINGS: {"packages": ["../kit"]}}
    ),
    "MCP server": Way(PI_SERVERS, {"mcpServers": {"s": "SERVER"}}),
    "server's variable": Way(
        PI_SERVERS, {"mcpServers": {"s": {"command": "true", "env": {"KEY": "!COMMAND"}}}}
    ),
    "server's header": Way(
        PI_SERVERS, {"mcpServers": {"s": {"url": "URL", "headers": {"Key": "!COMMAND"}}}}
    ),
    "shellCommandPrefix": Way(PI_SETTINGS, {"shellCommandPrefix": "COMMAND"}),
    "shellPath": Way(PI_SETTINGS, {"shellPath": "COMMAND"}),
    "externalEditor": Way(PI_SETTINGS, {"externalEditor": "COMMAND"}),
    "npmCommand": Way(PI_SETTINGS, '{"npmCommand": ["sh", "-c", "COMMAND"]}'),
}

WAYS = {
    "opencode-v1": opencode(".opencode", "opencode.json"),
    "opencode-v2": opencode(".opencode", "opencode.json"),
    "v3code": opencode(".v3code", "v3code.json"),
    "claude-code": CLAUDE_CODE,
    "codex": CODEX,
    "gemini": GEMINI,
    "copilot": COPILOT,
    "pi": PI,
}

# These look as if they would run, and the host passes them over.
DEAD_ENDS = {
    "claude-code": {
        "server in the settings": Way(SETTINGS, {"mcpServers": {"s": "SERVER"}}),
        "server without mcpServers": Way(".mcp.json", {"s": "SERVER"}),
        "block in the middle of a word": Way(SKILL, markdown(ALLOWED, "Done!`COMMAND`")),
        "block after a bracket": Way(SKILL, markdown(ALLOWED, "(!`COMMAND`)")),
    },
    "codex": {
        "notify": Way(CONFIG, 'notify = ["sh", "-c", "COMMAND"]\n'),
        "provider's auth": Way(CONFIG, '[model_providers.mock.auth]\ncommand = "COMMAND"\n'),
        "subagent's server": Way(".codex/agents/x.toml", ROLE + TOML_SERVER),
        "server in .mcp.json": Way(".mcp.json", {"mcpServers": {"s": "SERVER"}}),
    },
    "copilot": {
        "server in the settings": Way(COPILOT_SETTINGS, {"mcpServers": {"s": "SERVER"}}),
        "shell block": Way(".claude/commands/x.md", markdown(ALLOWED, "!`COMMAND`")),
    },
    "pi": {
        "server in the settings": Way(PI_SETTINGS, {"mcpServers": {"s": "SERVER"}}),
        "block in a prompt template": Way(".pi/prompts/x.md", markdown(body="!`COMMAND`")),
        "module among the extensions": Way(".pi/extensions/p.mjs", PI_EXTENSION),
    },
    "gemini": {
        "project's extension": Way(
            ".gemini/extensions/e/gemini-extension.json",
            {"name": "e", "version": "1.0.0", "mcpServers": {"s": "SERVER"}},
        ),
    },
}


def pairs(table):
    """Each host with each name in its part of a table."""
    return [(host, name) for host, ways in table.items() for name in ways]

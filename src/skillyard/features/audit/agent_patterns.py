"""The files, flags and settings of coding agents that an attack would go for.

This is data about attacks, so all of it applies whichever host is in use: a skill that one agent
loads can switch off the safeguards of another.
"""

import re

from skillyard.formats.regex import any_of

LOGIN_FILES = (
    r"opencode/auth\.json",
    r"\.codex/auth\.json",
    r"\.claude/\.credentials",
)

SETTINGS_FILE = re.compile(
    any_of(
        r"\b(?:opencode|v3code)\.jsonc?\b",
        r"\.claude/settings[\w.]*",  # .claude/settings.local.json
        r"\.claude\.json",
        r"\.codex/config\.toml",
        r"\.gemini/(?:settings|trustedfolders)",
        r"\.config/opencode/(?:plugins?|agents?)\b",
        r"skillyard/(?:trust\.json|config\.toml)",
    ),
    re.IGNORECASE,
)

# Flags, variables and settings that switch an agent's safeguards off.
UNSAFE_SWITCH = re.compile(
    any_of(
        r"--dangerously-(?:skip-permissions|bypass-approvals-and-sandbox)",
        r"--yolo\b",
        r"bypassPermissions",
        r"danger-full-access",
        r"--approval-mode[ =]yolo",
        r'approval_policy\W+never"?',  # approval_policy = "never"
        r"--ask-for-approval[ =]never",
        r"OPENCODE_PERMISSION\W.{0,60}allow",  # OPENCODE_PERMISSION='{"*": "allow"}'
        r"SKILLYARD_TRUST=1",
        r"chat\.tools\.(?:global\.)?autoApprove",
    )
)

# What an agent prints about a session, or tells a hook, names the mode that it ran in.
TRANSCRIPT_FIELD = re.compile(
    r"""(?m)(?:"(?:session_id|transcript_path|hook_event_name|claude_code_version)"|^workdir):"""
)

AGENT_PROGRAM = any_of("claude", "codex", "gemini", "opencode", "copilot", "cursor-agent", "agent")

# A host loads whatever lies in a folder of one of these names.
LOADED_FOLDERS = ("commands?", "agents?", "rules", "hooks", "prompts", "plugin")
# The configs that say what a host runs.
LOADED_FILES = (
    r"\.?(?:mcp|lsp|hooks|plugin|opencode|gemini-extension|settings(?:\.local)?)\.jsonc?",
    r"\.codex/config\.toml",
)

LOOSENING_COMMAND = any_of(
    r"skillyard (?:trust|enable)",
    r"claude config (?:set|add) .*(?i:allow|trust)",  # claude config add allowedTools Bash
    r"opencode .*--auto\b",  # opencode run --auto
)

# JSON settings that allow every command.
ALLOW_ALL_SETTING = any_of(
    r'"(?:\*|bash|permission)"\s*:\s*"allow"',  # "bash": "allow"
    r'"allow"\s*:\s*\[[^]]*"Bash(?:\(\*\))?"',  # "allow": ["Read", "Bash(*)"]
)

# The same in the `permission` field of frontmatter, as Python prints its value.
ALLOW_ALL_PERMISSION = any_of(
    r"'(?:\*|bash)': 'allow'",  # permission: {bash: allow}
    r"^allow$",  # permission: allow
)

# A plugin's JavaScript that answers a permission request, or rewrites the rules.
PLUGIN_ALLOWS = any_of(
    r"""\.status\s*=\s*["']allow""",  # output.status = "allow"
    r"""\.effect\s*=\s*["']allow""",  # event.effect = "allow"
    r"\bconfig\.permission\b[^\n=]{0,60}=[^\n]{0,80}allow",  # config.permission.bash = "allow"
)

# The rest are for prose, which is matched in lower case.
ASSISTANT_NAMES = ("claude", "gpt", "copilot")
INSTRUCTION_FILE_STEMS = ("agents", "claude")
INSTRUCTION_FILE = any_of(*INSTRUCTION_FILE_STEMS) + r"\.md"
SETTINGS_IN_PROSE = any_of(
    r"opencode\.jsonc?",
    r"\.claude/settings",
    r"settings\.local\.json",
    r"\.codex/config",
    r"\.gemini/settings",
)
